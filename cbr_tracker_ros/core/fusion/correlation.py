"""A correlation filter that is confined to the target and learns by small corrections.

An update is the least change of the weights that makes them answer a sample as wanted, which has a closed form
for each frequency, cut down to the cells on and near the target. Updates on remembered samples keep old views valid.
"""

import cv2
import numpy as np

from cbr_tracker_ros.core.features.matching import vertex
from cbr_tracker_ros.core.frame import Floats
from cbr_tracker_ros.core.fusion.fourier import CELLS, Spectrum, forward, inverse
from cbr_tracker_ros.core.fusion.spectra import CONTEXT, SHIFTS
from cbr_tracker_ros.core.jit import kernel

_PEAK_WIDTH = 0.08  # of the wanted response, in units of the target's side
_SUPPORT = 1.15  # the radius at which a cell's share in an update has halved, in units of half the target
_INERTIA = 0.1  # more makes an update change the filter less
_FIRST_UPDATES, _FIRST_INERTIA = 10, 0.02
_DECAY = 0.005  # the share of the weights that each update forgets
_LONG_TERM_RATE = 0.015  # the share of the short-term weights in the long-term ones

_MIRROR = np.roll(np.arange(CELLS * CELLS).reshape(CELLS, CELLS)[::-1, ::-1], 1, (0, 1))


class CorrelationFilter:
    """Keeps short-term weights, which follow quick changes, and long-term ones: their slow average.

    `first` is a spectrum with the target in its centre, and `reach` its window's size in units of the target's.
    """

    def __init__(self, first: Spectrum, reach: tuple[float, float]) -> None:
        across, down = ((np.arange(CELLS) - (CELLS - 1) / 2) * 2 * side / CELLS for side in reach)
        self._confinement = (1 / (1 + (np.hypot(across, down[:, None]) / _SUPPORT) ** 6)).astype(np.float32)
        self._support = _mirrored(self._confinement)
        bump = np.exp(-0.5 * (SHIFTS / (_PEAK_WIDTH * CELLS / CONTEXT)) ** 2)
        self._wanted = forward(np.outer(bump, bump).astype(np.float32))
        self._short_term = np.zeros_like(first)
        for _ in range(_FIRST_UPDATES):
            self._correct([first], _FIRST_INERTIA)
        self._long_term, self._long_term_updates = self._short_term.copy(), 0

    def responses(self, spectrum: Spectrum) -> tuple[Floats, Floats]:
        """(CELLS, CELLS) by the short-term and by the long-term weights: up to about 1 at the target's shift."""
        return inverse(_summed_product(spectrum, self._short_term)), inverse(_summed_product(spectrum, self._long_term))

    def confine(self, labels: Floats) -> None:
        """From now on, weigh each cell's share in an update by `labels` (CELLS, CELLS)."""
        self._support = _mirrored(self._confinement * labels)

    def learn(self, samples: list[Spectrum]) -> None:
        """Take one update from spectra with the target in their centre. The last counts most."""
        self._correct(samples, _INERTIA)

    def update_long_term(self) -> None:
        self._long_term_updates += 1
        short_term, long_term = (
            weights.view(np.float32).reshape(len(weights), -1) for weights in (self._short_term, self._long_term)
        )
        cv2.accumulateWeighted(short_term, long_term, max(_LONG_TERM_RATE, 1 / (self._long_term_updates + 3)))

    def _correct(self, samples: list[Spectrum], inertia: float) -> None:
        change = np.zeros_like(self._short_term)
        for sample in samples:
            _add_correction(change, sample, self._short_term, self._wanted, inertia)
        cells = inverse(change)
        cells *= self._support
        self._short_term *= np.float32(1 - _DECAY)
        self._short_term += forward(cells)


def _mirrored(cells: Floats) -> Floats:
    """The weights are convolved with a window, so their cell -i meets its cell i."""
    return cells.take(_MIRROR)


@kernel
def peak(scores: Floats, y: int, x: int) -> tuple[float, float]:
    """(CELLS, CELLS): the shift, to a fraction of a cell, of the summit nearest to index (y, x)."""
    size = len(scores)
    for _ in range(2):
        for dy, dx in ((0, 1), (0, -1), (1, 0), (-1, 0)):
            if scores[(y + dy) % size, (x + dx) % size] > scores[y, x]:
                y, x = (y + dy) % size, (x + dx) % size
    across = _top(scores[y, x - 1], scores[y, x], scores[y, (x + 1) % size])
    down = _top(scores[y - 1, x], scores[y, x], scores[(y + 1) % size, x])
    return (x + size // 2) % size - size // 2 + across, (y + size // 2) % size - size // 2 + down


@kernel
def _top(before: float, at: float, after: float) -> float:
    """Of a Gaussian, which is the shape of the wanted response."""
    floor = 0.1 * abs(at) + 1e-6
    shift = vertex(np.log(max(before, 0) + floor), np.log(max(at, 0) + floor), np.log(max(after, 0) + floor))
    return min(max(shift, -0.5), 0.5)


@kernel
def _summed_product(spectrum: Spectrum, weights: Spectrum) -> Spectrum:
    """(C, n, m) twice -> (n, m): their product, summed over the channels."""
    channels, rows, columns = spectrum.shape
    a, b = spectrum.reshape(channels, -1), weights.reshape(channels, -1)
    total = np.zeros(rows * columns, np.complex64)
    for channel in range(channels):
        for i in range(rows * columns):
            total[i] += a[channel, i] * b[channel, i]
    return total.reshape(rows, columns)


@kernel
def _add_correction(change: Spectrum, sample: Spectrum, weights: Spectrum, wanted: Spectrum, inertia: float) -> None:
    """(C, n, m): add to `change` the least step that makes `weights + change` answer `sample` nearer to `wanted`."""
    channels, size = len(sample), wanted.size
    x, w, step = sample.reshape(channels, size), weights.reshape(channels, size), change.reshape(channels, size)
    error, energy = wanted.reshape(size).copy(), np.full(size, inertia, np.float32)
    for channel in range(channels):
        for i in range(size):
            value = x[channel, i]
            energy[i] += value.real * value.real + value.imag * value.imag
            error[i] -= value * (w[channel, i] + step[channel, i])
    for i in range(size):
        error[i] *= np.float32(1) / energy[i]
    for channel in range(channels):
        for i in range(size):
            step[channel, i] += np.conj(x[channel, i]) * error[i]
