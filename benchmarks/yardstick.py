"""Runs the yardstick, an outside scorer with peer trackers, on the product and on the peers back to back."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.common import print_table
from cbr_tracker_ros.core import DEFAULT_TRACKER, TRACKER_NAMES

#: For each group of videos, the peers that matter there. NanoTrack v3 is the measure of speed in all.
RIVALS = {
    "face": ("nano3", "csrt", "kcf"),
    "return": ("nano3", "yunet"),
    "seat": ("nano3", "yunet"),
    "object": ("nano3",),
    "longterm": ("nano3",),
}
FACE_GROUPS = ("face", "return", "seat")
ALL_PEERS = ("nano3", "nano", "vit", "csrt", "dlib", "kcf", "mosse")
METRICS = ("auc", "f", "silent", "fooled", "ms")
ENVIRONMENT = Path(__file__).resolve().parents[1] / ".run" / "peers"


def peers_python(folder: Path) -> Path:
    """The peers need another OpenCV than the product, so they get an environment of their own, made once."""
    python, installed = ENVIRONMENT / "bin" / "python", ENVIRONMENT / "requirements.txt"
    wanted = (folder / "requirements.txt").read_bytes()
    if not installed.is_file() or installed.read_bytes() != wanted:
        print(f"Installing the peers into {ENVIRONMENT}", flush=True)
        subprocess.run([sys.executable, "-m", "venv", "--clear", ENVIRONMENT], check=True)
        subprocess.run([python, "-I", "-m", "pip", "install", "--quiet", "-r", folder / "requirements.txt"], check=True)
        installed.write_bytes(wanted)
    return python


def print_group(folder: Path, python: Path, group: str, names: list[str] | None, *, everyone: bool) -> None:
    def measure(interpreter: list[str | Path], trackers: list[str], **variables: str) -> dict[str, dict[str, float]]:
        data = ["--data", path] if (path := os.environ.get("CBR_TRACKER_DATA")) else []
        command = [*interpreter, folder / "measure.py", group, *trackers, *data]
        output = subprocess.check_output(command, env=os.environ | variables, text=True)
        return dict(json.loads(output.splitlines()[-1]))

    names = names or (list(TRACKER_NAMES) if everyone or group == "face" else [DEFAULT_TRACKER, "cbr"])
    peers = [*ALL_PEERS, *["yunet"] * (group in FACE_GROUPS)] if everyone else list(RIVALS[group])
    scores = measure([sys.executable], [f"ours:{name}" for name in names])
    if group == "face" and DEFAULT_TRACKER in names:
        with tempfile.TemporaryDirectory() as empty:
            (bare,) = measure([sys.executable], [f"ours:{DEFAULT_TRACKER}"], CBR_TRACKER_MODELS=empty).values()
        scores[f"ours:{DEFAULT_TRACKER}, no model files"] = bare
    scores |= measure([python, "-E"], peers)  # -E keeps the product's PYTHONPATH, and so its OpenCV, out
    rows = [
        [name, *(f"{row[metric]:.3f}" for metric in METRICS), scores["nano3"]["ms"] / row["ms"]]
        for name, row in scores.items()
    ]
    print_table(f"Group {group}", ["tracker", "AUC", "F", "silent", "fooled", "ms", "times nano3's speed"], rows)
