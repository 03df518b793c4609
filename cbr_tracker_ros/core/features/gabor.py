"""Magnitudes of a bank of Gabor wavelets, two scales by eight orientations, on a grid of 4-pixel cells."""

import numpy as np

from cbr_tracker_ros.core.frame import Floats, Frame
from cbr_tracker_ros.core.jit import kernel

CELL = 4
TAPS = 3 * CELL
ORIENTATIONS = 8
SCALES = ((4.5, 2.0), (9.0, 2.8))  # wavelength and the envelope's deviation, in pixels
CHANNELS = ORIENTATIONS * len(SCALES)


def _wavelet_factors() -> Floats:
    """(CHANNELS / 2, 4, TAPS): the real and imaginary taps down, then across.

    A wavelet with a round envelope is the product of two such rows, and its mirror image uses the same two.
    """
    offsets = np.arange(TAPS) - (TAPS - 1) / 2
    factors = []
    for wavelength, deviation in SCALES:
        envelope = np.exp(-0.5 * (offsets / deviation) ** 2)
        envelope /= envelope.sum()
        for angle in (np.arange(ORIENTATIONS // 2) + 0.5) * np.pi / ORIENTATIONS:
            down, across = (
                envelope * np.exp(2j * np.pi * part * offsets / wavelength) for part in (np.sin(angle), np.cos(angle))
            )
            faster = across if angle < np.pi / 4 else down
            faster -= envelope * faster.sum()  # so that plain brightness gives no response
            factors.append([down.real, down.imag, across.real, across.imag])
    return np.array(factors, np.float32)


WAVELETS = _wavelet_factors()


def gabor_cells(grey: Frame, flat: float = 0.5, channels: int = CHANNELS) -> Floats:
    """(H, W) grey -> (channels, H // CELL, W // CELL): roots of magnitudes, divided by the local contrast.

    A cell whose magnitudes lie below `flat`, in grey levels, is left faint instead of being amplified.
    The first `ORIENTATIONS` channels are the fine scale.
    """
    cells = gabor_magnitudes(grey, channels)
    _normalise(cells, flat)
    return cells


def gabor_magnitudes(grey: Frame, channels: int = CHANNELS) -> Floats:
    """(H, W) grey -> (channels, H // CELL, W // CELL), with the image's edge repeated outwards."""
    return _magnitudes(grey if grey.flags.carray else grey.copy(), WAVELETS[: channels // 2])


@kernel
def _phases(grey: Frame) -> Floats:
    """(H, W) -> (CELL, CELL, N): for each place in a cell, that pixel of every cell, with a margin of one cell.

    In this layout a strided filter reads long unbroken runs, which the compiler vectorises.
    """
    height, width = grey.shape
    rows, columns = height // CELL + 2, width // CELL + 2
    phases = np.zeros((CELL, CELL, rows * columns + 2), np.float32)
    for y in range(rows * CELL):
        line = grey[min(max(y - CELL, 0), height - 1)]
        for phase in range(CELL):
            run = phases[y % CELL, phase, y // CELL * columns :]
            run[0] = line[0]
            for column in range(columns - 2):
                run[column + 1] = line[column * CELL + phase]
            run[columns - 1] = line[min((columns - 2) * CELL + phase, width - 1)]
    return phases


@kernel
def _magnitudes(grey: Frame, wavelets: Floats) -> Floats:
    """(H, W), (P, 4, TAPS) -> (2 P, H // CELL, W // CELL); channels 2p and 2p + 1 mirror each other."""
    rows, columns = grey.shape[0] // CELL, grey.shape[1] // CELL
    phases, pitch = _phases(grey), columns + 2
    count = rows * pitch
    real, imaginary = np.empty((CELL, count + 2), np.float32), np.empty((CELL, count + 2), np.float32)
    one, other = np.empty(count, np.float32), np.empty(count, np.float32)
    out = np.empty((2 * len(wavelets), rows, columns), np.float32)
    for pair in range(len(wavelets)):
        taps = wavelets[pair]
        for phase in range(CELL):
            for i in range(count + 2):
                re = im = np.float32(0)
                for tap in range(TAPS):
                    value = phases[tap % CELL, phase, np.uint64(i + tap // CELL * pitch)]
                    re += taps[0, tap] * value
                    im += taps[1, tap] * value
                real[phase, i], imaginary[phase, i] = re, im
        for i in range(count):
            rr = ii = ri = ir = np.float32(0)
            for tap in range(TAPS):
                re, im = real[tap % CELL, i + tap // CELL], imaginary[tap % CELL, i + tap // CELL]
                rr += re * taps[2, tap]
                ii += im * taps[3, tap]
                ri += re * taps[3, tap]
                ir += im * taps[2, tap]
            one[i] = np.sqrt((rr - ii) * (rr - ii) + (ri + ir) * (ri + ir))
            other[i] = np.sqrt((rr + ii) * (rr + ii) + (ri - ir) * (ri - ir))
        for y in range(rows):
            for x in range(columns):
                out[2 * pair, y, x] = one[np.uint64(y * pitch + x)]
                out[2 * pair + 1, y, x] = other[np.uint64(y * pitch + x)]
    return out


@kernel
def _normalise(cells: Floats, flat: float) -> None:
    """(C, h, w), in place: the root of each value over the mean of its 3x3 neighbourhood in all channels."""
    channels, rows, columns = cells.shape
    values = cells.reshape(channels, rows * columns)
    total, gain = np.zeros(rows * columns, np.float32), np.empty(rows * columns, np.float32)
    for channel in range(channels):
        for i in range(rows * columns):
            total[i] += values[channel, i]
    for y in range(rows):
        above, here, below = max(y - 1, 0) * columns, y * columns, min(y + 1, rows - 1) * columns
        for x in range(columns):
            left, right = max(x - 1, 0), min(x + 1, columns - 1)
            near = total[above + x] + total[below + x] + total[here + left] + total[here + right]
            far = total[above + left] + total[above + right] + total[below + left] + total[below + right]
            gain[here + x] = 1 / ((4 * total[here + x] + 2 * near + far) / 16 + flat * channels)
    for channel in range(channels):
        for i in range(rows * columns):
            values[channel, i] = np.sqrt(values[channel, i] * gain[i])
