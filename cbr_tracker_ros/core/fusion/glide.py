"""Carry the box over easy frames, in which the target has only shifted a little, at a tenth of the usual cost."""

from cbr_tracker_ros.core.frame import Floats, Frame
from cbr_tracker_ros.core.fusion.rotated_box import RotatedBox
from cbr_tracker_ros.core.fusion.template import REACH, SIDE, best_match, template_in, window_at

_CHANGE = 0.08  # how far the correlation may fall below 1
_LONGEST = 0.3  # seconds
_QUICK = 0.1  # sides a frame


class Glide:
    """Matches a small picture of the target in the next few frames."""

    def __init__(self) -> None:
        self._template: Floats | None = None
        self._seconds = 0.0

    def start(self, frame: Frame, place: RotatedBox, before: RotatedBox) -> None:
        """Unless the target has come quickly from the place `before`."""
        if before.distance(place) < _QUICK:
            self._template, self._seconds = template_in(window_at(frame, place)), 0.0

    def stop(self) -> None:
        self._template = None

    def follow(self, frame: Frame, place: RotatedBox, step: float) -> RotatedBox | None:
        """The target's place `step` seconds later, or None if it has changed or is due for a full look."""
        template, self._template, self._seconds = self._template, None, self._seconds + step
        if template is None or self._seconds > _LONGEST:
            return None
        across, down, best = best_match(template, window_at(frame, place))
        if best < 1 - _CHANGE or max(abs(across), abs(down)) >= REACH:
            return None
        self._template = template
        return place.moved(across * place.box.w / SIDE, down * place.box.h / SIDE)
