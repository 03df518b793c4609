"""Average a box's Gabor cells into a coarser grid of overlapping bins, which forgives small shifts."""

from functools import cache

import numpy as np

from cbr_tracker_ros.core.frame import Floats
from cbr_tracker_ros.core.jit import kernel

#: Cells along a box's side.
BOX_CELLS = 12
BINS = 8


@kernel
def tents(count: int, shift: float, growth: float) -> Floats:
    """(BINS, count): each bin's weights along one axis, for a box that is `shift` cells off the middle."""
    weights, middle, side = np.empty((BINS, count), np.float32), (count - 1) / 2 + shift, BOX_CELLS * growth
    for row in range(BINS):
        centre, total = middle + ((row + 0.5) / BINS - 0.5) * side, 1e-9
        for i in range(count):
            inside = min(max(side / 2 + 0.5 - abs(i - middle), 0.0), 1.0)
            weights[row, i] = inside * max(1 - abs(i - centre) * BINS / side, 0.0)
            total += weights[row, i]
        for i in range(count):
            weights[row, i] /= total
    return weights


@kernel
def pool(cells: Floats, across: float, down: float, growth: float) -> Floats:
    """(C, n, n) -> (C * BINS * BINS,), for a box that is so many cells off the middle and grown by that factor."""
    channels, count, _ = cells.shape
    rows, columns = tents(count, down, growth), tents(count, across, growth)
    narrow, pooled = np.zeros((channels, BINS, count), np.float32), np.zeros((channels, BINS, BINS), np.float32)
    for row in range(BINS):
        for y in range(count):
            weight = rows[row, y]
            if weight > 0:  # most are zero
                for channel in range(channels):
                    for x in range(count):
                        narrow[channel, row, x] += weight * cells[channel, y, x]
    for column in range(BINS):
        for x in range(count):
            weight = columns[column, x]
            if weight > 0:
                for channel in range(channels):
                    for row in range(BINS):
                        pooled[channel, row, column] += weight * narrow[channel, row, x]
    return pooled.reshape(-1)


def unpool(weights: Floats) -> Floats:
    """(C * BINS * BINS,) -> (C, BOX_CELLS, BOX_CELLS): the same weighted sum, taken over a box's cells."""
    return np.asarray(_plain_tents().T @ weights.reshape(-1, BINS, BINS) @ _plain_tents(), np.float32)


@cache
def _plain_tents() -> Floats:
    return tents(BOX_CELLS, 0.0, 1.0)
