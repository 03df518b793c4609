"""When to scan a whole frame. A scan costs as much as following a face for ten frames, so each needs a reason."""

import math

import cv2
import numpy as np

from cbr_tracker_ros.core.box import Box
from cbr_tracker_ros.core.features.window import cut
from cbr_tracker_ros.core.frame import Frame

# Seconds.
USUAL_STEP = 1 / 30
_LONGEST_STEP = 1.0
_STILL_INTERVAL = 2.0
_JITTER = 0.01
_THUMBNAIL = (48, 36)
_NOTICEABLE_CHANGE = 12  # grey levels, in any pixel of the thumbnail
# The mean change between two frames is sudden from so many grey levels plus so many times the usual one.
_SUDDEN, _TIMES_USUAL, _USUAL_RATE = 2.0, 2.5, 0.2


class Clock:
    """Seconds that only go forwards, from stamps that may be zero, repeat or jump."""

    def __init__(self) -> None:
        self.now = 0.0
        self._stamp = math.nan

    def advance(self, stamp: float) -> None:
        step = stamp - self._stamp
        self.now += min(step, _LONGEST_STEP) if step > 0 else USUAL_STEP
        self._stamp = stamp


class Pace:
    """Asks for a scan at a steady interval, at once after a sudden change, and seldom while the picture is still."""

    def __init__(self) -> None:
        self.due = self._sudden = False
        self._asked, self._answered, self._usual_change, self._last_change = -math.inf, True, 0.0, 0.0
        self._scanned = self._last = np.zeros(_THUMBNAIL[::-1], np.uint8)

    def watch(self, frame: Frame) -> bool:
        """Take the next frame, and say whether the whole picture has changed suddenly, as at a cut."""
        self._sudden = self._is_sudden(cut(frame, Box.of_frame(frame), _THUMBNAIL, grey=True))
        return self._sudden

    def consider(self, now: float, interval: float, *, awaited: bool) -> None:
        """Set `due` for that frame. `awaited`: a track waits for a scan, though the picture may be still."""
        thumbnail, waited = self._last, now - self._asked + _JITTER
        sudden = self._sudden and self._answered  # never pile requests on a detector that is busy
        changed = cv2.norm(thumbnail, self._scanned, cv2.NORM_INF) >= _NOTICEABLE_CHANGE
        reason = changed or awaited or not self._answered or waited >= _STILL_INTERVAL
        self.due = sudden or (waited >= interval and reason)
        if self.due:
            self._asked, self._answered, self._scanned = now, False, thumbnail

    def note_answer(self) -> None:
        self._answered = True

    def _is_sudden(self, thumbnail: Frame) -> bool:
        change, usual = cv2.norm(thumbnail, self._last, cv2.NORM_L1) / thumbnail.size, self._usual_change
        self._last, self._usual_change = thumbnail, usual + _USUAL_RATE * (min(change, _SUDDEN + 2 * usual) - usual)
        before, self._last_change = self._last_change, change
        return change > _SUDDEN + _TIMES_USUAL * max(usual, before)
