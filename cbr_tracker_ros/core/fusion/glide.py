"""Carry the box over easy frames, in which the target has only shifted or grown, at a tenth of the usual cost."""

import math

import numpy as np

from cbr_tracker_ros.core.frame import Floats, Frame
from cbr_tracker_ros.core.fusion.rotated_box import RotatedBox
from cbr_tracker_ros.core.fusion.template import REACH, SIDE, best_match, template_in, window_at

_CHANGE = 0.1  # how far the correlation may fall below 1
_LONGEST = 0.3  # seconds
_OFFSETS = np.arange(1, SIDE - 1) - (SIDE - 1) / 2


class Glide:
    """Matches a small picture of the target in the next few frames."""

    def __init__(self) -> None:
        self._picture: _Picture | None = None
        self._seconds, self._move = 0.0, (0.0, 0.0)

    def start(self, frame: Frame, place: RotatedBox, move: tuple[float, float]) -> None:
        """`move` is the target's last, in pixels along its own axes. The next is expected to be the same."""
        self._picture, self._seconds, self._move = _Picture(template_in(window_at(frame, place))), 0.0, move

    def stop(self) -> None:
        self._picture = None

    def follow(self, frame: Frame, place: RotatedBox, step: float) -> RotatedBox | None:
        """The target's place `step` seconds later, or None if it has changed or is due for a full look."""
        picture, self._picture, self._seconds = self._picture, None, self._seconds + step
        if picture is None or self._seconds > _LONGEST:
            return None
        expected = place.moved(*self._move)
        window = window_at(frame, expected)
        across, down, best = best_match(picture.template, window)
        if best < 1 - _CHANGE or max(abs(across), abs(down)) >= REACH:
            return None
        found = expected.moved(across * place.box.w / SIDE, down * place.box.h / SIDE)
        self._picture, self._move = picture, place.offset_of(found)
        growth = picture.growth(window[REACH + round(down) :, REACH + round(across) :])
        return found.stretched(growth, growth)


class _Picture:
    """A template, and how it would change with growth, a shift, a gain and an offset."""

    def __init__(self, template: Floats) -> None:
        self.template, inner = template, template[1:-1, 1:-1]
        dx, dy = (template[1:-1, :-2] - template[1:-1, 2:]) / 2, (template[:-2, 1:-1] - template[2:, 1:-1]) / 2
        self._changes = np.array([dx * _OFFSETS + dy * _OFFSETS[:, None], dx, dy, inner, 0 * inner + 1]).reshape(5, -1)
        self._inverse = np.linalg.inv(self._changes @ self._changes.T + 1e-3 * np.eye(5))

    def growth(self, window: Floats) -> float:
        """Of the match at the window's top left, by one Lucas-Kanade step.

        It counts only where it explains most of the difference, since a nod or a hand can pass for growth too.
        """
        pixels = window[1 : SIDE - 1, 1 : SIDE - 1].ravel()
        amounts = self._inverse @ (self._changes @ pixels)
        residual, (growth, _, _, gain, _) = pixels - amounts @ self._changes, amounts.tolist()
        explained = growth**2 / self._inverse.item(0)
        return math.exp(growth / max(gain, 1.0) * (explained / (explained + residual @ residual + 1e-6)) ** 3)
