"""From a box to a `View`: pooled Gabor magnitudes, centred and projected.

Raw magnitudes are all positive, so any two patches have a high cosine. A learned projection fixes that: it subtracts
the mean background, and keeps the axes along which faces stand out from it.
"""

import math
from functools import cache
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from cbr_tracker_ros.core.box import Box
from cbr_tracker_ros.core.features.gabor import CELL, gabor_cells
from cbr_tracker_ros.core.features.matching import unit
from cbr_tracker_ros.core.features.pooling import BOX_CELLS, pool, unpool
from cbr_tracker_ros.core.features.view import DESCRIPTOR_SIZE, PATCH_SIDE, View
from cbr_tracker_ros.core.features.window import cut
from cbr_tracker_ros.core.frame import Floats, Frame
from cbr_tracker_ros.core.jit import kernel
from cbr_tracker_ros.core.result import TargetKind

Table = NDArray[np.int8]

#: A patch shows the box grown by this much, which is enough for a detector to check it.
PATCH_CONTEXT = PATCH_SIDE / (BOX_CELLS * CELL)
#: Descriptor similarity from which a case covers a view.
COVERED = 0.45
SHIPPED_PROJECTION = Path(__file__).parents[1] / "data" / "projection.npz"

_MARGIN = (PATCH_SIDE - BOX_CELLS * CELL) // 2  # pixels
_LEVELS = 127
_BLANK_DEVIATION = 1.0  # grey levels
_CONFIDENCE_SLOPE = 12.0


class Projection(NamedTuple):
    """mean (F,) and axes (DESCRIPTOR_SIZE, F), for F pooled magnitudes."""

    mean: Floats
    axes: Table

    @classmethod
    def of(cls, mean: Floats, axes: Floats) -> "Projection":
        """The axes are kept as bytes. As floats, they would push all else out of the processor's cache."""
        return cls(mean, np.asarray(np.rint(axes / np.abs(axes).max() * _LEVELS), np.int8))

    def __call__(self, pooled: Floats) -> Floats:
        return unit(_products(self.axes, pooled - self.mean))

    def save(self, path: Path) -> None:
        with path.open("wb") as file:
            np.savez_compressed(file, mean=self.mean, axes=self.axes)


@cache
def _projection() -> Projection:
    with np.load(SHIPPED_PROJECTION) as stored:
        return Projection(stored["mean"], stored["axes"])


def cut_patch(frame: Frame, box: Box, angle: float = 0.0) -> Frame:
    """The grey picture that a view of `box` is made from."""
    return cut(frame, box.grown(PATCH_CONTEXT), (PATCH_SIDE, PATCH_SIDE), angle, grey=True)


def pooled_magnitudes(patch: Frame) -> Floats:
    """(PATCH_SIDE, PATCH_SIDE) -> (F,)."""
    return pool(gabor_cells(patch), 0.0, 0.0, 1.0)


def describe(frame: Frame, box: Box, kind: TargetKind, angle: float = 0.0) -> View:
    """The view of `box`, turned clockwise by `angle` radians."""
    return describe_patch(cut_patch(frame, box, angle), kind)


def describe_patch(patch: Frame, kind: TargetKind) -> View:
    inner = slice(_MARGIN, -_MARGIN)
    if cv2.meanStdDev(patch[inner, inner])[1].item() < _BLANK_DEVIATION:
        return View(np.zeros(DESCRIPTOR_SIZE, np.float32), patch)
    return View(descriptor_of(pooled_magnitudes(patch)), patch)


def descriptor_of(pooled: Floats) -> Floats:
    return _projection()(pooled)


def template_of(descriptor: Floats) -> Floats:
    """(CHANNELS, BOX_CELLS, BOX_CELLS): weights for a box's cells, whose sum rises with similarity to `descriptor`."""
    return unpool(_weighted_sum(_projection().axes, descriptor))


def case_confidence(similarity: float) -> float:
    """The chance that a view with this similarity to its best case shows the target."""
    return 1 / (1 + math.exp(_CONFIDENCE_SLOPE * (COVERED - similarity)))


@kernel
def _products(table: Table, values: Floats) -> Floats:
    """(R, N), (N,) -> (R,): `table @ values`."""
    out = np.empty(len(table), np.float32)
    for row in range(len(table)):
        total = np.float32(0)
        for i in range(len(values)):
            total += np.float32(table[row, i]) * values[i]
        out[row] = total
    return out


@kernel
def _weighted_sum(table: Table, weights: Floats) -> Floats:
    """(R, N), (R,) -> (N,): `weights @ table`."""
    out = np.zeros(table.shape[1], np.float32)
    for row in range(len(table)):
        weight = weights[row]
        for i in range(len(out)):
            out[i] += weight * np.float32(table[row, i])
    return out
