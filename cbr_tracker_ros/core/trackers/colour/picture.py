"""A small grey picture of the target, with which a new frame is compared and aligned."""

import cv2
import numpy as np

from cbr_tracker_ros.core.box import Box
from cbr_tracker_ros.core.features.colour import ColourModel
from cbr_tracker_ros.core.features.matching import correlations, standardised
from cbr_tracker_ros.core.features.window import as_grey, cut
from cbr_tracker_ros.core.frame import Floats, Frame
from cbr_tracker_ros.core.labelling.geometry import BOX_SIDE, RADII, SIZE

# The picture reaches a little beyond the box, so that a target of one colour still has an outline.
SIDE = BOX_SIDE + 4
_MARGIN = (SIZE[0] - SIDE) // 2
_CROP = np.s_[_MARGIN:-_MARGIN, _MARGIN:-_MARGIN]
_NEAR = np.s_[_MARGIN - 3 : 3 - _MARGIN, _MARGIN - 3 : 3 - _MARGIN]
_TAPER = np.exp(-RADII[_CROP] / (2 * (0.4 * BOX_SIDE) ** 2))
_AXIS = np.arange(SIDE, dtype=np.float32) + 0.5 - SIDE / 2

_RATE = 0.1
_ANCHOR = 0.3  # the first window's share
_ALIGN_ROUNDS = 2
_DAMPING = np.eye(3, dtype=np.float32) / 3000
_OUTLIER = 0.6  # the error, in deviations, at which a pixel counts half in the alignment
_UNLABELLED = 0.1  # the weight that a background pixel keeps
# What a search takes from the correlation for a move of one box, and adds for a place full of the target's colours.
_DISTANCE_COST = 0.5
_COLOUR_WEIGHT = 0.5
_CORE = (15, 15)  # the middle of a box, whose colours count


class Picture:
    """A running mean of the target's windows, mixed with the first. A pixel counts as far as it is labelled target."""

    def __init__(self, window: Frame) -> None:
        self._first = as_grey(window)[_CROP].astype(np.float32)
        self._recent = self._first.copy()
        self._weigh(_TAPER)

    def learn(self, window: Frame, posterior: Floats) -> None:
        self._recent += _RATE * (as_grey(window)[_CROP] - self._recent)
        self._weigh(_TAPER * (posterior[_CROP] + _UNLABELLED))

    def _matches(self, window: Frame) -> Floats:
        """The correlation, from -1 to 1, at each place where the picture fits into a window of its scale."""
        return correlations(self.grey, self._weights, as_grey(window) - np.float32(128))

    def similarity(self, window: Frame) -> float:
        """The best correlation near the window's centre."""
        return float(self._matches(window[_NEAR]).max())

    def search(self, frame: Frame, box: Box, reach: int, colours: ColourModel | None = None) -> Box:
        """Move `box` by up to `reach` pixels of the picture to the best match, then fit its place and size finely.

        Nearer places are preferred, and so are those that hold the target's `colours`.
        """
        side, steps = SIDE + 2 * reach, np.arange(-reach, reach + 1) / BOX_SIDE
        window = cut(frame, box.grown(side / BOX_SIDE), (side, side))
        score = self._matches(window) - _DISTANCE_COST * (steps[:, None] ** 2 + steps**2)
        if colours is not None:
            centres = np.s_[SIDE // 2 : SIDE // 2 + len(steps)]
            score += _COLOUR_WEIGHT * cv2.blur(colours.likelihood(colours.bins(window)), _CORE)[centres, centres]
        x, y = cv2.minMaxLoc(score)[3]
        return self._align(frame, box.moved(steps[x] * box.w, steps[y] * box.h))

    def _align(self, frame: Frame, box: Box) -> Box:
        """Solve the optical flow constraint for one shift and one zoom, shared by the picture's pixels."""
        across, down = (cv2.Sobel(self.grey, -1, *axis, ksize=1, scale=0.5) for axis in ((1, 0), (0, 1)))
        slopes = np.array([across, down, (across * _AXIS + down * _AXIS[:, None]) / BOX_SIDE]).reshape(3, -1)
        for _ in range(_ALIGN_ROUNDS):
            seen = cut(frame, box.grown(SIDE / BOX_SIDE), (SIDE, SIDE), grey=True).astype(np.float32)
            error = (self.grey - standardised(seen, self._weights)).reshape(-1, 1)
            weighed = slopes * (self._weights.ravel() / (_OUTLIER**2 + error.T**2))
            step = cv2.solve(weighed @ slopes.T + _DAMPING, weighed @ error)[1]
            dx, dy, zoom = (min(max(pixels, -1.0), 1.0) / BOX_SIDE for pixels in step.ravel().tolist())
            box = box.moved(dx * box.w, dy * box.h).grown(1 + zoom)
        return box

    def _weigh(self, weights: Floats) -> None:
        self._weights = weights / weights.sum()
        #: (SIDE, SIDE), with mean 0 and variance 1.
        self.grey = standardised(self._recent + _ANCHOR * (self._first - self._recent), self._weights)
