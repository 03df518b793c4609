"""How sure a colour tracker may be that its box is on the target."""

import math

import numpy as np

from cbr_tracker_ros.core.box import Box
from cbr_tracker_ros.core.features.colour import ColourModel
from cbr_tracker_ros.core.frame import Frame
from cbr_tracker_ros.core.labelling.geometry import KERNEL, OUTSIDE
from cbr_tracker_ros.core.trackers.colour.picture import Picture

_CENTRE_SURROUND = KERNEL / KERNEL.sum() - OUTSIDE / OUTSIDE.sum()
# A target that never stood out by colour is judged by its picture alone.
_CONTRAST_FLOOR = 0.05
# Log odds: the weights of the three signs, and the sum at which the chance is even.
_RECENT, _FIRST, _CONTRAST, _EVEN = 4.0, 3.0, 3.0, 6.0
# Confidence falls once less than this share of the box is in the frame.
_IN_VIEW = 0.7


class Judge:
    """Weighs the likeness to the recent picture and to the first, and how well the colours stand out from the ring.

    The first frame has a say because a tracker that has drifted soon matches its own recent picture again.
    """

    def __init__(self, frame: Frame, box: Box, window: Frame, colours: ColourModel, picture: Picture) -> None:
        self._colours, self._recent, self._first = colours, picture, Picture(window)
        self._first_contrast = self._contrast(window)
        self._enough_in_view = _IN_VIEW * box.share_inside(Box.of_frame(frame))

    def confidence(self, frame: Frame, box: Box, window: Frame) -> float:
        contrast = min(self._contrast(window) / self._first_contrast, 1.0)
        odds = (
            _RECENT * self._recent.similarity(window) + _FIRST * self._first.similarity(window) + _CONTRAST * contrast
        )
        in_view = min(box.share_inside(Box.of_frame(frame)) / self._enough_in_view, 1.0)
        return in_view / (1 + math.exp(_EVEN - odds))

    def _contrast(self, window: Frame) -> float:
        likelihood = self._colours.likelihood(self._colours.bins(window))
        return max(float(np.vdot(likelihood, _CENTRE_SURROUND)), 0.0) + _CONTRAST_FLOOR
