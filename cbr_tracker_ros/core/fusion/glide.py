"""Carry the box over easy frames, in which the target has only shifted a little, at a tenth of the usual cost."""

import cv2
import numpy as np

from cbr_tracker_ros.core.features.matching import correlations, standardised, summit
from cbr_tracker_ros.core.features.window import cut
from cbr_tracker_ros.core.frame import Floats, Frame
from cbr_tracker_ros.core.fusion.rotated_box import RotatedBox

_BOX_SIDE, _REACH = 20, 3  # pixels of the picture
# How far the correlation may fall below 1: in any frame, and times the frames since the last full look.
_CHANGE, _LASTING_CHANGE = 0.025, 0.12
_MOST_FRAMES = 9
_QUICK = 0.1  # sides a frame

_WEIGHTS = np.full((_BOX_SIDE, _BOX_SIDE), 1 / _BOX_SIDE**2, np.float32)


class Glide:
    """Matches a small picture of the target in the next few frames; the more, the less it changes."""

    def __init__(self) -> None:
        self._picture: Floats | None = None
        self._frames = 0

    def start(self, frame: Frame, place: RotatedBox, before: RotatedBox) -> None:
        """Unless the target has come quickly from the place `before`."""
        if before.distance(place) < _QUICK:
            self._picture, self._frames = standardised(_grey(frame, place, _BOX_SIDE), _WEIGHTS), 0

    def stop(self) -> None:
        self._picture = None

    def follow(self, frame: Frame, place: RotatedBox) -> RotatedBox | None:
        """The target's place in the next frame, or None if it has changed or is due for a full look."""
        picture, self._picture, self._frames = self._picture, None, self._frames + 1
        if picture is None or self._frames > _MOST_FRAMES:
            return None
        scores = correlations(picture, _WEIGHTS, _grey(frame, place, _BOX_SIDE + 2 * _REACH))
        across, down, best = summit(scores)
        if 1 - best > min(_CHANGE, _LASTING_CHANGE / self._frames) or max(abs(across), abs(down)) >= _REACH:
            return None
        self._picture = picture
        return place.moved(across * place.box.w / _BOX_SIDE, down * place.box.h / _BOX_SIDE)


def _grey(frame: Frame, place: RotatedBox, side: int) -> Floats:
    """Blurred, or a shift by half a pixel would pass for a change."""
    grey = cut(frame, place.box.grown((side + 2) / _BOX_SIDE), (side + 2, side + 2), place.angle, grey=True)
    return cv2.GaussianBlur(grey, (3, 3), 0)[1:-1, 1:-1] - np.float32(128)
