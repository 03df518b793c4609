"""Search a frame for the box whose Gabor magnitudes are most like a template's."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from cbr_tracker_ros.core.box import Box
from cbr_tracker_ros.core.features.case_fit import fit_case
from cbr_tracker_ros.core.features.gabor import CELL, gabor_cells
from cbr_tracker_ros.core.features.matching import correlate, summit, unit
from cbr_tracker_ros.core.features.pooling import BOX_CELLS
from cbr_tracker_ros.core.features.window import cut
from cbr_tracker_ros.core.frame import Floats, Frame
from cbr_tracker_ros.core.jit import kernel

_SMALLEST_SIDE = 4.0
# Boxes from the middle at which a cell's weight has fallen to 1 / e.
_TAPER = 1.2
# The share of each channel's mean that a template loses, so that layout counts for more than overall texture.
_FLATTENING = 0.5
# Shares of a Gauss-Newton step that are taken. Slopes between cells are too shallow, and size is noisy.
_SHIFT_GAIN, _GROWTH_GAIN = 0.8, 0.3


class Found(NamedTuple):
    """Where a search ended, and the cosine similarity there."""

    box: Box
    similarity: float


class Grid:
    """One resolution at which boxes are compared.

    A template is (CHANNELS, side, side), of which the box spans `box_cells`. It is centred, weighted towards the
    middle and of unit length, so the dot product of two is their cosine similarity.
    """

    def __init__(self, box_cells: int, side: int, reach: int, step_cost: float) -> None:
        """`reach` is in cells. `step_cost` is the similarity that a move by the box's own size must gain."""
        self._box_cells, self._side, self._reach = box_cells, side, reach
        falloff = np.exp(-(((np.arange(side) - (side - 1) / 2) / (_TAPER * box_cells)) ** 2))
        self._weights = np.outer(falloff, falloff).astype(np.float32)
        self._energy_weights = np.square(self._weights)[None]
        steps = np.arange(-reach, reach + 1) / box_cells
        self._costs = (step_cost * np.hypot(steps[:, None], steps)).astype(np.float32)

    def template(self, frame: Frame, box: Box) -> Floats:
        cells = self._centred_cells(frame, box, self._side)
        channel_sums = np.einsum("cyx->c", cells)[:, None, None]
        return unit((cells - _FLATTENING / self._side**2 * channel_sums) * self._weights)

    def scan(self, frame: Frame, template: Floats, box: Box) -> Found:
        """The best place within reach of `box`, at the same size."""
        cells = self._centred_cells(frame, box, self._side + 2 * self._reach)
        energies = correlate(np.einsum("cyx,cyx->yx", cells, cells)[None], self._energy_weights)
        scores = correlate(cells, template * self._weights) / np.sqrt(energies + 1e-6)
        across, down, similarity = summit(scores, self._costs)
        return Found(box.moved(across * box.w / self._box_cells, down * box.h / self._box_cells), similarity)

    def align(self, frame: Frame, template: Floats, box: Box) -> Box:
        """One Gauss-Newton step in position and size, for a box that is within about a cell of its place."""
        equations = _normal_equations(template, self.template(frame, box), self._weights)
        across, down, growth = np.linalg.solve(*equations).tolist()
        gain = _SHIFT_GAIN / self._box_cells
        return box.moved(gain * across * box.w, gain * down * box.h).grown(math.exp(_GROWTH_GAIN * growth))

    def _centred_cells(self, frame: Frame, box: Box, side: int) -> Floats:
        cells = _cells(frame, box, self._box_cells, side)
        cells -= cells.sum(axis=0) / len(cells)
        return cells


WIDE = Grid(box_cells=6, side=12, reach=7, step_cost=0.1)
CLOSE = Grid(box_cells=12, side=16, reach=2, step_cost=0.1)
FAR = Grid(box_cells=6, side=12, reach=16, step_cost=0.0)


