"""Collins and Liu's 49 colour features, and the model that picks those which tell a target from its surroundings."""

import itertools
import math

import numpy as np
from numpy.typing import NDArray

from cbr_tracker_ros.core.features.window import as_colour
from cbr_tracker_ros.core.frame import Floats, Frame
from cbr_tracker_ros.core.jit import kernel

Bins = NDArray[np.uint8]

BINS = 32
TOP = 5
#: (49, 3) weights of B, G and R: all from -2 to 2, without zero and without multiples of one another.
FEATURES = np.array(
    [
        weights
        for weights in itertools.product(range(-2, 3), repeat=3)
        if weights > (0, 0, 0) and math.gcd(*weights) == 1
    ],
    np.int32,
)
# Added to both densities of equation 1, so that a value seen on neither side says nothing.
_DENSITY_FLOOR = 1e-3
_VARIANCE_FLOOR = 1e-3


@kernel
def feature_bins(window: Frame, features: NDArray[np.int32]) -> Bins:
    """(H, W, 3) and weights (F, 3) -> (F, H, W): each feature's whole range, cut into `BINS` equal parts."""
    height, width = window.shape[:2]
    pixels = window.reshape(-1)
    bins = np.empty((len(features), height * width), np.uint8)
    for f in range(len(features)):
        b, g, r = np.float32(features[f, 0]), np.float32(features[f, 1]), np.float32(features[f, 2])
        span = abs(b) + abs(g) + abs(r)
        offset = np.float32(0.5 + 255 * (span - b - g - r) / 2)
        gain = np.float32(BINS / (255 * span + 1))
        for j in range(height * width):
            bins[f, j] = np.int32((b * pixels[3 * j] + g * pixels[3 * j + 1] + r * pixels[3 * j + 2] + offset) * gain)
    return bins.reshape(len(features), height, width)


@kernel
def histograms(bins: Bins, weights: Floats) -> Floats:
    """(F, H, W) and pixel weights (H, W) -> (F, BINS) densities, which are zero where no pixel has weight."""
    found = np.zeros((len(bins), BINS), np.float32)
    total = 1e-9
    for y in range(weights.shape[0]):
        for x in range(weights.shape[1]):
            weight = weights[y, x]
            if weight > 0:
                total += weight
                for f in range(len(bins)):
                    found[f, bins[f, y, x]] += weight
    for f in range(len(bins)):
        for u in range(BINS):
            found[f, u] /= total
    return found


@kernel
def mean_lookup(bins: Bins, tables: Floats) -> Floats:
    """(F, H, W) and (F, BINS) -> (H, W): each pixel's table entry, averaged over the features."""
    found = np.zeros(bins.shape[1:], np.float32)
    share = np.float32(1 / len(bins))
    for f in range(len(bins)):
        for y in range(bins.shape[1]):
            for x in range(bins.shape[2]):
                found[y, x] += share * tables[f, bins[f, y, x]]
    return found


def log_likelihood_ratio(target: Floats, background: Floats) -> Floats:
    """Equation 1, for densities (F, BINS)."""
    return np.asarray(np.log((target + _DENSITY_FLOOR) / (background + _DENSITY_FLOOR)), np.float32)


def extended_variance_ratio(target: Floats, background: Floats) -> Floats:
    """Equation 2: (F,) how well each feature separates the two densities (F, BINS)."""
    ratio = log_likelihood_ratio(target, background)
    densities = np.stack([(target + background) / 2, target, background])
    total, on_target, on_background = (densities * ratio**2).sum(2) - (densities * ratio).sum(2) ** 2
    return np.asarray(total / (on_target + on_background + _VARIANCE_FLOOR), np.float32)


class ColourModel:
    """Densities of every feature on the target and on the background, and the `TOP` features that separate them best.

    Windows are BGR or grey. `target` and `background` weigh a window's pixels: (H, W), from 0 to 1.
    `anchor` is the share of the target's densities that stays as in the first window.
    """

    def __init__(self, window: Frame, target: Floats, background: Floats, anchor: float = 0.0) -> None:
        bins = feature_bins(as_colour(window), FEATURES)
        self._first = histograms(bins, target)
        self._target = self._first.copy()
        self._background = histograms(bins, background)
        self._anchor = anchor
        self._select()

    def bins(self, window: Frame) -> Bins:
        """(TOP, H, W): a window of any size in the best features."""
        return feature_bins(as_colour(window), FEATURES[self.top])

    def likelihood(self, bins: Bins) -> Floats:
        """(H, W): the chance, by colour alone, that each pixel shows the target."""
        return mean_lookup(bins, self.chances)

    def vote(self, bins: Bins) -> NDArray[np.bool_]:
        """Equation 4: (H, W), whether most of the best features take each pixel for the target."""
        return mean_lookup(bins, self.votes) > 0.5

    def learn(self, window: Frame, target: Floats, background: Floats, rate: float) -> None:
        """Move the densities by `rate` towards this window's, and pick the best features anew."""
        bins = feature_bins(as_colour(window), FEATURES)
        seen = histograms(bins, target)
        if seen.any():
            self._target += rate * (seen + self._anchor * (self._first - seen) - self._target)
        self._background += rate * (histograms(bins, background) - self._background)
        self._select()

    def _select(self) -> None:
        #: (TOP,) rows of `FEATURES`, best first.
        self.top = np.argsort(-extended_variance_ratio(self._target, self._background), kind="stable")[:TOP]
        #: (TOP, BINS): the target's densities. Learned under a kernel, they are the templates of equation 3.
        self.templates: Floats = self._target[self.top]
        ratio = log_likelihood_ratio(self.templates, self._background[self.top])
        #: (TOP, BINS): 1 where equation 1 is positive, otherwise 0.
        self.votes: Floats = (ratio > 0).astype(np.float32)
        #: (TOP, BINS): equation 1 as a probability.
        self.chances: Floats = 1 / (1 + np.exp(-ratio))
