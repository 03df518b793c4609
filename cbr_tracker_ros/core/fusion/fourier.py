"""The Fourier transform of small square windows, as two matrix products.

At this size they are as quick as `scipy.fft`, whose import costs 0.2 s and 15 MB.
"""

import numpy as np
from numpy.typing import NDArray

from cbr_tracker_ros.core.frame import Floats

Spectrum = NDArray[np.complex64]

#: Cells along a window's side.
CELLS = 32

_DOWN = np.fft.fft(np.eye(CELLS)).astype(np.complex64)
_UP = np.fft.ifft(np.eye(CELLS)).astype(np.complex64)
# Across, the cells are real, and each frequency's real and imaginary part lie side by side.
_ACROSS = np.ascontiguousarray(_DOWN[:, : CELLS // 2 + 1]).view(np.float32)
_BACK = np.fft.irfft(np.eye(CELLS + 2).view(np.complex128)).astype(np.float32)


def forward(cells: Floats) -> Spectrum:
    """(..., CELLS, CELLS) -> (..., CELLS, CELLS / 2 + 1), as `rfft2`."""
    return _DOWN @ (cells.reshape(-1, CELLS) @ _ACROSS).view(np.complex64).reshape(*cells.shape[:-1], -1)


def inverse(spectrum: Spectrum) -> Floats:
    """As `irfft2`."""
    return ((_UP @ spectrum).view(np.float32).reshape(-1, CELLS + 2) @ _BACK).reshape(*spectrum.shape[:-1], -1)
