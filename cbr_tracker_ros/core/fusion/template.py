"""A small grey picture of a box, matched by normalised correlation."""

import cv2
import numpy as np

from cbr_tracker_ros.core.features.matching import correlations, standardised, summit
from cbr_tracker_ros.core.features.window import cut
from cbr_tracker_ros.core.frame import Floats, Frame
from cbr_tracker_ros.core.fusion.rotated_box import RotatedBox

#: In pixels of the picture: the box's side, and how far around it a match is sought.
SIDE, REACH = 20, 3

_WEIGHTS = np.full((SIDE, SIDE), 1 / SIDE**2, np.float32)


def window_at(frame: Frame, place: RotatedBox) -> Floats:
    """The box and its surroundings. It is blurred, or a shift by half a pixel would pass for a change."""
    side = SIDE + 2 * REACH + 2
    grey = cut(frame, place.box.grown(side / SIDE), (side, side), place.angle, grey=True)
    return cv2.GaussianBlur(grey, (3, 3), 0)[1:-1, 1:-1] - np.float32(128)


def template_in(window: Floats) -> Floats:
    return standardised(np.ascontiguousarray(window[REACH:-REACH, REACH:-REACH]), _WEIGHTS)


def best_match(template: Floats, window: Floats) -> tuple[float, float, float]:
    """The shift across and down, in pixels of the picture, and the correlation there."""
    return summit(correlations(template, _WEIGHTS, window))
