"""From a box to a `View`: pooled Gabor magnitudes, centred and projected.

Raw magnitudes are all positive, so any two patches have a high cosine. Two learned projections fix that.
The descriptor subtracts the mean background and says how alike two patches look. The identity of a face
subtracts the mean face and damps what varies between pictures of one person.
"""

import math
from functools import cache
from importlib.resources import files
from typing import NamedTuple

import cv2
import numpy as np

from cbr_tracker_ros.core.box import Box
from cbr_tracker_ros.core.casebase.cases import DESCRIPTOR_SIZE, PATCH_SIDE, View
from cbr_tracker_ros.core.features.gabor import CELL, CHANNELS, gabor_cells
from cbr_tracker_ros.core.features.window import as_grey, cut
from cbr_tracker_ros.core.frame import Floats, Frame
from cbr_tracker_ros.core.jit import kernel
from cbr_tracker_ros.core.result import TargetKind

#: A patch shows the box grown by this much, which is enough for a detector to check it.
PATCH_CONTEXT = 4 / 3
#: Descriptor similarity from which a case covers a view.
COVERED = 0.45
#: Identity similarity from which two views probably show one person.
SAME_PERSON = 0.48
PROJECTIONS_FILE = "projections.npz"

_PATCH_CELLS = PATCH_SIDE // CELL
_BOX_CELLS = round(_PATCH_CELLS / PATCH_CONTEXT)
_MARGIN = (_PATCH_CELLS - _BOX_CELLS) // 2
_BINS = 8
_BLANK_DEVIATION = 1.0  # grey levels
_CONFIDENCE_SLOPE = 12.0


def _pooling() -> Floats:
    """(_BINS, _PATCH_CELLS): overlapping tents over the box's cells; the context gets no weight."""
    centres = _MARGIN + (np.arange(_BINS) + 0.5) * _BOX_CELLS / _BINS - 0.5
    weights = np.maximum(1 - np.abs(np.arange(_PATCH_CELLS) - centres[:, None]) * _BINS / _BOX_CELLS, 0)
    weights[:, :_MARGIN] = weights[:, -_MARGIN:] = 0
    return np.asarray(weights / weights.sum(1, keepdims=True), np.float32)


_POOLING = _pooling()


class Projection(NamedTuple):
    """mean (F,) and axes (DESCRIPTOR_SIZE, F), for F pooled magnitudes."""

    mean: Floats
    axes: Floats

    def __call__(self, pooled: Floats) -> Floats:
        return _unit_projection(pooled, self.mean, self.axes)


@cache
def _projection(name: str) -> Projection:
    with (files("cbr_tracker_ros.core") / "data" / PROJECTIONS_FILE).open("rb") as file, np.load(file) as stored:
        return Projection(stored[f"{name}_mean"].astype(np.float32), stored[f"{name}_axes"].astype(np.float32))


def cut_patch(frame: Frame, box: Box, angle: float = 0.0) -> Frame:
    """The grey picture that a view of `box` is made from."""
    return as_grey(cut(frame, box.grown(PATCH_CONTEXT), (PATCH_SIDE, PATCH_SIDE), angle))


def pooled_magnitudes(patch: Frame) -> Floats:
    """(PATCH_SIDE, PATCH_SIDE) -> (CHANNELS * _BINS * _BINS,)."""
    return (_POOLING @ (gabor_cells(patch).reshape(-1, _PATCH_CELLS) @ _POOLING.T).reshape(CHANNELS, -1, _BINS)).ravel()


def describe(frame: Frame, box: Box, kind: TargetKind, angle: float = 0.0) -> View:
    """The view of `box`, turned clockwise by `angle` radians."""
    return describe_patch(cut_patch(frame, box, angle), kind)


def describe_patch(patch: Frame, kind: TargetKind) -> View:
    inner = slice(_MARGIN * CELL, -_MARGIN * CELL)
    if cv2.meanStdDev(patch[inner, inner])[1].item() < _BLANK_DEVIATION:
        blank = np.zeros(DESCRIPTOR_SIZE, np.float32)
        return View(blank, blank, patch)
    pooled = pooled_magnitudes(patch)
    descriptor = _projection("descriptor")(pooled)
    return View(descriptor, _projection("identity")(pooled) if kind == TargetKind.FACE else descriptor, patch)


def template_of(descriptor: Floats) -> Floats:
    """(CHANNELS, 12, 12): weights for the Gabor cells of a box, whose sum rises with similarity to `descriptor`."""
    pooled = (descriptor @ _projection("descriptor").axes).reshape(CHANNELS, _BINS, _BINS)
    inner = _POOLING[:, _MARGIN:-_MARGIN]
    return np.asarray(inner.T @ pooled @ inner, np.float32)


def case_confidence(similarity: float) -> float:
    """The chance that a view with this similarity to its best case shows the target."""
    return 1 / (1 + math.exp(_CONFIDENCE_SLOPE * (COVERED - similarity)))


@kernel
def _unit_projection(values: Floats, mean: Floats, axes: Floats) -> Floats:
    """(F,), (F,), (D, F) -> (D,) of length 1."""
    centred, out, energy = values - mean, np.empty(len(axes), np.float32), np.float32(1e-12)
    for row in range(len(axes)):
        total = np.float32(0)
        for i in range(len(centred)):
            total += axes[row, i] * centred[i]
        out[row] = total
        energy += total * total
    for row in range(len(axes)):
        out[row] /= np.sqrt(energy)
    return out
