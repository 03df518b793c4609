"""Mean-shift search on each of the best features' likelihood maps."""

import math

import numpy as np
from numpy.typing import NDArray

from cbr_tracker_ros.core.box import Box
from cbr_tracker_ros.core.features.colour import BINS, Bins, ColourModel
from cbr_tracker_ros.core.features.window import cut
from cbr_tracker_ros.core.frame import Floats, Frame
from cbr_tracker_ros.core.jit import kernel
from cbr_tracker_ros.core.labelling.geometry import BOX_SIDE, SIGMA, WIDE_CONTEXT, WIDE_SIZE

_MAX_STEPS = 12
_SETTLED = 0.05  # pixels of the window


@kernel
def mean_shift(bins: Bins, templates: Floats, maps: Floats, sigma: float, x0: float, y0: float) -> Floats:
    """Climb from (x0, y0) in each of (F, H, W) features, under a Gaussian kernel -> (F, 2) modes, x then y.

    A pixel weighs its entry in `maps`, times the root of its share in `templates` over its share under the kernel.
    Both tables are (F, BINS).
    """
    height, width = bins.shape[1:]
    modes, across = np.empty((len(bins), 2), np.float32), np.empty(width, np.float32)
    for f in range(len(bins)):
        cx, cy = x0, y0
        for _ in range(_MAX_STEPS):
            left, right = max(int(cx - 2.5 * sigma + 0.5), 0), min(int(cx + 2.5 * sigma + 0.5), width)
            for x in range(left, right):
                across[x] = math.exp(-0.5 * ((x + 0.5 - cx) / sigma) ** 2)
            moments = np.zeros((BINS, 3), np.float32)
            for y in range(max(int(cy - 2.5 * sigma + 0.5), 0), min(int(cy + 2.5 * sigma + 0.5), height)):
                down = math.exp(-0.5 * ((y + 0.5 - cy) / sigma) ** 2)
                for x in range(left, right):
                    u, weight = bins[f, y, x], down * across[x]
                    moments[u, 0] += weight
                    moments[u, 1] += weight * (x + 0.5 - cx)
                    moments[u, 2] += weight * (y + 0.5 - cy)
            mass, dx, dy = 1e-9, 0.0, 0.0
            for u in range(BINS):
                weight = maps[f, u] * math.sqrt(templates[f, u] / (moments[u, 0] + 1))
                mass += weight * moments[u, 0]
                dx += weight * moments[u, 1]
                dy += weight * moments[u, 2]
            cx, cy = cx + dx / mass, cy + dy / mass
            if dx * dx + dy * dy < (_SETTLED * mass) ** 2:
                break
        modes[f, 0], modes[f, 1] = cx, cy
    return modes


class MeanShift:
    """Searches with a colour model as it stands at each call.

    With `selective`, a template holds only the values whose log likelihood ratio is positive (section 4.1).
    """

    def __init__(self, frame: Frame, box: Box, colours: ColourModel, *, selective: bool) -> None:
        self._colours, self._selective = colours, selective
        # The mode of a target's colours need not be the middle of the box that the user drew.
        self._start = np.divide(WIDE_SIZE, 2)
        self._start = self._median_mode(frame, box)

    def search(self, frame: Frame, box: Box) -> Box:
        """Steps 5 and 6: `box`, moved to the median of the best features' modes."""
        dx, dy = (self._median_mode(frame, box) - self._start) / BOX_SIDE
        return box.moved(dx * box.w, dy * box.h)

    def _median_mode(self, frame: Frame, box: Box) -> NDArray[np.float64]:
        colours = self._colours
        templates = colours.templates * colours.votes if self._selective else colours.templates
        bins = colours.bins(cut(frame, box.grown(WIDE_CONTEXT), WIDE_SIZE))
        modes = mean_shift(bins, templates, colours.chances, SIGMA, *self._start)
        return np.asarray(np.sort(modes, axis=0)[len(modes) // 2], np.float64)
