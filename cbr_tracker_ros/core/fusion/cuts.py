"""Notice when a frame does not continue the one before: a cut, a covered lens, lights going out."""

import cv2
import numpy as np

from cbr_tracker_ros.core.features.window import as_grey
from cbr_tracker_ros.core.frame import Floats, Frame

_CONTINUES = 0.5  # correlation of two thumbnails


class CutWatch:
    def __init__(self, frame: Frame) -> None:
        self._last = _thumbnail(frame)

    def sees_cut(self, frame: Frame) -> bool:
        before, self._last = self._last, _thumbnail(frame)
        return float(before @ self._last) < _CONTINUES


def _thumbnail(frame: Frame) -> Floats:
    """(48,): the frame's coarse brightness, with mean 0 and length 1, or less for a blank one."""
    sampled = as_grey(np.asarray(cv2.resize(frame, (32, 24), interpolation=cv2.INTER_NEAREST), np.uint8))
    values = cv2.resize(sampled, (8, 6), interpolation=cv2.INTER_AREA).ravel().astype(np.float32)
    values -= values.sum() / len(values)
    return np.asarray(values / (np.sqrt(values @ values) + 1), np.float32)