class Appearance(NamedTuple):
    """A view on both grids: the wide one finds a target that has jumped, the close one places and sizes it."""

    wide: Floats
    close: Floats

    @classmethod
    def at(cls, frame: Frame, box: Box) -> Appearance:
        return cls(WIDE.template(frame, box), CLOSE.template(frame, box))

    def search(self, frame: Frame, start: Box, grid: Grid = WIDE) -> Found:
        """`grid` sets the reach, and has the cells of `WIDE`."""
        found = CLOSE.scan(frame, self.close, grid.scan(frame, self.wide, start).box)
        return Found(kept_in_frame(CLOSE.align(frame, self.close, found.box), frame), found.similarity)

    def towards(self, other: Appearance, share: float) -> Appearance:
        return Appearance(*(unit(old + share * (new - old)) for old, new in zip(self, other, strict=True)))

    def flat(self) -> Floats:
        return np.concatenate(self, axis=None)

    def unflattened(self, values: Floats) -> Appearance:
        """The inverse of `flat`, in these shapes."""
        wide, close = values[: self.wide.size], values[self.wide.size :]
        return Appearance(unit(wide).reshape(self.wide.shape), unit(close).reshape(self.close.shape))


def search_case(frame: Frame, descriptor: Floats, start: Box, reach: int) -> Found:
    """The place, within `reach` twelfths of a box, and then the size at which the frame is most like a case."""
    fit = fit_case(_cells(frame, start, BOX_CELLS, BOX_CELLS + 2 * reach), descriptor)
    return Found(start.moved(fit.across * start.w, fit.down * start.h).grown(fit.growth), fit.similarity)


def blend_by_similarity(first: Found, second: Found) -> Box:
    """Equation 1. A similarity below zero counts as none."""
    one, other = max(first.similarity, 1e-6), max(second.similarity, 1e-6)
    return first.box.towards(second.box, other / (one + other))


def kept_in_frame(box: Box, frame: Frame) -> Box:
    """Moved until it touches the frame, and held to a size at which there is something to see."""
    height, width = frame.shape[:2]
    box = box.grown(min(max(box.side, _SMALLEST_SIDE), 2 * max(width, height)) / box.side)
    return Box(min(max(box.x, 1 - box.w), width - 1.0), min(max(box.y, 1 - box.h), height - 1.0), box.w, box.h)


def _cells(frame: Frame, box: Box, box_cells: int, side: int) -> Floats:
    """(CHANNELS, side, side) around `box`, which spans `box_cells` of them."""
    return gabor_cells(cut(frame, box.grown(side / box_cells), (side * CELL, side * CELL), smooth=False, grey=True))


@kernel
def _normal_equations(template: Floats, seen: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """(C, k, k), (C, k, k), (k, k) -> (3, 3), (3,): least squares for the shift and growth of `seen`."""
    side, both = len(weights), np.empty_like(weights)
    matrix, vector, slopes = np.zeros((3, 3), np.float32), np.zeros(3, np.float32), np.empty(3, np.float32)
    for channel in range(len(template)):
        for y in range(side):
            for x in range(side):
                both[y, x] = (template[channel, y, x] + seen[channel, y, x]) / weights[y, x]
        for y in range(1, side - 1):
            for x in range(1, side - 1):
                slopes[0] = weights[y, x] * (both[y, x + 1] - both[y, x - 1]) / 4
                slopes[1] = weights[y, x] * (both[y + 1, x] - both[y - 1, x]) / 4
                slopes[2] = slopes[0] * (x - (side - 1) / 2) + slopes[1] * (y - (side - 1) / 2)
                for i in range(3):
                    vector[i] += slopes[i] * (template[channel, y, x] - seen[channel, y, x])
                    for j in range(3):
                        matrix[i, j] += slopes[i] * slopes[j]
    for i in range(3):
        matrix[i, i] += 1e-3
    return matrix, vector
