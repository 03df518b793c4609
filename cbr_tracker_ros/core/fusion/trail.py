"""Who a candidate has looked like over the last frames."""

from dataclasses import replace

import numpy as np

from cbr_tracker_ros.core.features.matching import unit
from cbr_tracker_ros.core.features.view import DESCRIPTOR_SIZE, View
from cbr_tracker_ros.core.frame import Floats

_RATE = 0.1  # the newest view's share, once the trail is long
_CONTINUES = 0.2  # the similarity to the trail below which a view starts a new one


class Trail:
    """Averages identities: what blur and pose add to each frame cancels out, and what is the person's own remains."""

    def __init__(self) -> None:
        self._mean: Floats = np.zeros(DESCRIPTOR_SIZE, np.float32)
        self._length = 0

    def extend(self, view: View) -> View:
        """The view, with the trail's identity."""
        if view.identity @ unit(self._mean) < _CONTINUES:
            self._mean, self._length = view.identity, 0
        self._length += 1
        self._mean = self._mean + max(_RATE, 1 / self._length) * (view.identity - self._mean)
        return replace(view, identity=unit(self._mean))
