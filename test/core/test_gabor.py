import cv2
import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view

from cbr_tracker_ros.core.features.gabor import CELL, TAPS, WAVELETS, gabor_cells, gabor_magnitudes


@pytest.mark.parametrize("shape", [(32, 48), (30, 37), (4, 4)])
def test_magnitudes_are_those_of_the_two_dimensional_wavelets(shape):
    grey = np.random.default_rng(0).integers(0, 256, shape, np.uint8)
    windows = sliding_window_view(np.pad(grey, CELL, mode="edge"), (TAPS, TAPS))[::CELL, ::CELL]
    downs, acrosses = WAVELETS[:, 0] + 1j * WAVELETS[:, 1], WAVELETS[:, 2] + 1j * WAVELETS[:, 3]
    wavelets = [
        np.outer(down, side) for down, across in zip(downs, acrosses, strict=True) for side in (across, across.conj())
    ]

    expected = abs(np.einsum("yxij,cij->cyx", windows, wavelets))

    assert gabor_magnitudes(grey) == pytest.approx(expected, abs=1e-3)


def test_plain_brightness_gives_no_response():
    assert gabor_magnitudes(np.full((16, 16), 255, np.uint8)).max() < 1e-3


def test_cells_are_roots_over_the_local_contrast():
    grey = np.random.default_rng(0).integers(0, 256, (32, 48), np.uint8)
    magnitudes = gabor_magnitudes(grey)
    contrast = cv2.GaussianBlur(magnitudes.sum(0), (3, 3), 0, borderType=cv2.BORDER_REPLICATE)

    assert gabor_cells(grey, 2.0) == pytest.approx(np.sqrt(magnitudes / (contrast + 2.0 * len(magnitudes))), abs=1e-4)
