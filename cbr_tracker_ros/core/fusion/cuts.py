"""Notice when a frame does not continue the one before: a cut, a covered lens, lights going out."""

import cv2
import numpy as np

from cbr_tracker_ros.core.features.window import as_grey
from cbr_tracker_ros.core.frame import Frame

_CONTINUES = 0.7  # the correlation of two frames' coarse brightness


class CutWatch:
    def __init__(self, frame: Frame) -> None:
        self._before = self._now = _thumbnail(frame)

    def note(self, frame: Frame) -> None:
        self._before, self._now = self._now, _thumbnail(frame)

    def saw_cut(self) -> bool:
        """Between the last two frames. A blank frame continues nothing."""
        a, b = (cv2.resize(as_grey(small), (8, 6), interpolation=cv2.INTER_AREA) for small in (self._before, self._now))
        before, now = (coarse.ravel() - coarse.mean() for coarse in (a, b))
        return bool(before @ now < _CONTINUES * (np.sqrt((before @ before) * (now @ now)) + 1))


def _thumbnail(frame: Frame) -> Frame:
    return np.asarray(cv2.resize(frame, (32, 24), interpolation=cv2.INTER_NEAREST), np.uint8)
