"""The network's three observed variables for each pixel: the vote Z, the intensity I and the optical flow OF."""

from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from cbr_tracker_ros.core.features.flow import horn_schunck
from cbr_tracker_ros.core.features.window import as_grey
from cbr_tracker_ros.core.frame import Floats, Frame

Levels = NDArray[np.uint8]

#: The number of values of I and of OF.
LEVELS = 6
# Each level spans twice the range of the one below. These are the upper ends of the lowest.
INTENSITY_STEP = 0.08  # of the target's contrast
FLOW_STEP = 0.08  # pixels of the window
_SMOOTHNESS = 0.3  # of the target's contrast
_FLOW_ROUNDS = 6
_MEMORY_RATE = 0.1
_CONTRAST_FLOOR = 4.0  # grey levels; below this, sensor noise would pass for change
_LEVEL_OF = np.array([min(steps.bit_length(), LEVELS - 1) for steps in range(256)], np.uint8)


class Measurements(NamedTuple):
    """(H, W) each. `vote` is 0 or 1, and the others are below `LEVELS`."""

    vote: Levels
    intensity: Levels
    flow: Levels


def levels(values: Floats, step: float) -> Levels:
    """0 for magnitudes that round to no step, then 1, 2-3, 4-7 steps and so on."""
    return np.asarray(cv2.LUT(cv2.convertScaleAbs(values, alpha=1 / step), _LEVEL_OF), np.uint8)


class Gauge:
    """Measures a run of windows of one size, each centred on the target. `inside` (H, W) is 1 in the target's box.

    As the windows move with the target, flow is relative to it, whatever the camera does. Intensity is taken in
    units of the target's contrast and from the pixel's own recent mean, so that it depends on neither skin nor light.
    """

    def __init__(self, window: Frame, inside: Floats) -> None:
        self._inside = (inside > 0.5).astype(np.uint8)
        self._previous = self._normalised(window)
        self._recent = self._previous.copy()

    def measure(self, window: Frame, vote: NDArray[np.bool_]) -> Measurements:
        grey = self._normalised(window)
        flow = horn_schunck(self._previous, grey, _SMOOTHNESS, _FLOW_ROUNDS)
        speed = np.asarray(cv2.magnitude(flow[0], flow[1]), np.float32)
        change = grey - self._recent
        self._previous = grey
        self._recent += _MEMORY_RATE * change
        return Measurements(vote.view(np.uint8), levels(change, INTENSITY_STEP), levels(speed, FLOW_STEP))

    def _normalised(self, window: Frame) -> Floats:
        grey = as_grey(window)
        mean, deviation = cv2.meanStdDev(grey, mask=self._inside)
        return (grey - np.float32(mean.item())) * np.float32(1 / (deviation.item() + _CONTRAST_FLOOR))
