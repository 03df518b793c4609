"""Notice when a frame does not continue the one before: a cut, a covered lens, lights going out."""

import cv2
import numpy as np

from cbr_tracker_ros.core.casebase.cases import View
from cbr_tracker_ros.core.features.window import as_grey
from cbr_tracker_ros.core.frame import Frame

# The similarities from which a view, and a frame's coarse brightness, continue the ones before.
_SAME_VIEW, _SAME_SCENE = 0.4, 0.7


class CutWatch:
    def __init__(self, frame: Frame, view: View) -> None:
        self._thumbnail, self._view = _thumbnail(frame), view

    def sees_cut(self, frame: Frame, view: View) -> bool:
        """Whether the box has gone blank, or both it and the scene have changed at once. Call it on every frame."""
        before, seen = self._thumbnail, self._view
        self._thumbnail, self._view = _thumbnail(frame), view
        if view.identity @ seen.identity > _SAME_VIEW:
            return False
        return view.blank or _correlation(before, self._thumbnail) < _SAME_SCENE


def _thumbnail(frame: Frame) -> Frame:
    return np.asarray(cv2.resize(frame, (32, 24), interpolation=cv2.INTER_NEAREST), np.uint8)


def _correlation(*thumbnails: Frame) -> float:
    coarse = (cv2.resize(as_grey(small), (8, 6), interpolation=cv2.INTER_AREA) for small in thumbnails)
    one, other = (values.ravel() - values.mean() for values in coarse)
    return float(one @ other / (np.sqrt((one @ one) * (other @ other)) + 1))
