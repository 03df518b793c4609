"""What each part adds to the fused tracker, over altered copies of the videos, and what a case-base update adds.

Needs CBR_TRACKER_DATA.
"""

import argparse
import os
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from unittest.mock import patch

import numpy as np

from benchmarks.common import print_table
from benchmarks.copies import COPIES
from cbr_tracker_ros.core import TargetKind, create_tracker
from cbr_tracker_ros.core.casebase.link import CaseLink
from cbr_tracker_ros.core.casebase.manager import Manager
from cbr_tracker_ros.evaluation.metrics import follow
from cbr_tracker_ros.evaluation.sequences import Sequence, find_sequences

FACE, OBJECT = TargetKind.FACE, TargetKind.OBJECT
GROUPS = {"face": FACE, "object": OBJECT, "extra": OBJECT, "longterm": OBJECT}
#: For each change, the kinds of target that it concerns, and what to replace in `cbr_tracker_ros.core`.
CHANGES: dict[str, tuple[set[TargetKind], dict[str, object]]] = {
    "none": ({FACE, OBJECT}, {}),
    "no remembered samples": ({FACE, OBJECT}, {"fusion.localiser._REPLAYS": 0}),
    "no colours": ({FACE, OBJECT}, {"fusion.localiser._COLOUR_SHARE": 0}),
    "no pixel labels": (
        {FACE, OBJECT},
        {"labelling.labeller.Labeller.label": lambda self, _: self.posterior, "fusion.localiser._LABEL_WEIGHT": 0},
    ),
    "no reuse of the cases": ({FACE}, {"fusion.faces.reuse": lambda place, *_: place}),
    "no gliding": ({FACE}, {"fusion.glide.Glide.start": lambda *_: None}),
    "no detector": ({FACE}, {"crowd.followers.FaceAnchor": lambda *_, **__: None}),
    "no network": ({OBJECT}, {"objects.follower.create_network": lambda: None}),
    "no recent template": ({OBJECT}, {"objects.siamese._RECENT_SHARE": 0}),
    "no colour contrast": ({OBJECT}, {"objects.siamese._COLOUR_WEIGHT": 0}),
    "no size filter": ({OBJECT}, {"fusion.shape.ShapeFilter.refine": lambda self, frame, place, *_: place}),
    "no re-detection": ({OBJECT}, {"objects.follower.ObjectFollower._redetect": lambda *_: None}),
}
# A later visit: seen briefly, away for a while, and back.
GLIMPSE, AWAY = 10, 60


def ablations(videos: list[Sequence], kind: TargetKind, changes: list[str], copies: list[str]) -> dict[str, str]:
    scores = defaultdict(list)
    for video in videos:
        frames = list(video.frames())
        for altered in (COPIES[copy](frames, video.truth) for copy in copies):
            for change in (change for change in changes if kind in CHANGES[change][0]):
                with ExitStack() as stack:
                    for name, value in CHANGES[change][1].items():
                        stack.enter_context(patch(f"cbr_tracker_ros.core.{name}", value))
                    score = follow({"": create_tracker(target=kind)}, *altered)[""].scores()
                scores[change].append((score.auc, score.f, score.silent))
    return {change: "{:.3f} / {:.3f} / {:.3f}".format(*np.mean(rows, 0)) for change, rows in scores.items()}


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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--group", action="append", choices=GROUPS, help="only these groups of videos")
    parser.add_argument("--copy", action="append", choices=COPIES, help="only these copies of each video")
    parser.add_argument("--change", action="append", choices=CHANGES, help="only these changes, and no later visit")
    arguments = parser.parse_args()
    if not (data := os.environ.get("CBR_TRACKER_DATA")):
        return print("CBR_TRACKER_DATA is not set, so there are no videos.")
    changes, copies = arguments.change or list(CHANGES), arguments.copy or list(COPIES)
    videos = {group: find_sequences(Path(data, group)) for group in arguments.group or GROUPS}
    columns = [ablations(videos[group], GROUPS[group], changes, copies) for group in videos]
    rows = [[change, *(column.get(change, "") for column in columns)] for change in changes]
    print_table("AUC / F / silent", ["change", *videos], rows)
    if "face" in videos and not arguments.change:
        visits = {video.name: np.ravel(list(later_visit(video))) for video in videos["face"]}
        visits["mean"] = np.mean(list(visits.values()), 0)
        rows = [[name, *(f"{value:.3f}" for value in values)] for name, values in visits.items()]
        print_table("A later visit", ["video", "F", "confidence", "F after an update", "confidence after"], rows)


if __name__ == "__main__":
    main()
