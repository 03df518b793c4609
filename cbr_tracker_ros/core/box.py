"""Boxes in pixels."""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import NamedTuple

from cbr_tracker_ros.core.frame import MAX_SIDE, Frame


class Box(NamedTuple):
    """0-based, from the top-left corner. Pixel (0, 0) covers 0..1 on both axes."""

    x: float
    y: float
    w: float
    h: float

    @classmethod
    def around(cls, cx: float, cy: float, w: float, h: float) -> Box:
        """The box of that size with its centre at (cx, cy)."""
        return cls(float(cx - w / 2), float(cy - h / 2), float(w), float(h))

    @classmethod
    def of_frame(cls, frame: Frame) -> Box:
        """The box that covers the whole frame."""
        return cls(0.0, 0.0, float(frame.shape[1]), float(frame.shape[0]))

    @property
    def centre(self) -> tuple[float, float]:
        return self.x + self.w / 2, self.y + self.h / 2

    @property
    def side(self) -> float:
        """The side of a square with the same area."""
        return math.sqrt(self.w * self.h)

    def moved(self, dx: float, dy: float) -> Box:
        return Box(float(self.x + dx), float(self.y + dy), self.w, self.h)

    def grown(self, factor: float) -> Box:
        """Scaled about its own centre."""
        return Box.around(*self.centre, self.w * factor, self.h * factor)

    def turned(self, angle: float) -> Box:
        """With width and height exchanged, if the angle in radians is nearer to a quarter turn than to upright."""
        return Box.around(*self.centre, self.h, self.w) if abs(math.sin(angle)) > abs(math.cos(angle)) else self

    def rescaled(self, fx: float, fy: float) -> Box:
        """The same box in an image resized by these factors."""
        return Box(self.x * fx, self.y * fy, self.w * fx, self.h * fy)

    def towards(self, other: Box, share: float) -> Box:
        """The box that lies `share` of the way from this one to `other`."""
        return Box(*(float(a + share * (b - a)) for a, b in zip(self, other, strict=True)))

    def share_inside(self, other: Box) -> float:
        """The share of this box's area that lies in `other`."""
        return self._common_area(other) / (self.w * self.h)

    def overlap(self, other: Box) -> float:
        """Intersection over union."""
        common = self._common_area(other)
        return common / (self.w * self.h + other.w * other.h - common)

    def _common_area(self, other: Box) -> float:
        w = min(self.x + self.w, other.x + other.w) - max(self.x, other.x)
        h = min(self.y + self.h, other.y + other.h) - max(self.y, other.y)
        return max(w, 0.0) * max(h, 0.0)


def parse_box(text: str) -> Box:
    """From four numbers as people type them: with commas or spaces, and with or without brackets."""
    try:
        return Box(*map(float, text.strip("()[] ").replace(",", " ").split()))
    except (TypeError, ValueError):
        raise ValueError(f"the box {text!r} is not four numbers x,y,w,h") from None


def checked_box(values: Iterable[float], frame: Frame) -> Box:
    """Return `values` as a box that touches `frame`, or raise a `ValueError` that names it."""
    try:
        box = Box(*map(float, values))
    except (TypeError, ValueError):
        raise ValueError(f"the box {values!r} is not four numbers x, y, w, h") from None
    name = "the box ({:g}, {:g}, {:g}, {:g})".format(*box)
    if not all(map(math.isfinite, box)):
        raise ValueError(f"{name} holds a value that is not a finite number")
    if not (1 <= box.w <= 2 * MAX_SIDE and 1 <= box.h <= 2 * MAX_SIDE):
        raise ValueError(f"{name} needs a width and a height from 1 to {2 * MAX_SIDE} pixels")
    if box.share_inside(Box.of_frame(frame)) == 0:
        raise ValueError(f"{name} lies outside the {frame.shape[1]}x{frame.shape[0]} image")
    return box
