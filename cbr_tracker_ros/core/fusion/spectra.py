"""What the correlation filter sees: the Fourier transform of Gabor magnitudes and colours around a place.

Only the fine scale is used: the coarse one costs a fifth of a frame's time and measures no better.
"""

from __future__ import annotations

from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from cbr_tracker_ros.core.box import Box
from cbr_tracker_ros.core.features.gabor import CELL, ORIENTATIONS, gabor_cells
from cbr_tracker_ros.core.features.window import as_colour, as_grey, cut, prefetch
from cbr_tracker_ros.core.frame import Floats, Frame
from cbr_tracker_ros.core.fusion.fourier import CELLS, Spectrum, forward
from cbr_tracker_ros.core.fusion.rotated_box import RotatedBox
from cbr_tracker_ros.core.jit import kernel

#: A window's side in units of the target's.
CONTEXT = 4.0
#: The shift, in cells, that each index of a response stands for.
SHIFTS = np.fft.fftfreq(CELLS, 1 / CELLS).astype(np.float64)

_ELONGATION = 0.3  # how far a window takes on the target's shape: 0 is square, 1 alike
_FLAT = 1.5  # grey levels; keeps the noise of plain walls out of the filter
_GREY_WEIGHT, _HUE_WEIGHT = 0.35, 1.0
_TAPER = np.sqrt(np.outer(*2 * [np.hanning(CELLS + 2)[1:-1]])).astype(np.float32) / CELLS


def reach_for(box: Box) -> tuple[float, float]:
    """The width and height of a window, in units of this box's."""
    tallness = (box.h / box.w) ** ((1 - _ELONGATION) / 2)
    return CONTEXT * tallness, CONTEXT / tallness


class Window(NamedTuple):
    """spectrum (channels, CELLS, CELLS / 2 + 1) and picture (CELLS, CELLS, 3) around `place`; `cell` is in pixels."""

    place: RotatedBox
    cell: tuple[float, float]
    spectrum: Spectrum
    picture: Frame

    @classmethod
    def around(cls, frame: Frame, place: RotatedBox, reach: tuple[float, float]) -> Window:
        box = place.stretched(*reach).box
        prefetch(frame, box)
        pixels = cut(frame, box, (CELLS * CELL, CELLS * CELL), place.angle, smooth=False)
        half = cv2.resize(pixels, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)  # halving has a fast path
        picture = as_colour(np.asarray(cv2.resize(half, (CELLS, CELLS), interpolation=cv2.INTER_AREA), np.uint8))
        channels = _channels(
            gabor_cells(as_grey(pixels), _FLAT, ORIENTATIONS), picture, _TAPER, _GREY_WEIGHT, _HUE_WEIGHT
        )
        return cls(place, (box.w / CELLS, box.h / CELLS), forward(channels), picture)

    def place_at(self, across: float, down: float) -> RotatedBox:
        """The place that lies so many cells off the centre."""
        return self.place.moved(across * self.cell[0], down * self.cell[1])

    def centred_on(self, place: RotatedBox) -> Spectrum:
        """The spectrum as if the window had been cut around `place`."""
        across, down = self.place.offset_of(place)
        return _recentred(self.spectrum, SHIFTS, across / self.cell[0], down / self.cell[1])


@kernel
def _channels(cells: Floats, picture: Frame, taper: Floats, grey_weight: float, hue_weight: float) -> Floats:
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
        gain = hue_weight / (out[count, i] + 0.3 * mean + 5)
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
def _recentred(spectrum: Spectrum, shifts: NDArray[np.float64], across: float, down: float) -> Spectrum:
    """(C, n, m): the spectrum of the same window, moved by a shift in cells."""
    channels, rows, columns = spectrum.shape
    turn, out = np.empty(rows * columns, np.complex64), np.empty_like(spectrum)
    along = [np.exp(2j * np.pi * shifts[x] * across / rows) for x in range(columns)]
    for y in range(rows):
        start = np.exp(2j * np.pi * shifts[y] * down / rows)
        for x in range(columns):
            turn[y * columns + x] = start * along[x]
    source, target = spectrum.reshape(channels, -1), out.reshape(channels, -1)
    for channel in range(channels):
        for i in range(rows * columns):
            target[channel, i] = source[channel, i] * turn[i]
    return out
