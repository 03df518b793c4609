"""One-pass evaluation: run trackers from the first true box, and score what they answer."""

from __future__ import annotations

import time
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cbr_tracker_ros.core import Box, Result, State, Tracker
from cbr_tracker_ros.core.frame import Frame
from cbr_tracker_ros.evaluation.truth import Boxes

Values = NDArray[np.float64]

OVERLAP_THRESHOLDS = np.linspace(0, 1, 21)
DISTANCE_THRESHOLDS = np.arange(51)
PRECISION_PIXELS = 20
#: From this overlap a box counts as a success, and below `OFF_TARGET` as having lost the target.
ON_TARGET = 0.5
OFF_TARGET = 0.2


class Scores(NamedTuple):
    """auc:       area under the success plot, over the frames that show the target.
    precision: share of those frames with the centre within `PRECISION_PIXELS` of the true one.
    f:         long-term F-score, from the tracker's own claims of `tracking`.
    silent:    share of all frames on which it claims the target while off it.
    ms:        processor time per frame.
    """

    auc: float
    precision: float
    f: float
    silent: float
    ms: float

    @classmethod
    def mean(cls, runs: Iterable[Run]) -> Scores:
        """Every sequence weighs the same, whatever its length."""
        return cls(*map(float, np.mean([run.scores() for run in runs], axis=0)))


@dataclass(frozen=True, eq=False)
class Run:
    """One tracker's answers on one sequence. The first result is the given box; `seconds` has one entry less."""

    truth: Boxes
    results: list[Result]
    seconds: list[float]

    @property
    def present(self) -> NDArray[np.bool_]:
        return ~np.isnan(self.truth[:, 0])

    @property
    def claims(self) -> NDArray[np.bool_]:
        return np.array([result.state is State.TRACKING for result in self.results])

    @property
    def confidences(self) -> Values:
        return np.array([result.confidence for result in self.results])

    @property
    def overlaps(self) -> Values:
        """Intersection over union in each frame; 0 where the target is absent."""
        pairs = zip(self.results, self.truth, strict=True)
        return np.array([0.0 if np.isnan(true[0]) else result.box.overlap(Box(*true)) for result, true in pairs])

    @property
    def centre_errors(self) -> Values:
        """Pixels from the true centre in each frame; NaN where the target is absent."""
        centres = np.array([result.box.centre for result in self.results])
        return np.asarray(np.linalg.norm(centres - self.truth[:, :2] - self.truth[:, 2:] / 2, axis=1))

    def success_curve(self) -> Values:
        """The share of frames above each of `OVERLAP_THRESHOLDS`."""
        return np.asarray((self.overlaps[self.present, None] > OVERLAP_THRESHOLDS).mean(axis=0))

    def precision_curve(self) -> Values:
        """The share of frames within each of `DISTANCE_THRESHOLDS`."""
        return np.asarray((self.centre_errors[self.present, None] <= DISTANCE_THRESHOLDS).mean(axis=0))

    def scores(self) -> Scores:
        overlaps, claims = self.overlaps, self.claims
        precision, recall = overlaps[claims].mean(), (overlaps * claims)[self.present].mean()
        return Scores(
            auc=float(self.success_curve().mean()),
            precision=float(self.precision_curve()[PRECISION_PIXELS]),
            f=float(2 * precision * recall / (precision + recall)),
            silent=float((claims & (overlaps < OFF_TARGET)).mean()),
            ms=1e3 * sum(self.seconds) / max(len(self.seconds), 1),
        )


def follow(trackers: Mapping[str, Tracker], frames: Iterable[Frame], truth: Boxes) -> dict[str, Run]:
    """Give every tracker each frame in turn, so that a video is decoded once and never held whole.

    Time is the calling thread's, which leaves out a decoder that works ahead.
    """
    first = Result(Box(*map(float, truth[0])), 1.0, State.TRACKING)
    runs = {name: Run(truth, [first], []) for name in trackers}
    for index, frame in enumerate(frames):
        for name, tracker in trackers.items():
            if index == 0:
                tracker.init(frame, first.box)
                continue
            start = time.thread_time()
            result = tracker.update(frame)
            runs[name].seconds.append(time.thread_time() - start)
            runs[name].results.append(result)
    return runs
