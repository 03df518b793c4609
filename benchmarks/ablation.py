"""What each part adds to the fused tracker, how far its confidence holds, and what a case-base update adds.

Needs CBR_TRACKER_DATA.
"""

import os
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack
from itertools import pairwise
from pathlib import Path
from unittest.mock import patch

import numpy as np

from benchmarks.common import print_table
from cbr_tracker_ros.core import TargetKind, create_tracker
from cbr_tracker_ros.core.casebase.cases import CaseBase
from cbr_tracker_ros.core.casebase.link import CaseLink
from cbr_tracker_ros.core.casebase.manager import Manager
from cbr_tracker_ros.evaluation.metrics import ON_TARGET, follow
from cbr_tracker_ros.evaluation.sequences import Sequence, find_sequences

GROUPS = {"face": TargetKind.FACE, "object": TargetKind.OBJECT, "longterm": TargetKind.OBJECT}
NO_LABELS = {"labelling.labeller.Labeller.label": lambda self, _: self.posterior, "fusion.spotter._LABEL_WEIGHT": 0}
#: For each part, what to replace in `cbr_tracker_ros.core` to switch it off.
WITHOUT = {
    "nothing": {},
    "remembered samples in each update": {"fusion.spotter._REPLAYS": 0},
    "remembered views": {"fusion.memory.Memory.keep": lambda *_: None},
    "the shipped cases": {"trackers.registry.shipped_case_base": lambda _: CaseBase.of([])},
    "reuse of the cases": {"trackers.fused.reuse": lambda sight, _: sight.place},
    "gliding": {"fusion.glide.Glide.start": lambda *_: None},
    "pixel labels": NO_LABELS,
    "pixel labels and colours": NO_LABELS | {"fusion.spotter._COLOUR_SHARE": 0, "fusion.sights._COLOUR_WEIGHT": 0},
    "the detector": {"trackers.fused.FusedTracker.detects": False},
}
# A later visit: seen briefly, away for a while, and back.
GLIMPSE, AWAY = 10, 60
BANDS = (0, 0.2, 0.5, 0.7, 0.9, 1)


def ablations(videos: list[Sequence], kind: TargetKind) -> dict[str, str]:
    scores = defaultdict(list)
    for video in videos:
        frames = list(video.frames())
        for part, replacements in WITHOUT.items():
            with ExitStack() as stack:
                for name, value in replacements.items():
                    stack.enter_context(patch(f"cbr_tracker_ros.core.{name}", value))
                score = follow({"": create_tracker(target=kind)}, frames, video.truth)[""].scores()
            scores[part].append((score.auc, score.f))
    return {part: "{:.3f} / {:.3f}".format(*np.mean(rows, 0)) for part, rows in scores.items()}


def later_visit(video: Sequence) -> Iterator[tuple[float, float]]:
    """F and mean confidence on the second half: with the shipped cases, then after an update from the first half."""
    frames, half, manager = list(video.frames()), len(video.truth) // 2, Manager()
    link = CaseLink(manager.snapshot(TargetKind.FACE), learning=True)
    follow({"": create_tracker(link=link)}, frames[:half], video.truth[:half])
    manager.absorb(link.take_experience())
    manager.update()
    frames, truth, away = frames[half:], video.truth[half:].copy(), slice(GLIMPSE, GLIMPSE + min(AWAY, half // 3))
    frames[away], truth[away] = [np.zeros_like(frame) for frame in frames[away]], np.nan
    for cases in (link.cases, manager.snapshot(TargetKind.FACE)):
        run = follow({"": create_tracker(link=CaseLink(cases))}, frames, truth)[""]
        yield run.scores().f, float(np.array([result.confidence for result in run.results])[run.present].mean())


def calibration(videos: list[Sequence], kind: TargetKind) -> list[str]:
    """For each band of confidence, the share of its frames that are on target, and their number."""
    runs = [follow({"": create_tracker(target=kind)}, video.frames(), video.truth)[""] for video in videos]
    bands = np.digitize([result.confidence for run in runs for result in run.results], BANDS[1:-1])
    hits = np.concatenate([run.overlaps for run in runs]) >= ON_TARGET
    members = [hits[bands == band] for band in range(len(BANDS) - 1)]
    return [f"{band.mean():.2f} ({len(band)})" if len(band) else "" for band in members]


def main() -> None:
    if not (data := os.environ.get("CBR_TRACKER_DATA")):
        return print("CBR_TRACKER_DATA is not set, so there are no videos.")
    columns = [ablations(find_sequences(Path(data, group)), kind) for group, kind in GROUPS.items()]
    print_table("AUC / F", ["without", *GROUPS], [[part, *(column[part] for column in columns)] for part in WITHOUT])
    shares = [[group, *calibration(find_sequences(Path(data, group)), kind)] for group, kind in GROUPS.items()]
    print_table("On target, by confidence", ["videos", *(f"{low} to {high}" for low, high in pairwise(BANDS))], shares)
    visits = {video.name: np.ravel(list(later_visit(video))) for video in find_sequences(Path(data, "face"))}
    visits["mean"] = np.mean(list(visits.values()), 0)
    rows = [[name, *(f"{value:.3f}" for value in values)] for name, values in visits.items()]
    print_table("A later visit", ["video", "F", "confidence", "F after an update", "confidence after"], rows)


if __name__ == "__main__":
    main()
