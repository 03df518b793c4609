"""A target's velocity, from its last positions."""

from collections.abc import Hashable

import numpy as np

from cbr_tracker_ros.core.geometry.camera import Doubles

# Seconds. A longer span is steadier, and answers later.
_SPAN = 0.5
# The squared spread of the times, in s², below which a slope is mostly noise and is drawn towards zero.
_LEAST_SPREAD = 0.01


class Velocity:
    """The slope of a line through the positions of the last half second; at a low frame rate, through the last two."""

    def __init__(self) -> None:
        self._runs: dict[Hashable, Doubles] = {}
        self._previous = -np.inf

    def update(self, seconds: float, position: Doubles, source: Hashable = None) -> Doubles:
        """(3,) in metres a second. Each `source` has an error of its own, so a change between them is no motion."""
        oldest, self._previous = min(seconds - _SPAN, self._previous), seconds
        runs = {key: run[run[:, 0] >= oldest] for key, run in self._runs.items() if run[-1, 0] >= oldest}
        runs[source] = np.concatenate([runs.get(source, np.empty((0, 4))), [[seconds, *position]]])
        self._runs, sums = runs, np.zeros(4)
        for run in runs.values():
            centred = run - run.sum(axis=0) / len(run)
            sums += centred[:, 0] @ centred
        return np.asarray(sums[1:] / max(sums[0], _LEAST_SPREAD), np.float64)
