"""Follow the target's size, angle and proportions."""

import math

from cbr_tracker_ros.core.box import Box
from cbr_tracker_ros.core.frame import Frame
from cbr_tracker_ros.core.fusion.rotated_box import RotatedBox
from cbr_tracker_ros.core.fusion.shape import ANGLE, PROPORTIONS, SIZE, ShapeFilter

_SHAPE_RATE = 0.1
_PROPORTION_GAIN = 0.4
# Errors of shape add up, so each frame pulls the angle towards the camera's upright, the proportions towards the
# first ones and the size towards its slow mean.
_ANGLE_SPRING, _PROPORTION_SPRING, _SIZE_SPRING = 0.025, 0.05, 0.02
_MEAN_SIZE_RATE, _CONFIRMED_SIZE_RATE = 0.005, 0.4
# A turn adds this share of itself to the spin, in radians a frame, which carries on and fades.
_SPIN_GAIN, _SPIN_KEPT, _SPINNING = 0.2, 0.9, 0.02
_SMALLEST_SIDE = 8.0  # pixels


class ScaleEstimator:
    def __init__(self, frame: Frame, place: RotatedBox) -> None:
        self._size, self._angle, self._proportions = (ShapeFilter(c, frame, place) for c in (SIZE, ANGLE, PROPORTIONS))
        self._first_proportions = place.box.w / place.box.h
        self._mean_side = place.box.side
        self._spin, self._upright = 0.0, place.angle - math.remainder(place.angle, math.tau / 4)
        self._frames = 0

    def rescale(self, fx: float, fy: float) -> None:
        self._first_proportions *= fx / fy
        self._mean_side *= math.sqrt(fx * fy)

    def confirm_size(self, side: float) -> None:
        """A detector vouches for this size, so it is no error to be pulled back."""
        self._mean_side *= (side / self._mean_side) ** _CONFIRMED_SIZE_RATE

    def refine(self, frame: Frame, place: RotatedBox, trust: float) -> RotatedBox:
        """Refine one of the three, in turn. With a `trust` below 1, the place changes less."""
        self._frames += 1
        spinning, turn = abs(self._spin) > _SPINNING, self._frames % 4
        if turn == 1 or (spinning and turn):
            shape, gain = self._angle, 1.0
        else:
            shape, gain = (self._proportions, _PROPORTION_GAIN) if turn == 3 else (self._size, 1.0)
        refined = shape.refine(frame, place, gain * min(trust, 1.0) ** 2, _SHAPE_RATE)
        self._spin = _SPIN_KEPT * self._spin + _SPIN_GAIN * (refined.angle - place.angle)
        before = place.box.side
        fits = min(_SMALLEST_SIDE, before) <= refined.box.side <= max(min(frame.shape[:2]), before)
        return self._relaxed(refined.box if fits else place.box, refined.angle + self._spin, spinning)

    def _relaxed(self, box: Box, angle: float, spinning: bool) -> RotatedBox:
        self._mean_side *= (box.side / self._mean_side) ** _MEAN_SIZE_RATE
        grow = (self._mean_side / box.side) ** _SIZE_SPRING
        widen = (self._first_proportions * box.h / box.w) ** (_PROPORTION_SPRING / 2)
        angle = self._upright + math.remainder(angle - self._upright, math.tau) * (1 if spinning else 1 - _ANGLE_SPRING)
        return RotatedBox(box, angle).stretched(grow * widen, grow / widen)
