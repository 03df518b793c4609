"""Notice when a frame does not continue the one before: a cut, a covered lens, lights going out, another face."""

import math
from enum import Enum, auto

import cv2
import numpy as np

from cbr_tracker_ros.core.features.descriptor import describe
from cbr_tracker_ros.core.features.view import View
from cbr_tracker_ros.core.features.window import as_grey
from cbr_tracker_ros.core.frame import Floats, Frame
from cbr_tracker_ros.core.fusion.rotated_box import RotatedBox
from cbr_tracker_ros.core.result import TargetKind

# The similarities from which a frame's coarse brightness, and a view, continue the ones before.
_SAME_SCENE, _SAME_VIEW = 0.55, 0.4
_REPLACED = 0.68  # the fall in the similarity of successive descriptors


class Change(Enum):
    NONE = auto()
    VIEW = auto()
    CUT = auto()


class CutWatch:
    def __init__(self, frame: Frame, view: View, kind: TargetKind) -> None:
        self._scene, self._view, self._steadiness = _coarse(frame), view, 0.0
        self._is_face = kind is TargetKind.FACE

    def change_to(self, frame: Frame, view: View, last: RotatedBox) -> Change:
        """It is a cut if the box has gone blank, or changed with the scene. A fast pan changes the scene alone.

        It is one too if a face that looked steady is something else at once, also at its `last` place, so that it
        is not the box that has slipped. Other targets change like that by themselves.
        """
        before, self._scene = self._scene, _coarse(frame)
        jump = _SAME_SCENE - float(before @ self._scene)
        known, unlike = self._view.descriptor, self._steadiness - _REPLACED
        self._steadiness = float(view.descriptor @ known)
        replaced = self._is_face and self._steadiness < unlike and _descriptor_at(frame, last) @ known < unlike
        similarity, self._view = float(view.identity @ self._view.identity), view
        if view.blank or replaced or (jump > 0 and similarity < _SAME_VIEW + jump):
            return Change.CUT
        return Change.VIEW if similarity < _SAME_VIEW else Change.NONE

    def leap_to(self, view: View) -> None:
        """The box has been moved on purpose, so the next frame must continue this view."""
        self._view = view


def _descriptor_at(frame: Frame, place: RotatedBox) -> Floats:
    return describe(frame, place.box, TargetKind.OBJECT, place.angle).descriptor


def _coarse(frame: Frame) -> Floats:
    """(48,): the frame's brightness, with mean 0 and length 1, or less for a blank one."""
    sampled = as_grey(np.asarray(cv2.resize(frame, (32, 24), interpolation=cv2.INTER_NEAREST), np.uint8))
    small = cv2.resize(sampled, (8, 6), interpolation=cv2.INTER_AREA)
    values = np.subtract(small.ravel(), cv2.mean(small)[0], dtype=np.float32)
    return np.asarray(values / (math.sqrt(values @ values) + 1), np.float32)
