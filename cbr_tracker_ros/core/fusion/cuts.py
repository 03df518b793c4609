"""Notice when a frame does not continue the one before: a cut, a covered lens, lights going out."""

import math

import cv2
import numpy as np

from cbr_tracker_ros.core.casebase.cases import View
from cbr_tracker_ros.core.features.window import as_grey
from cbr_tracker_ros.core.frame import Floats, Frame

# The similarities from which a frame's coarse brightness, and a view, continue the ones before.
_SAME_SCENE, _SAME_VIEW = 0.7, 0.4


class CutWatch:
    """Call `scene_jumps` and then `is_cut` on every frame."""

    def __init__(self, frame: Frame, view: View) -> None:
        self._scene, self._view, self._jump = _coarse(frame), view, 0.0
        #: Whether the last view was unlike the one before it.
        self.view_jumped = False

    def scene_jumps(self, frame: Frame) -> bool:
        before, self._scene = self._scene, _coarse(frame)
        self._jump = _SAME_SCENE - float(before @ self._scene)
        return self._jump > 0

    def is_cut(self, view: View) -> bool:
        """Whether the box has gone blank, or changed with the scene. A fast pan changes the scene alone."""
        similarity, self._view = float(view.identity @ self._view.identity), view
        self.view_jumped = similarity < _SAME_VIEW
        return view.blank or (self._jump > 0 and similarity < _SAME_VIEW + self._jump)


def _coarse(frame: Frame) -> Floats:
    """(48,): the frame's brightness, with mean 0 and length 1, or less for a blank one."""
    sampled = as_grey(np.asarray(cv2.resize(frame, (32, 24), interpolation=cv2.INTER_NEAREST), np.uint8))
    small = cv2.resize(sampled, (8, 6), interpolation=cv2.INTER_AREA)
    values = np.subtract(small.ravel(), cv2.mean(small)[0], dtype=np.float32)
    return np.asarray(values / (math.sqrt(values @ values) + 1), np.float32)
