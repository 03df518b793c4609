"""The case-based paper's reuse step: where, and at what size, a picture is most like a case."""

from typing import NamedTuple

import numpy as np

from cbr_tracker_ros.core.features.descriptor import descriptor_of, template_of
from cbr_tracker_ros.core.features.matching import correlate, summit, unit, vertex
from cbr_tracker_ros.core.features.pooling import BOX_CELLS, pool
from cbr_tracker_ros.core.frame import Floats

_SIZE_STEP = 1.08
# How steeply a descriptor's weight in the adapted case rises with its similarity.
_SHARPNESS = 5.0


class Fit(NamedTuple):
    """A move in units of the box's sides, a factor for its size, and the similarity to the case after the move."""

    across: float
    down: float
    growth: float
    similarity: float


def adapted_case(descriptors: Floats, seen: Floats) -> Floats:
    """A descriptor mixed from these (N, D); those most like the one `seen` weigh most."""
    return unit(np.exp(_SHARPNESS * (descriptors @ seen)) @ descriptors)


def fit_case(cells: Floats, case: Floats) -> Fit:
    """`cells` (CHANNELS, n, n) are the Gabor cells around a box that spans the middle `BOX_CELLS` of them."""
    across, down, _ = summit(np.ascontiguousarray(correlate(cells, template_of(case))))
    smaller, same, larger = (
        float(descriptor_of(pool(cells, across, down, _SIZE_STEP**power)) @ case) for power in (-1, 0, 1)
    )
    return Fit(across / BOX_CELLS, down / BOX_CELLS, _SIZE_STEP ** vertex(smaller, same, larger), same)
