"""Inputs past each stated limit, and the largest within them, under a cap on memory and time. Fails on a wrong end."""

import resource
import sqlite3
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

import numpy as np
import PIL.Image

from benchmarks.casebase import People
from benchmarks.common import print_table
from cbr_tracker_ros.core.casebase.contents import MAX_CASES, Contents
from cbr_tracker_ros.core.casebase.store import MAX_FILE_BYTES, write_export
from cbr_tracker_ros.core.frame import MAX_SIDE
from cbr_tracker_ros.core.video.writer import VideoWriter


class Cap(NamedTuple):
    megabytes: int
    seconds: int


TO_REFUSE, TO_WORK = Cap(400, 3), Cap(2000, 60)


class Trial(NamedTuple):
    """`limit` is what the refusal must name, or None where the command must succeed."""

    name: str
    arguments: list[object]
    limit: int | None


def pictures(folder: Path, side: int) -> Path:
    frames = folder / str(side)
    frames.mkdir()
    PIL.Image.new("1", (side, side)).save(frames / "1.png")
    return frames


def crowded_export(path: Path, cases: int) -> Path:
    write_export(path, Contents.initial())
    with closing(sqlite3.connect(path)) as db, db:
        others = ", 0" * (len(db.execute("PRAGMA table_info(cases)").fetchall()) - 1)
        db.executemany(f"INSERT INTO cases VALUES (?{others})", zip(range(cases)))
    return path


def trials(folder: Path) -> Iterator[Trial]:
    box, largest = ["--box", "1000,1000,3000,3000"], pictures(folder, MAX_SIDE)
    yield Trial(f"An image of {MAX_SIDE}x{MAX_SIDE}", ["run", largest, *box], None)
    for side in (MAX_SIDE + 1, 40_000):
        yield Trial(f"An image of {side}x{side}", ["run", pictures(folder, side), *box], MAX_SIDE)
    with VideoWriter(wide := folder / "wide.avi", 30) as video:
        video.write(np.zeros((4000, 10_000), np.uint8))
    yield Trial("A video of 10000x4000", ["run", wide], MAX_SIDE)
    yield Trial("1,000 targets", ["run", largest, "--max-targets", 1000], 128)

    into = ["casebase", "import", "--casebase", folder / "cases.db"]
    yield Trial("An import of 1,000,000 cases", [*into, crowded_export(folder / "crowded.db", 10**6)], MAX_CASES)
    with (huge := folder / "huge.db").open("wb") as file:
        file.truncate(100 * MAX_FILE_BYTES)
    yield Trial("An import of 100 GiB", [*into, huge], MAX_FILE_BYTES)
    write_export(full := folder / "full.db", People(0).case_base(MAX_CASES))
    yield Trial(f"An import of {MAX_CASES:,} cases", [*into, full], None)


def attempt(trial: Trial) -> tuple[bool, list[object]]:
    """Whether it ended as it should, and its row."""
    cap, start = TO_WORK if trial.limit is None else TO_REFUSE, time.perf_counter()
    ended = subprocess.run(
        ["cbr-track", *map(str, trial.arguments)],
        capture_output=True,
        text=True,
        timeout=cap.seconds,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (cap.megabytes * 10**6,) * 2),
    )
    refused = ended.returncode == 1 and str(trial.limit) in ended.stderr and "Traceback" not in ended.stderr
    right = not ended.returncode if trial.limit is None else refused
    outcome = ("refused" if refused else "done") if right else ended.stderr[-200:]
    return right, [trial.name, outcome, time.perf_counter() - start, f"{cap.megabytes} MB, {cap.seconds} s"]


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        verdicts, rows = zip(*map(attempt, trials(Path(folder))), strict=True)
    print_table("Limits, whole process", ["Input", "Outcome", "Seconds", "Cap"], rows)
    sys.exit(not all(verdicts))


if __name__ == "__main__":
    main()
