"""How well boxes enclose the target's colours, which are learned from the pixels that the DBN labels as the target."""

import cv2
import numpy as np

from cbr_tracker_ros.core.features.window import cut
from cbr_tracker_ros.core.frame import Floats, Frame
from cbr_tracker_ros.core.labelling.labeller import Labeller
from cbr_tracker_ros.core.objects.nanotrack import Search

_SIDE = 40  # pixels across a search
_RING = 1.5  # its outer side, in units of the box's


def colour_contrast(frame: Frame, search: Search, labeller: Labeller) -> Floats:
    """(N,): by how much the colours in each of the network's boxes are likelier the target's than those around it."""
    sums = cv2.integral(labeller.likelihood(cut(frame, search.region, (_SIDE, _SIDE), smooth=False)))
    zoom = _SIDE / search.region.w
    centres, halves = (
        (search.centres - search.region[:2]) * zoom,
        np.multiply.outer((1, _RING), search.sizes * zoom / 2),
    )
    (left, top), (right, bottom) = (np.rint(centres + way * halves).clip(0, _SIDE).astype(int).T for way in (-1, 1))
    inner, outer = (sums[bottom, right] - sums[top, right] - sums[bottom, left] + sums[top, left]).T
    inner_area, outer_area = ((right - left) * (bottom - top)).T
    return np.asarray(inner / (inner_area + 1) - (outer - inner) / (outer_area - inner_area + 1), np.float32)
