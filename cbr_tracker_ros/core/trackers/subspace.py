"""The baseline that learns an eigenbasis of its own tracked views (Lim, Ross, Lin and Yang), on Gabor magnitudes."""

import math

import numpy as np

from cbr_tracker_ros.core.frame import Floats, Frame
from cbr_tracker_ros.core.trackers.search import Appearance
from cbr_tracker_ros.core.trackers.two_frame import TwoFrameTracker

_AXES = 8
_BATCH = 5
_FORGETTING = 0.99


class Subspace:
    """The mean and the main axes of a stream of vectors, updated a batch at a time without keeping the stream."""

    def __init__(self, first: Floats, axes: int, forgetting: float) -> None:
        """`forgetting` is the weight that the past keeps at each batch."""
        self._size, self._forgetting = axes, forgetting
        self._mean, self._count = first, 1.0
        self._axes = np.empty((0, len(first)), np.float32)
        self._spreads = np.empty(0, np.float32)

    def nearest(self, vector: Floats) -> Floats:
        """The point of the subspace that is closest to `vector`."""
        return np.asarray(self._mean + self._axes @ (vector - self._mean) @ self._axes, np.float32)

    def learn(self, batch: Floats) -> None:
        """(N, D). The old axes, the batch's deviations and the step between the two means span the new scatter."""
        past, mean = self._forgetting * self._count, batch.mean(axis=0)
        self._count = past + len(batch)
        step = mean - self._mean
        old = math.sqrt(self._forgetting) * self._spreads[:, None] * self._axes
        rows = np.vstack([old, batch - mean, math.sqrt(past * len(batch) / self._count) * step])
        variances, mixtures = np.linalg.eigh(rows @ rows.T)
        main = np.flatnonzero(variances > 1e-4)[-self._size :]
        self._spreads = np.sqrt(variances[main])
        self._axes = (mixtures[:, main] / self._spreads).T @ rows
        self._mean = self._mean + len(batch) / self._count * step


class SubspaceTracker(TwoFrameTracker):
    """Searches for the previous view as the subspace reconstructs it. Every tracked view is learned, right or wrong."""

    _matched = 0.55

    def _start(self, frame: Frame) -> None:
        super()._start(frame)
        self._subspace = Subspace(self._model.flat(), _AXES, _FORGETTING)
        self._batch: list[Floats] = []

    def _learn(self, view: Appearance) -> None:
        vector = view.flat()
        self._model = self._model.unflattened(self._subspace.nearest(vector))
        self._batch.append(vector)
        if len(self._batch) == _BATCH:
            self._subspace.learn(np.array(self._batch))
            self._batch.clear()
