"""Play frames to a crowd, and score how well ids stay with people."""

from collections import Counter, deque
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

import numpy as np
from scipy.optimize import linear_sum_assignment

from cbr_tracker_ros.core.box import Box
from cbr_tracker_ros.core.crowd.crowd import Crowd
from cbr_tracker_ros.core.crowd.scan import scan
from cbr_tracker_ros.core.crowd.targets import Targets
from cbr_tracker_ros.core.detection.base import Detector
from cbr_tracker_ros.core.frame import Frame
from cbr_tracker_ros.core.result import State
from cbr_tracker_ros.core.scenes.scene import Scene

Boxes = Mapping[int, Box]
_MATCH = 0.5  # intersection over union


class IdScore(NamedTuple):
    """How ids and people correspond in one scene.

    idf1:   the F-score of all boxes, under the best one-to-one pairing of ids with people.
    swaps:  how often an id passed from one person to another.
    splits: how many ids people were given beyond their first.
    """

    idf1: float
    swaps: int
    splits: int


class Holders:
    """Who has each id, and how often one has passed from one person to another."""

    def __init__(self) -> None:
        self.people: dict[int, int] = {}
        self.swaps = 0

    def note(self, person: int, target_id: int) -> None:
        self.swaps += self.people.get(target_id, person) != person
        self.people[target_id] = person


def play(crowd: Crowd, detector: Detector, frames: Iterable[Frame], lag: int = 0) -> Iterator[Targets]:
    """The crowd's answer to each frame at 30 Hz. Scans arrive `lag` frames late, as from another thread."""
    waiting: deque[tuple[int, Frame]] = deque()
    for index, frame in enumerate(frames):
        targets = crowd.update(frame, index / Scene.fps)
        if crowd.wants_detection():
            waiting.append((index + lag, frame))
        if waiting and waiting[0][0] == index:
            asked = waiting.popleft()[1]
            crowd.offer(asked, scan(detector, asked))
        yield targets


def tracked_boxes(targets: Targets) -> Boxes:
    """By id, the boxes that are promised to be on their targets."""
    return {target.id: target.result.box for target in targets.all if target.result.state is State.TRACKING}


def match_boxes(these: Boxes, those: Boxes, least: float = _MATCH) -> list[tuple[int, int]]:
    """The pairs of keys with the greatest total overlap, each of at least `least`."""
    overlaps = np.array([[a.overlap(b) for b in those.values()] for a in these.values()])
    overlaps = overlaps.reshape(len(these), len(those))
    rows, columns = linear_sum_assignment(overlaps * (overlaps >= least), maximize=True)
    return [(list(these)[r], list(those)[c]) for r, c in zip(rows, columns, strict=True) if overlaps[r, c] >= least]


def score_ids(scene: Scene, answers: Iterable[Boxes]) -> IdScore:
    """Score each frame's boxes by id. A face that is over half hidden need not be found, and may be."""
    together: Counter[tuple[int, int]] = Counter()
    holders, boxes = Holders(), 0
    for index, answer in enumerate(answers):
        visible = scene.truth(index)
        boxes += len(visible) + len(answer)
        for person, target_id in match_boxes(scene.truth(index, visible=0), answer):
            if person not in visible:
                boxes -= 1
                continue
            together[person, target_id] += 1
            holders.note(person, target_id)
    people = sorted({person for person, _ in together})
    frames = np.array([[together[person, target_id] for target_id in holders.people] for person in people], ndmin=2)
    paired = frames[linear_sum_assignment(frames, maximize=True)].sum()
    return IdScore(float(2 * paired / max(boxes, 1)), holders.swaps, len(together) - len(people))
