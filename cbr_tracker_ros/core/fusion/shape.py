"""Changes of a target's size, angle and proportions, each found by a one-dimensional correlation filter."""

import math
from collections.abc import Callable
from typing import NamedTuple

import cv2
import numpy as np

from cbr_tracker_ros.core.features.gabor import CHANNELS, gabor_cells
from cbr_tracker_ros.core.features.window import as_grey, cut
from cbr_tracker_ros.core.frame import Frame
from cbr_tracker_ros.core.fusion.place import Place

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

    apply: Callable[[Place, float], Place]
    step: float


SIZE = Change(lambda place, amount: place.stretched(math.exp(amount), math.exp(amount)), 0.05)
ANGLE = Change(lambda place, amount: Place(place.box, place.angle + amount), 0.12)
PROPORTIONS = Change(lambda place, amount: place.stretched(math.exp(amount), math.exp(-amount)), 0.06)


class ShapeFilter:
    """Compares the target with itself under a series of changes of one kind."""

    def __init__(self, change: Change, frame: Frame, place: Place) -> None:
        self._change = change
        self._maps = cv2.convertMaps(_sample_positions(change, place), None, cv2.CV_16SC2)
        self._model = self._spectrum(frame, place)
        self._energy = np.einsum("kf,kf->k", self._model, self._model.conj()).real

    def refine(self, frame: Frame, place: Place, gain: float, rate: float) -> Place:
        """Make the share `gain` of the change that fits best, and learn the result at `rate`."""
        spectrum = self._spectrum(frame, place)
        agreement = (spectrum[:, None] @ self._model.conj()[:, :, None]).ravel()
        scores = (_BACKWARD @ (agreement / (self._energy + _RIDGE * self._energy.sum() / len(spectrum) + 1e-6))).real
        steps = gain * float(_FINE_STEPS[scores.argmax()]) if scores.any() else 0.0
        if rate:
            parts = spectrum.view(np.float32)
            self._energy += rate * (np.einsum("kf,kf->k", parts, parts) - self._energy)
            spectrum *= (rate * np.exp(2j * np.pi * steps / _SAMPLES * _FREQUENCIES)).astype(np.complex64)[:, None]
            self._model *= np.float32(1 - rate)
            self._model += spectrum
        return self._change.apply(place, steps * self._change.step)

    def _spectrum(self, frame: Frame, place: Place) -> "np.typing.NDArray[np.complex64]":
        """(frequencies, features), transformed along the samples."""
        source = as_grey(cut(frame, place.box.grown(_SOURCE_CONTEXT), (_SOURCE_SIDE, _SOURCE_SIDE), place.angle, smooth=False))
        samples = cv2.remap(source, *self._maps, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
        cells = gabor_cells(np.asarray(samples, np.uint8)).reshape(CHANNELS, _SAMPLES, -1)
        return _FORWARD @ cells.transpose(1, 0, 2).reshape(_SAMPLES, -1)


def _sample_positions(change: Change, place: Place) -> "np.typing.NDArray[np.float32]":
    """(_SAMPLES * _SAMPLE_SIDE, _SAMPLE_SIDE, 2): where in the source each pixel of each sample lies."""
    side = (np.arange(_SAMPLE_SIDE) + 0.5) / _SAMPLE_SIDE - 0.5
    grid = np.stack(np.meshgrid(side, side), axis=-1)
    samples = []
    for step in _STEPS:
        box, angle = change.apply(Place(place.box), step * change.step)
        turn = np.array([[math.cos(angle), math.sin(angle)], [-math.sin(angle), math.cos(angle)]])
        samples.append(grid * (box.w, box.h) @ turn / (place.box.w, place.box.h))
    return np.asarray((np.vstack(samples) / _SOURCE_CONTEXT + 0.5) * _SOURCE_SIDE - 0.5, np.float32)
