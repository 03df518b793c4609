"""Comparing vectors, and finding a small pattern in a larger one."""

import math

import numpy as np

from cbr_tracker_ros.core.frame import Floats
from cbr_tracker_ros.core.jit import kernel

_TAPS_AT_ONCE = 4
_NOISE = 2.0  # grey levels; a picture with less contrast matches nothing


def unit(values: Floats) -> Floats:
    """Scaled to length 1; zeros stay zeros."""
    return values / np.float32(math.sqrt(float(np.vdot(values, values)) + 1e-12))


@kernel
def vertex(before: float, here: float, after: float) -> float:
    """Where the parabola through three evenly spaced values peaks, from -1 to 1."""
    bend = 2 * here - before - after
    return (after - before) / max(2 * bend, abs(after - before), 1e-9)


def summit(scores: Floats, costs: Floats | None = None) -> tuple[float, float, float]:
    """(n, n) twice: how far across and down from the middle `scores - costs` peaks, and the score there."""
    best = (scores if costs is None else scores - costs).argmax()
    return _between_samples(scores, *divmod(int(best), len(scores)))


@kernel
def _between_samples(scores: Floats, y: int, x: int) -> tuple[float, float, float]:
    """The top of the parabolas through that sample of `scores` (n, n) and its neighbours."""
    last = len(scores) - 1
    across, rise_across = _crest(scores[y, x - 1], scores[y, x], scores[y, x + 1]) if 0 < x < last else (0.0, 0.0)
    down, rise_down = _crest(scores[y - 1, x], scores[y, x], scores[y + 1, x]) if 0 < y < last else (0.0, 0.0)
    return x + across - last / 2, y + down - last / 2, scores[y, x] + rise_across + rise_down


@kernel
def _crest(before: float, here: float, after: float) -> tuple[float, float]:
    shift = vertex(before, here, after)
    return shift, shift * (after - before) / 4


def standardised(grey: Floats, weights: Floats) -> Floats:
    """With mean 0 and variance 1 under `weights`, which sum to 1."""
    centred = grey - np.vdot(grey, weights)
    return np.asarray(centred / math.sqrt(np.vdot(centred * centred, weights) + _NOISE**2), np.float32)


@kernel
def correlate(cells: Floats, template: Floats) -> Floats:
    """(C, n, n), (C, k, k) -> (n - k + 1, n - k + 1) dot products; k is a multiple of four.

    Rows are laid end to end, so that the inner loop is one long run that the compiler vectorises.
    """
    size, side = cells.shape[1], template.shape[1]
    places = size - side + 1
    sums = np.zeros(places * size, np.float32)
    for channel in range(len(cells)):
        values = cells[channel].reshape(size * size)
        for y in range(side):
            for x in range(0, side, _TAPS_AT_ONCE):
                run, taps = values[y * size + x :], template[channel, y, x:]
                a, b, c, d = taps[0], taps[1], taps[2], taps[3]
                for i in range(places * size - side + 1):
                    sums[i] += a * run[i] + b * run[i + 1] + c * run[i + 2] + d * run[i + 3]
    return sums.reshape(places, size)[:, :places]


@kernel
def correlations(picture: Floats, weights: Floats, window: Floats) -> Floats:
    """Weighted normalised correlation at each place of `picture` (N, N) in `window` (H, W) -> (H - N + 1, W - N + 1).

    Under `weights` (N, N), which sum to 1, the picture has mean 0 and variance 1.
    """
    side, (height, width) = len(picture), window.shape
    rows, columns, pixels = height - side + 1, width - side + 1, window.reshape(-1)
    # Rows are laid end to end, so that the inner loop is one long run that the compiler vectorises.
    sums = np.zeros((3, rows * width), np.float32)
    product, mean, square = sums[0], sums[1], sums[2]
    for y in range(side):
        for x in range(side):
            weight, value, start = weights[y, x], picture[y, x], np.uint64(y * width + x)
            for i in range(np.uint64((rows - 1) * width + columns)):
                weighed = weight * pixels[start + i]
                product[i] += weighed * value
                mean[i] += weighed
                square[i] += weighed * pixels[start + i]
    found = np.empty((rows, columns), np.float32)
    for y in range(rows):
        for x in range(columns):
            i = y * width + x
            found[y, x] = product[i] / math.sqrt(abs(square[i] - mean[i] * mean[i]) + _NOISE**2)
    return found
