"""A box that may be turned."""

from __future__ import annotations

import math
from typing import NamedTuple

from cbr_tracker_ros.core.box import Box


class RotatedBox(NamedTuple):
    """`box`, turned about its centre by `angle` radians clockwise."""

    box: Box
    angle: float = 0.0

    def moved(self, across: float, down: float) -> RotatedBox:
        """Moved by so many pixels along its own axes."""
        cos, sin = math.cos(self.angle), math.sin(self.angle)
        return RotatedBox(self.box.moved(cos * across - sin * down, sin * across + cos * down), self.angle)

    def stretched(self, across: float, down: float) -> RotatedBox:
        return RotatedBox(Box.around(*self.box.centre, self.box.w * across, self.box.h * down), self.angle)

    def distance(self, other: RotatedBox) -> float:
        """Between the centres, in units of this box's side."""
        return math.dist(self.box.centre, other.box.centre) / self.box.side

    def offset_of(self, other: RotatedBox) -> tuple[float, float]:
        """The move, in pixels along this place's axes, that leads to the other's centre."""
        (x, y), (other_x, other_y) = self.box.centre, other.box.centre
        cos, sin = math.cos(self.angle), math.sin(self.angle)
        return cos * (other_x - x) + sin * (other_y - y), cos * (other_y - y) - sin * (other_x - x)

    def square(self, context: float) -> RotatedBox:
        """The square about the same centre whose side is `context` times this box's."""
        side = self.box.side * context
        return RotatedBox(Box.around(*self.box.centre, side, side), self.angle)

    def upright(self) -> Box:
        """The box around the ellipse that fits in this place."""
        cos, sin, (_, _, w, h) = math.cos(self.angle), math.sin(self.angle), self.box
        return Box.around(*self.box.centre, math.hypot(w * cos, h * sin), math.hypot(w * sin, h * cos))
