"""Carry the box over easy frames, in which the target has only shifted a little, at a tenth of the usual cost."""

from cbr_tracker_ros.core.frame import Floats, Frame
from cbr_tracker_ros.core.fusion.rotated_box import RotatedBox
from cbr_tracker_ros.core.fusion.template import REACH, SIDE, best_match, template_in, window_at

_CHANGE = 0.1  # how far the correlation may fall below 1
_LONGEST = 0.3  # seconds


class Glide:
    """Matches a small picture of the target in the next few frames."""

    def __init__(self) -> None:
        self._template: Floats | None = None
        self._seconds, self._move = 0.0, (0.0, 0.0)

    def start(self, frame: Frame, place: RotatedBox, move: tuple[float, float]) -> None:
        """`move` is the target's last, in pixels along its own axes. The next is expected to be the same."""
        self._template, self._seconds, self._move = template_in(window_at(frame, place)), 0.0, move

    def stop(self) -> None:
        self._template = None

    def follow(self, frame: Frame, place: RotatedBox, step: float) -> RotatedBox | None:
        """The target's place `step` seconds later, or None if it has changed or is due for a full look."""
        template, self._template, self._seconds = self._template, None, self._seconds + step
        if template is None or self._seconds > _LONGEST:
            return None
        expected = place.moved(*self._move)
        across, down, best = best_match(template, window_at(frame, expected))
        if best < 1 - _CHANGE or max(abs(across), abs(down)) >= REACH:
            return None
        found = expected.moved(across * place.box.w / SIDE, down * place.box.h / SIDE)
        self._template, self._move = template, place.offset_of(found)
        return found
