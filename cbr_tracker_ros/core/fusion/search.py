"""Where to look for a missing target. A frame's share of the search is bounded, so a sweep takes several frames."""

import math

from cbr_tracker_ros.core.box import Box
from cbr_tracker_ros.core.detection.base import Detection, Detector
from cbr_tracker_ros.core.frame import Frame
from cbr_tracker_ros.core.fusion.anchor import faces_in
from cbr_tracker_ros.core.fusion.appearance import Appearance, Spot
from cbr_tracker_ros.core.fusion.place import Place

_WINDOWS = 3  # per frame of a sweep
_ZOOMS = (1.0, 0.8, 1.0, 1.25)  # the target's size in successive sweeps, relative to its last
_NEAR_CONTEXT, _NEAR_SIDE = 4.0, 96
_TILE_CONTEXTS, _TILE_SIDE = (9.0, 4.5, 9.0, 24.0), 160


class Search:
    def __init__(self) -> None:
        self._windows: list[Place] = []
        self._tiles: list[Place] = []
        self._window_sweeps = self._tile_sweeps = 0

    def spot_near(self, frame: Frame, appearance: Appearance, last: Place) -> Spot:
        """The best spot in four windows around the last place."""
        across, down = 0.3 * last.box.w * appearance.reach[0], 0.3 * last.box.h * appearance.reach[1]
        return _best(frame, appearance, [last.moved(i * across, j * down) for i in (-1, 1) for j in (-1, 1)])

    def spot_anywhere(self, frame: Frame, appearance: Appearance, last: Place) -> Spot:
        """The best spot in the next windows of a sweep over the frame."""
        if not self._windows:
            box = last.box.grown(_ZOOMS[self._window_sweeps % len(_ZOOMS)])
            self._window_sweeps += 1
            self._windows = _grid(frame, box, box.w * appearance.reach[0] / 2, box.h * appearance.reach[1] / 2)
        places, self._windows = self._windows[:_WINDOWS], self._windows[_WINDOWS:]
        return _best(frame, appearance, places)

    def faces_near(self, frame: Frame, detector: Detector, last: Place) -> list[Detection]:
        return faces_in(detector, frame, last.square(_NEAR_CONTEXT), _NEAR_SIDE)

    def faces_anywhere(self, frame: Frame, detector: Detector, last: Place) -> list[Detection]:
        """The faces in the next tile of a sweep over the frame."""
        if not self._tiles:
            side = min(last.box.side * _TILE_CONTEXTS[self._tile_sweeps % len(_TILE_CONTEXTS)], max(frame.shape[:2]))
            self._tile_sweeps += 1
            step = side if side == max(frame.shape[:2]) else 0.8 * side
            self._tiles = _grid(frame, Box.around(*last.box.centre, side, side), step, step)
        return faces_in(detector, frame, self._tiles.pop(0), _TILE_SIDE)


def _best(frame: Frame, appearance: Appearance, places: list[Place]) -> Spot:
    best = max((appearance.locate(frame, place, near=False) for place in places), key=lambda spot: spot.merit)
    return appearance.locate(frame, best.place)


def _grid(frame: Frame, box: Box, across: float, down: float) -> list[Place]:
    """Copies of `box` over the frame, at most so many pixels apart, the nearest to it first."""
    height, width = frame.shape[:2]
    columns, rows = min(math.ceil(width / across), 32), min(math.ceil(height / down), 32)
    centres = [((x + 0.5) * width / columns, (y + 0.5) * height / rows) for y in range(rows) for x in range(columns)]
    here = box.centre
    return [Place(Box.around(*centre, box.w, box.h)) for centre in sorted(centres, key=lambda at: math.dist(at, here))]
