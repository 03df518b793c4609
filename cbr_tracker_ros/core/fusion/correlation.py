"""A correlation filter that is confined to the target and learns by small corrections.

A lesson is the least change of the weights that makes them answer a sample as wanted, which has a closed form
for each frequency, cut down to the cells on and near the target. Lessons on remembered samples keep old views valid.
"""

from typing import NamedTuple

import cv2
import numpy as np
import scipy.fft
from numpy.typing import NDArray

from cbr_tracker_ros.core.features.gabor import CELL, gabor_cells
from cbr_tracker_ros.core.features.window import as_colour, as_grey, cut
from cbr_tracker_ros.core.frame import Floats, Frame
from cbr_tracker_ros.core.fusion.place import Place
from cbr_tracker_ros.core.jit import kernel

Spectrum = NDArray[np.complex64]

#: Cells along a window's side.
CELLS = 32
#: The window's side in units of the target's.
CONTEXT = 4.0
_PEAK_WIDTH = 0.09  # of the wanted response, in units of the target's side
_ELONGATION = 0.3  # how far the window takes on the target's shape: 0 is square, 1 alike
_FIRST_LESSONS = 10
_FIRST_INERTIA = 0.02
_INERTIA = 0.2  # more makes a lesson change the filter less
_DECAY = 0.01  # the share of the weights that each lesson forgets
_SUPPORT = 1.4  # the radius at which a cell's share in a lesson has halved, in units of half the target
FLAT = 1.5
_GREY_WEIGHT = 0.15
_COLOUR_WEIGHT = 0.7

#: The shift, in cells, that each index of a response stands for.
SHIFTS = np.fft.fftfreq(CELLS, 1 / CELLS)
_TAPER = np.sqrt(np.outer(*2 * [np.hanning(CELLS + 2)[1:-1]])).astype(np.float32) / CELLS


class Window(NamedTuple):
    """What lies around `place`: spectrum (channels, CELLS, CELLS / 2 + 1) and picture (CELLS, CELLS, 3)."""

    place: Place
    spectrum: Spectrum
    picture: Frame


class CorrelationFilter:
    def __init__(self, frame: Frame, place: Place) -> None:
        tallness = (place.box.h / place.box.w) ** ((1 - _ELONGATION) / 2)
        #: The window's width and height in units of the target's.
        self.context = CONTEXT * tallness, CONTEXT / tallness
        # A convolution's kernel is mirrored, so its centre lies half a cell past the window's.
        across, down = ((np.arange(CELLS) - (CELLS + 1) / 2) * 2 * context / CELLS for context in self.context)
        radius = np.hypot(across, down[:, None])
        self._support = (1 / (1 + (radius / _SUPPORT) ** 6)).astype(np.float32)
        bump = np.exp(-0.5 * (SHIFTS / (_PEAK_WIDTH * CELLS / CONTEXT)) ** 2)
        self._wanted = scipy.fft.rfft2(np.outer(bump, bump).astype(np.float32))
        #: The spectrum of the first window.
        self.first = self.window(frame, place).spectrum
        self._weights: Spectrum = np.zeros_like(self.first)
        for _ in range(_FIRST_LESSONS):
            self.learn([self.first], inertia=_FIRST_INERTIA)

    def window(self, frame: Frame, place: Place) -> Window:
        pixels = cut(frame, place.stretched(*self.context).box, (CELLS * CELL, CELLS * CELL), place.angle, smooth=False)
        half = cv2.resize(pixels, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)  # halving has a fast path
        picture = as_colour(np.asarray(cv2.resize(half, (CELLS, CELLS), interpolation=cv2.INTER_AREA), np.uint8))
        channels = _channels(gabor_cells(as_grey(pixels), FLAT), picture, _TAPER, _GREY_WEIGHT, _COLOUR_WEIGHT)
        return Window(place, scipy.fft.rfft2(channels), picture)

    def shifted(self, place: Place, across: float, down: float) -> Place:
        """`place`, moved by so many cells."""
        return place.moved(across * place.box.w * self.context[0] / CELLS, down * place.box.h * self.context[1] / CELLS)

    def response(self, window: Window) -> Floats:
        """(CELLS, CELLS): up to about 1 at the shift where the target lies."""
        product = _packed_product(window.spectrum, self._weights)
        return np.asarray(cv2.idft(product, flags=cv2.DFT_REAL_OUTPUT | cv2.DFT_SCALE))

    def learn(self, samples: list[Spectrum], labels: Floats | None = None, inertia: float | None = None) -> None:
        """Take one lesson from spectra with the target in their centre. `labels` (CELLS, CELLS) weigh the cells."""
        change = np.zeros_like(self._weights)
        for sample in samples:
            _add_correction(change, sample, self._weights, self._wanted, inertia or _INERTIA)
        cells = scipy.fft.irfft2(change, overwrite_x=True)
        cells *= self._support if labels is None else self._support * np.roll(labels[::-1, ::-1], 1, (0, 1))
        self._weights *= np.float32(1 - _DECAY)
        self._weights += scipy.fft.rfft2(cells)


