"""Cover a frame with windows, a few at a time, the nearest to the target's last place first."""

import math

from cbr_tracker_ros.core.box import Box
from cbr_tracker_ros.core.frame import Frame
from cbr_tracker_ros.core.fusion.rotated_box import RotatedBox

_ZOOMS = (1.0, 0.8, 1.0, 1.25)  # the target's size in successive sweeps, relative to its last
_TILE_CONTEXTS = (9.0, 4.5, 9.0, 24.0)  # a tile's side in successive sweeps, in sides of the target
_TILE_STEP = 0.8
_MOST_ACROSS = 32


class Sweep:
    def __init__(self) -> None:
        self._left: list[RotatedBox] = []
        self._rounds = 0

    def next_places(self, frame: Frame, last: Box, reach: tuple[float, float], count: int) -> list[RotatedBox]:
        """Places of about the target's size, for a filter that sees `reach` times as far."""
        if not self._left:
            box = last.grown(self._next_of(_ZOOMS))
            self._left = _grid(frame, box, box.w * reach[0] / 2, box.h * reach[1] / 2)
        places, self._left = self._left[:count], self._left[count:]
        return places

    def next_tile(self, frame: Frame, last: Box) -> RotatedBox:
        """A square for the detector."""
        if not self._left:
            whole = max(frame.shape[:2])
            side = min(last.side * self._next_of(_TILE_CONTEXTS), whole)
            step = side if side == whole else _TILE_STEP * side
            self._left = _grid(frame, Box.around(*last.centre, side, side), step, step)
        return self._left.pop(0)

    def _next_of(self, values: tuple[float, ...]) -> float:
        self._rounds += 1
        return values[(self._rounds - 1) % len(values)]


def _grid(frame: Frame, box: Box, across: float, down: float) -> list[RotatedBox]:
    """Copies of `box` over the frame, at most so many pixels apart, the nearest to it first."""
    height, width = frame.shape[:2]
    columns, rows = min(math.ceil(width / across), _MOST_ACROSS), min(math.ceil(height / down), _MOST_ACROSS)
    centres = [((x + 0.5) * width / columns, (y + 0.5) * height / rows) for y in range(rows) for x in range(columns)]
    here = box.centre
    return [
        RotatedBox(Box.around(*centre, box.w, box.h)) for centre in sorted(centres, key=lambda at: math.dist(at, here))
    ]
