"""One change of a target's shape, found by a one-dimensional correlation filter over changed copies of it."""

import math
from collections.abc import Callable
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from cbr_tracker_ros.core.features.gabor import ORIENTATIONS, gabor_cells
from cbr_tracker_ros.core.features.window import cut
from cbr_tracker_ros.core.frame import Floats, Frame
from cbr_tracker_ros.core.fusion.rotated_box import RotatedBox
from cbr_tracker_ros.core.jit import kernel

_SAMPLES = 7
_SAMPLE_SIDE = 32
_SOURCE_CONTEXT = 1.5
_SOURCE_SIDE = 64
_RIDGE = 0.01

_STEPS = np.arange(_SAMPLES) - _SAMPLES // 2
_FREQUENCIES = np.arange(_SAMPLES // 2 + 1)
_FINE_STEPS = np.linspace(-_SAMPLES / 2, _SAMPLES / 2, 40 * _SAMPLES + 1)
_FOURIER = np.exp(-2j * np.pi * np.outer(_FREQUENCIES, _STEPS) / _SAMPLES)
# Removes the mean over the samples, tapers them and transforms them.
_FORWARD = (_FOURIER * np.hanning(_SAMPLES + 2)[1:-1] @ (np.eye(_SAMPLES) - 1 / _SAMPLES)).astype(np.complex64)
# Multiplies by the wanted response, a bump one step wide, and transforms back on a fine grid.
_BACKWARD = (
    np.exp(2j * np.pi * np.outer(_FINE_STEPS, _FREQUENCIES) / _SAMPLES)
    * np.where(_FREQUENCIES, 2, 1)
    * (_FOURIER @ np.exp(-0.5 * _STEPS**2))
)


class Change(NamedTuple):
    """One way in which a place can change: `apply(place, amount)`, and the amount between two samples."""

    apply: Callable[[RotatedBox, float], RotatedBox]
    step: float


SIZE = Change(lambda place, amount: place.stretched(math.exp(amount), math.exp(amount)), 0.05)
ANGLE = Change(lambda place, amount: RotatedBox(place.box, place.angle + amount), 0.12)
PROPORTIONS = Change(lambda place, amount: place.stretched(math.exp(amount), math.exp(-amount)), 0.06)


class ShapeFilter:
    """Compares the target with itself under a series of changes of one kind."""

    def __init__(self, change: Change, frame: Frame, place: RotatedBox) -> None:
        self._change = change
        positions = _sample_positions(change, place)
        self._pixels, self._fractions = cv2.convertMaps(positions[..., 0], positions[..., 1], cv2.CV_16SC2)
        first = self._spectrum(frame, place)
        self._model, self._energy = np.zeros_like(first), np.zeros(len(_FREQUENCIES))
        _blend(self._model, self._energy, first, 0.0, 1.0)

    def refine(self, frame: Frame, place: RotatedBox, gain: float, rate: float) -> RotatedBox:
        """Make the share `gain` of the change that fits best, and learn the result at `rate`."""
        spectrum = self._spectrum(frame, place)
        scores = (_BACKWARD @ _agreement(self._model, self._energy, spectrum)).real
        best = scores.argmax()
        steps = gain * _FINE_STEPS.item(best) if scores[best] > 0 else 0.0
        _blend(self._model, self._energy, spectrum, steps, rate)
        return self._change.apply(place, steps * self._change.step)

    def _spectrum(self, frame: Frame, place: RotatedBox) -> Floats:
        """(K, 2, F): the Gabor cells of the changed copies, transformed along the copies."""
        box, size = place.box.grown(_SOURCE_CONTEXT), (_SOURCE_SIDE, _SOURCE_SIDE)
        source = cut(frame, box, size, place.angle, smooth=False, grey=True)
        samples = cv2.remap(source, self._pixels, self._fractions, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
        return _transform(
            gabor_cells(np.asarray(samples, np.uint8), channels=ORIENTATIONS).reshape(ORIENTATIONS, _SAMPLES, -1),
            _FORWARD,
        )


def _sample_positions(change: Change, place: RotatedBox) -> Floats:
    """(_SAMPLES * _SAMPLE_SIDE, _SAMPLE_SIDE, 2): where in the source each pixel of each sample lies."""
    side = (np.arange(_SAMPLE_SIDE) + 0.5) / _SAMPLE_SIDE - 0.5
    grid = np.stack(np.meshgrid(side, side), axis=-1)
    samples = []
    for step in _STEPS:
        box, angle = change.apply(RotatedBox(place.box), step * change.step)
        turn = np.array([[math.cos(angle), math.sin(angle)], [-math.sin(angle), math.cos(angle)]])
        samples.append(grid * (box.w, box.h) @ turn / (place.box.w, place.box.h))
    return np.asarray((np.vstack(samples) / _SOURCE_CONTEXT + 0.5) * _SOURCE_SIDE - 0.5, np.float32)


@kernel
def _transform(cells: Floats, forward: NDArray[np.complex64]) -> Floats:
    """(C, _SAMPLES, n), (K, _SAMPLES) -> (K, 2, C * n): the real and imaginary part along the samples."""
    channels, _, count = cells.shape
    out = np.empty((len(forward), 2, channels, count), np.float32)
    for k in range(len(forward)):
        for channel in range(channels):
            for i in range(count):
                real = imaginary = np.float32(0)
                for sample in range(_SAMPLES):
                    real += forward[k, sample].real * cells[channel, sample, i]
                    imaginary += forward[k, sample].imag * cells[channel, sample, i]
                out[k, 0, channel, i], out[k, 1, channel, i] = real, imaginary
    return out.reshape(len(forward), 2, channels * count)


@kernel
def _agreement(model: Floats, energy: NDArray[np.float64], spectrum: Floats) -> NDArray[np.complex128]:
    """(K, 2, F), (K,), (K, 2, F) -> (K,): the spectrum times the model's conjugate, over the model's energy."""
    out = np.empty(len(model), np.complex128)
    for k in range(len(model)):
        real = imaginary = np.float32(0)
        for i in range(model.shape[2]):
            real += spectrum[k, 0, i] * model[k, 0, i] + spectrum[k, 1, i] * model[k, 1, i]
            imaginary += spectrum[k, 1, i] * model[k, 0, i] - spectrum[k, 0, i] * model[k, 1, i]
        out[k] = complex(real, imaginary) * (1 / (energy[k] + _RIDGE * energy[1] + 1e-6))
    return out


@kernel
def _blend(model: Floats, energy: NDArray[np.float64], spectrum: Floats, steps: float, rate: float) -> None:
    """(K, 2, F), (K,), in place: move them by `rate` towards the spectrum, shifted by so many samples."""
    share = np.float32(rate)
    for k in range(len(model)):
        phase, total = 2 * np.pi * k * steps / _SAMPLES, np.float32(0)
        cos, sin = np.float32(np.cos(phase)), np.float32(np.sin(phase))
        for i in range(model.shape[2]):
            real, imaginary = spectrum[k, 0, i], spectrum[k, 1, i]
            model[k, 0, i] += share * (cos * real - sin * imaginary - model[k, 0, i])
            model[k, 1, i] += share * (sin * real + cos * imaginary - model[k, 1, i])
            total += real * real + imaginary * imaginary
        energy[k] += rate * (total - energy[k])
