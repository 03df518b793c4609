"""From a box to a `View`: pooled Gabor magnitudes, centred and projected.

Raw magnitudes are all positive, so any two patches have a high cosine. Two learned projections fix that.
The descriptor subtracts the mean background and says how alike two patches look. The identity of a face
subtracts the mean face, damps what varies between pictures of one person, and then removes what anybody would
show in the same pose and framing.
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
SHIPPED_PROJECTIONS = Path(__file__).parents[1] / "data" / "projections.npz"

_MARGIN = (PATCH_SIDE - BOX_CELLS * CELL) // 2  # pixels
_LEVELS = 127
_PROTOTYPE_SHARPNESS = 30.0  # how much the nearest prototypes outweigh the others
_PROTOTYPE_SHARE = 0.7
_BLANK_DEVIATION = 1.0  # grey levels
_CONFIDENCE_SLOPE = 12.0


class Projection(NamedTuple):
    """mean (F,) and axes (DESCRIPTOR_SIZE, F), for F pooled magnitudes."""

    mean: Floats
    axes: Table

    @classmethod
    def of(cls, mean: Floats, axes: Floats) -> "Projection":
        return cls(mean, as_table(axes / np.abs(axes).max()))

    def __call__(self, pooled: Floats) -> Floats:
        return unit(_products(self.axes, pooled - self.mean))


class Projections(NamedTuple):
    """`prototypes` (P, DESCRIPTOR_SIZE) are average faces in many poses and framings, projected by `identity`."""

    descriptor: Projection
    identity: Projection
    prototypes: Table

    def save(self, path: Path) -> None:
        with path.open("wb") as file:
            np.savez_compressed(file, *self.descriptor, *self.identity, self.prototypes)


def as_table(values: Floats) -> Table:
    """Values from -1 to 1 as bytes. As floats, the tables would push all else out of the processor's cache."""
    return np.asarray(np.rint(values * _LEVELS), np.int8)


@cache
def _projections() -> Projections:
    with np.load(SHIPPED_PROJECTIONS) as stored:
        parts = [stored[name] for name in sorted(stored)]
    return Projections(Projection(*parts[:2]), Projection(*parts[2:4]), parts[4])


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
        blank = np.zeros(DESCRIPTOR_SIZE, np.float32)
        return View(blank, blank, patch)
    pooled, learned = pooled_magnitudes(patch), _projections()
    descriptor = learned.descriptor(pooled)
    identity = _personal(learned.identity(pooled), learned.prototypes) if kind == TargetKind.FACE else descriptor
    return View(descriptor, identity, patch)


def descriptor_of(pooled: Floats) -> Floats:
    return _projections().descriptor(pooled)


def template_of(descriptor: Floats) -> Floats:
    """(CHANNELS, BOX_CELLS, BOX_CELLS): weights for a box's cells, whose sum rises with similarity to `descriptor`."""
    return unpool(_weighted_sum(_projections().descriptor.axes, descriptor))


def case_confidence(similarity: float) -> float:
    """The chance that a view with this similarity to its best case shows the target."""
    return 1 / (1 + math.exp(_CONFIDENCE_SLOPE * (COVERED - similarity)))


def _personal(face: Floats, prototypes: Table) -> Floats:
    """What is left of a face, at length 1, without its part along the nearest prototypes."""
    weights = np.exp(_products(prototypes, face) * np.float32(_PROTOTYPE_SHARPNESS / _LEVELS))
    common = unit(_weighted_sum(prototypes, weights))
    return unit(face - _PROTOTYPE_SHARE * float(common @ face) * common)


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
