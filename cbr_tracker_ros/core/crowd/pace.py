"""When to scan a whole frame. Scans cost more than everything else together, so each needs a reason."""

import math

import cv2
import numpy as np

from cbr_tracker_ros.core.box import Box
from cbr_tracker_ros.core.features.window import cut
from cbr_tracker_ros.core.frame import Frame

_USUAL_STEP = 1 / 30
_LONGEST_STEP = 1.0

_HURRIED_INTERVAL = 0.09
_STILL_INTERVAL = 2.0
_THUMBNAIL = (64, 48)
_NOTICEABLE_CHANGE = 12


class Clock:
    """Seconds that only go forwards, from stamps that may be zero, repeat or jump."""

    def __init__(self) -> None:
        self.now = 0.0
        self._stamp = math.nan

    def advance(self, stamp: float) -> None:
        step = stamp - self._stamp
        self.now += min(step, _LONGEST_STEP) if step > 0 else _USUAL_STEP
        self._stamp = stamp


class Pace:
    """Asks for a scan at a steady interval, sooner in a hurry, and seldom while the picture stays the same."""

    def __init__(self) -> None:
        self.due = False
        self._asked = -math.inf
        self._answered = True
        self._thumbnail = np.zeros(_THUMBNAIL[::-1], np.uint8)

    def consider(self, frame: Frame, now: float, interval: float, hurry: bool) -> None:
        """Set `due` for this frame. A hurry never piles requests on a detector that is still busy."""
        waited = now - self._asked
        self.due = False
        if waited < (min(interval, _HURRIED_INTERVAL) if hurry and self._answered else interval):
            return
        thumbnail = cut(frame, Box.of_frame(frame), _THUMBNAIL, grey=True)
        changed = cv2.norm(thumbnail, self._thumbnail, cv2.NORM_INF) >= _NOTICEABLE_CHANGE
        if changed or hurry or not self._answered or waited >= _STILL_INTERVAL:
            self.due, self._asked, self._answered, self._thumbnail = True, now, False, thumbnail

    def note_answer(self) -> None:
        self._answered = True
