"""Every face in real video, with no first box: the yardstick's people.py on the product and on two peers in turn."""

import argparse
import json
import os
import subprocess
import sys
from pathlib import Path

from benchmarks.common import print_table
from benchmarks.yardstick import peers_python

GROUPS = ("crowds", "visits", "days", "swaps", "hidden", "slow")
PEERS = ("bytetrack", "reid")
_MEASURES = ("idf1", "stolen", "followed", "stray", "ms")


def scores(python: list[str | Path], folder: Path, systems: tuple[str, ...], group: str) -> dict[str, dict[str, float]]:
    data = ["--data", path] if (path := os.environ.get("CBR_TRACKER_DATA")) else []
    output = subprocess.check_output([*python, folder / "people.py", *systems, "--groups", group, *data], text=True)
    return {system: groups[group] for system, groups in json.loads(output.splitlines()[-1]).items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--group", action="append", choices=GROUPS, help="only these groups of scenes")
    groups = parser.parse_args().group or GROUPS
    folder = Path(os.environ.get("CBR_TRACKER_YARDSTICK", ""))
    if not (folder / "people.py").is_file():
        print("No yardstick (set CBR_TRACKER_YARDSTICK), so no real video of several people.")
        return
    python, rows = peers_python(folder, "requirements-people"), []
    for group in groups:
        found = scores([sys.executable], folder, ("ours",), group) | scores([python, "-E"], folder, PEERS, group)
        for system, row in found.items():
            rows.append([group, system, *(f"{row[name]:.3f}" for name in _MEASURES), row["ms"] / found["ours"]["ms"]])
    print_table("Every face", ["group", "system", *_MEASURES, "times our cost"], rows)


if __name__ == "__main__":
    main()
