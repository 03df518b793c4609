"""The windows in which the colour trackers work. Any target becomes a square of `BOX_SIDE` pixels."""

import numpy as np

from cbr_tracker_ros.core.frame import Floats
from cbr_tracker_ros.core.labelling.labeller import centred_mask

BOX_SIDE = 20
#: The window that is labelled and learned from: the box, and a ring of background.
CONTEXT = 2
SIZE = (CONTEXT * BOX_SIDE, CONTEXT * BOX_SIDE)
#: The window that is searched.
WIDE_CONTEXT = 3
WIDE_SIZE = (WIDE_CONTEXT * BOX_SIDE, WIDE_CONTEXT * BOX_SIDE)

#: How far the colour model moves towards each window's.
COLOUR_RATE = 0.05

INSIDE = centred_mask(SIZE, CONTEXT)
OUTSIDE = 1 - INSIDE
_AXIS = np.arange(SIZE[0], dtype=np.float32) + 0.5 - SIZE[0] / 2
#: Each pixel's squared distance from the window's centre.
RADII: Floats = _AXIS[:, None] ** 2 + _AXIS**2
#: The Gaussian of equation 3, within the box.
SIGMA = 0.33 * BOX_SIDE
KERNEL: Floats = INSIDE * np.exp(-RADII / (2 * SIGMA**2))
