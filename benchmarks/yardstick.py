"""Runs the yardstick, an outside scorer with peer trackers, on the product and on the peers back to back."""

import json
import os
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.common import print_table
from benchmarks.copies import SET_ASIDE
from cbr_tracker_ros.core import DEFAULT_TRACKER, TRACKER_NAMES

#: One tracker's scores on one copy of one video, as `benchmarks.copies` prints them.
Pass = dict[str, Any]

#: These run in every group, and v3 is the measure of speed.
NANOTRACKS = ("nano3", "nano")
#: For each group of videos, the other peers that matter there.
RIVALS = {
    "face": ("csrt", "kcf"),
    "return": ("yunet",),
    "seat": ("yunet",),
    "object": (),
    "extra": (),
    "masks": (),
    "longterm": (),
}
#: The yardstick splices a stranger into these, whom a copy that starts later would miss.
SPLICED_GROUPS = ("return", "seat")
FACE_GROUPS = ("face", *SPLICED_GROUPS)
ALL_PEERS = (*NANOTRACKS, "vit", "csrt", "dlib", "kcf", "mosse")
_COLUMNS = ("F", "silent", "fooled", "ms", "times nano3's speed")
ENVIRONMENTS = Path(__file__).resolve().parents[1] / ".run" / "peers"


def peers_python(folder: Path, requirements: str = "requirements") -> Path:
    """The peers need another OpenCV than the product, so they get an environment of their own, made once."""
    environment, pins = ENVIRONMENTS / requirements, folder / f"{requirements}.txt"
    python, installed, wanted = environment / "bin" / "python", environment / pins.name, pins.read_bytes()
    if not installed.is_file() or installed.read_bytes() != wanted:
        print(f"Installing the peers into {environment}", flush=True)
        subprocess.run([sys.executable, "-m", "venv", "--clear", environment], check=True)
        subprocess.run([python, "-I", "-m", "pip", "install", "--quiet", "-r", pins], check=True)
        installed.write_bytes(wanted)
    return python


class Yardstick(NamedTuple):
    """`python` is the peers' interpreter. With `everyone`, all trackers and peers run in every group."""

    folder: Path
    python: Path
    names: list[str] | None
    copies: list[str]
    everyone: bool

    def passes(self, group: str) -> list[Pass]:
        """The default tracker, the named ones and NanoTrack run on every copy, and the others on the originals."""
        copies = self.copies if group not in SPLICED_GROUPS else ["original"]
        compared = self.names or [DEFAULT_TRACKER]
        others = [] if self.names else TRACKER_NAMES if self.everyone or group == "face" else ["cbr"]
        peers = [*ALL_PEERS, *["yunet"] * (group in FACE_GROUPS)] if self.everyone else RIVALS[group]
        ours, theirs = [sys.executable], [self.python, "-E"]  # -E keeps the product's PYTHONPATH, and its OpenCV, out
        found = self._run(ours, group, [f"ours:{name}" for name in compared], copies)
        if DEFAULT_TRACKER in compared and group not in SPLICED_GROUPS:
            with tempfile.TemporaryDirectory() as empty:
                bare = self._run(ours, group, [f"ours:{DEFAULT_TRACKER}"], copies, CBR_TRACKER_MODELS=empty)
            found += [row | {"tracker": f"{row['tracker']}, no model files"} for row in bare]
        found += self._run(theirs, group, list(NANOTRACKS), copies)
        found += self._run(ours, group, [f"ours:{name}" for name in others if name not in compared], ["original"])
        return found + self._run(theirs, group, [peer for peer in peers if peer not in NANOTRACKS], ["original"])

    def _run(
        self, interpreter: Sequence[str | Path], group: str, trackers: list[str], copies: list[str], **variables: str
    ) -> list[Pass]:
        if not trackers:
            return []
        options = [f"--copy={copy}" for copy in copies]
        options += [f"--data={path}"] if (path := os.environ.get("CBR_TRACKER_DATA")) else []
        command = [*interpreter, "-m", "benchmarks.copies", self.folder, group, *trackers, *options]
        output = subprocess.check_output(command, env=os.environ | variables, text=True)
        return [json.loads(line) for line in output.splitlines()]


def print_passes(title: str, passes: list[Pass]) -> None:
    """One table for the videos as they are, and one for the mean over the copies of the trackers that ran on them."""
    if originals := [row for row in passes if row["copy"] == "original"]:
        print_table(f"{title}, the videos as published", ["tracker", "AUC", *_COLUMNS], _rows(originals))
    copied = {row["tracker"] for row in passes if row["copy"] != "original"}
    passes = [row for row in passes if row["tracker"] in copied]
    for part, rows in (("all videos", passes), ("videos set aside", [r for r in passes if r["video"] in SET_ASIDE])):
        if rows:
            print_table(f"{title}, {part}, over their copies", ["tracker", "AUC (deviation)", *_COLUMNS], _rows(rows))


def _rows(passes: list[Pass]) -> Iterator[list[object]]:
    def mean(metric: str, **where: str) -> float:
        return statistics.fmean(row[metric] for row in passes if where.items() <= row.items())

    copies = dict.fromkeys(row["copy"] for row in passes)
    for name in dict.fromkeys(row["tracker"] for row in passes):
        aucs = [mean("auc", tracker=name, copy=copy) for copy in copies]
        auc = f"{statistics.fmean(aucs):.3f}" + (f" ({statistics.stdev(aucs):.3f})" if len(aucs) > 1 else "")
        speed = mean("ms", tracker="nano3") / mean("ms", tracker=name)
        yield [name, auc, *(f"{mean(metric, tracker=name):.3f}" for metric in ("f", "silent", "fooled", "ms")), speed]
