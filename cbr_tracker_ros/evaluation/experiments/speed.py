"""Time per frame against the number of cases (the case-based paper's section 3.2)."""

from itertools import islice
from pathlib import Path

import numpy as np

from cbr_tracker_ros.core import TargetKind, create_tracker
from cbr_tracker_ros.core.casebase.cases import Case, CaseBase
from cbr_tracker_ros.core.casebase.link import CaseLink
from cbr_tracker_ros.core.casebase.shipped import shipped_cases
from cbr_tracker_ros.core.features.matching import unit
from cbr_tracker_ros.core.features.view import View
from cbr_tracker_ros.evaluation.metrics import follow
from cbr_tracker_ros.evaluation.report import Block, Claim, Plot, Section, Table, Text
from cbr_tracker_ros.evaluation.sequences import find_sequences

_PAPERS_SIZE, _PAPERS_RATE = 750, 26
_SIZES = (164, _PAPERS_SIZE, 2500, 5000, 10_000)
_FRAMES_OF_EACH_VIDEO = 60
_NOISE = 0.03


def run(data: Path) -> list[Section]:
    trackers = {size: create_tracker("cbr", link=CaseLink(_cases(size))) for size in _SIZES}
    seconds: dict[int, list[float]] = {size: [] for size in _SIZES}
    for sequence in find_sequences(data / "face"):
        frames = list(islice(sequence.frames(), _FRAMES_OF_EACH_VIDEO))
        for size, tracker in trackers.items():
            seconds[size] += follow({"cbr": tracker}, frames, sequence.truth)["cbr"].seconds
    times = {size: 1e3 * float(np.median(seconds[size])) for size in _SIZES}
    added = {size: ms - times[_SIZES[0]] for size, ms in times.items()}
    blocks: list[Block] = [
        Text(
            f"The median processor time of cbr over the first {_FRAMES_OF_EACH_VIDEO} frames of each face video. Larger"
            " case bases are filled with noisy copies of the shipped cases. Retrieval compares every case, so it is"
            " exact and its time does not depend on what the cases show."
        ),
        Claim(
            f"The tracker runs in real time, at {_PAPERS_RATE} frames a second, with about {_PAPERS_SIZE} cases.",
            f"It runs at {1e3 / times[_PAPERS_SIZE]:.0f} on this machine. {_SIZES[-1]:,} cases add"
            f" {added[_SIZES[-1]]:.2f} ms a frame.",
            1e3 / times[_PAPERS_SIZE] >= _PAPERS_RATE,
        ),
        Plot("Time", "cases", "ms a frame", {"cbr": (_SIZES, [*times.values()])}, (0, 1.2 * max(times.values())), True),
        Table("Time per frame", ["cases", "ms", "ms added"], [[size, times[size], added[size]] for size in _SIZES]),
    ]
    return [Section("Time against the number of cases", blocks)]


def _cases(size: int) -> CaseBase:
    cases, random = list(shipped_cases(TargetKind.FACE)), np.random.default_rng(0)
    for index in range(size - len(cases)):
        model, number = cases[index].view, len(cases) + 1
        descriptor = unit(model.descriptor + random.normal(0, _NOISE, len(model.descriptor)).astype(np.float32))
        cases.append(Case(number, TargetKind.FACE, View(descriptor), "", number, key=True))
    return CaseBase.of(cases)