def centred(window: Window, shift: tuple[float, float]) -> Spectrum:
    """The window's spectrum, as if it had been cut `shift` cells further on."""
    return _recentred(window.spectrum, SHIFTS, *shift)


@kernel
def peak(scores: Floats, y: int, x: int) -> tuple[float, float]:
    """(CELLS, CELLS): the shift, to a fraction of a cell, of the summit nearest to index (y, x)."""
    size = len(scores)
    for _ in range(2):
        for dy, dx in ((0, 1), (0, -1), (1, 0), (-1, 0)):
            if scores[(y + dy) % size, (x + dx) % size] > scores[y, x]:
                y, x = (y + dy) % size, (x + dx) % size
    across = _vertex(scores[y, x - 1], scores[y, x], scores[y, (x + 1) % size])
    down = _vertex(scores[y - 1, x], scores[y, x], scores[(y + 1) % size, x])
    return (x + size // 2) % size - size // 2 + across, (y + size // 2) % size - size // 2 + down


@kernel
def _vertex(before: float, at: float, after: float) -> float:
    bend = before - 2 * at + after
    return min(max(0.5 * (before - after) / bend, -0.5), 0.5) if bend < 0 else 0.0


@kernel
def _channels(cells: Floats, picture: Frame, taper: Floats, grey_weight: float, colour_weight: float) -> Floats:
    """Gabor cells (C, n, n) and BGR (n, n, 3) -> (C + 3, n, n): with brightness and two hues, centred and tapered."""
    count, size = len(cells), taper.size
    out, gabor = np.empty((count + 3, size), np.float32), cells.reshape(count, size)
    pixels, fade = picture.reshape(size, 3), taper.reshape(size)
    total = squares = 0.0
    for i in range(size):
        grey = (float(pixels[i, 0]) + float(pixels[i, 1]) + float(pixels[i, 2])) / 3
        out[count, i], total, squares = grey, total + grey, squares + grey * grey
    mean = total / size
    grey_gain = grey_weight / (np.sqrt(max(squares / size - mean * mean, 0.0)) + 5)
    for i in range(size):
        blue, green, red = float(pixels[i, 0]), float(pixels[i, 1]), float(pixels[i, 2])
        gain = colour_weight / (out[count, i] + 0.3 * mean + 5)
        out[count + 1, i], out[count + 2, i] = (red - green) * gain, ((red + green) / 2 - blue) * gain
        out[count, i] *= grey_gain
    for channel in range(count + 3):
        values, level = gabor[channel] if channel < count else out[channel], np.float32(0)
        for i in range(size):
            level += values[i]
        level /= np.float32(size)
        for i in range(size):
            out[channel, i] = (values[i] - level) * fade[i]
    return out.reshape(count + 3, len(taper), len(taper))


@kernel
def _packed_product(spectrum: Spectrum, weights: Spectrum) -> Floats:
    """(C, n, m) twice -> (n, n, 2): their product summed over channels, as the left half of a full spectrum."""
    channels, rows, columns = spectrum.shape
    a, b = spectrum.reshape(channels, -1), weights.reshape(channels, -1)
    total = np.zeros(rows * columns, np.complex64)
    for channel in range(channels):
        for i in range(rows * columns):
            total[i] += a[channel, i] * b[channel, i]
    out = np.zeros((rows, rows, 2), np.float32)
    for y in range(rows):
        for x in range(columns):
            out[y, x, 0], out[y, x, 1] = total[y * columns + x].real, total[y * columns + x].imag
    return out


@kernel
def _recentred(spectrum: Spectrum, shifts: NDArray[np.float64], across: float, down: float) -> Spectrum:
    """(C, n, m): the spectrum of the same window, moved by a shift in cells."""
    channels, rows, columns = spectrum.shape
    turn, out = np.empty(rows * columns, np.complex64), np.empty_like(spectrum)
    for y in range(rows):
        for x in range(columns):
            phase = 2 * np.pi * (shifts[y] * down + shifts[x] * across) / rows
            turn[y * columns + x] = complex(np.cos(phase), np.sin(phase))
    source, target = spectrum.reshape(channels, -1), out.reshape(channels, -1)
    for channel in range(channels):
        for i in range(rows * columns):
            target[channel, i] = source[channel, i] * turn[i]
    return out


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
