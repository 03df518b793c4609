"""A calibrated camera: which ray each pixel sees, and where it is."""

from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

Doubles = NDArray[np.float64]

# OpenCV's default of five rounds is pixels off in the corners of a wide lens.
_UNTIL_CONVERGED = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 50, 1e-3)
_NEWTON_ROUNDS = 6
_WIDEST_ANGLE = np.radians(89)


class Transform(NamedTuple):
    """Takes a point of one frame to `rotation @ point + translation` in another."""

    rotation: Doubles
    translation: Doubles


SAME_FRAME = Transform(np.eye(3), np.zeros(3))


@dataclass(frozen=True)
class Camera:
    """The calibration of images of this size, in the pixels of `Box`: the first pixel covers 0..1.

    distortion: OpenCV's coefficients: none, 4, 5, 8, 12 or 14 of them, or a `fisheye`'s 4.
    origin:     the lens's x and y in metres; not zero for the second camera of a rectified stereo pair.
    """

    width: int
    height: int
    fx: float
    fy: float
    cx: float
    cy: float
    distortion: tuple[float, ...] = ()
    fisheye: bool = False
    origin: tuple[float, float] = (0.0, 0.0)

    def rays(self, pixels: ArrayLike) -> Doubles:
        """(N, 3) unit vectors towards what the (N, 2) `pixels` show. Their z is always positive."""
        points = (np.asarray(pixels, np.float64) - (self.cx, self.cy)) / (self.fx, self.fy)
        if self.fisheye:
            points = self._without_fisheye(points)
        elif any(self.distortion):
            points = self._without_distortion(points)
        rays = np.ones((len(points), 3))
        rays[:, :2] = points
        rays /= np.sqrt((rays * rays).sum(axis=1, keepdims=True))
        return rays

    def pixels(self, points: Doubles) -> Doubles:
        """(N, 2) pixels that show (N, 3) `points` in front of the lens."""
        if self.fisheye or any(self.distortion):
            project = cv2.fisheye.projectPoints if self.fisheye else cv2.projectPoints
            seen = project(points[None], np.zeros(3), np.zeros(3), np.eye(3), np.array(self.distortion))[0]
        else:
            seen = points[:, :2] / points[:, 2:]
        return np.asarray(seen.reshape(-1, 2) * (self.fx, self.fy) + (self.cx, self.cy), np.float64)

    def _without_distortion(self, points: Doubles) -> Doubles:
        scale = np.diag([self.fx, self.fy, 1.0])  # The criterion is in pixels.
        pixels = (points * (self.fx, self.fy))[:, None]
        same = np.eye(3)
        found = cv2.undistortPointsIter(pixels, scale, np.array(self.distortion), same, same, _UNTIL_CONVERGED)
        return np.asarray(found[:, 0], np.float64)

    def _without_fisheye(self, points: Doubles) -> Doubles:
        """Invert radius = angle (1 + k1 angle^2 + ... + k4 angle^8). OpenCV's own gives nonsense past 90 degrees."""
        k1, k2, k3, k4 = self.distortion
        radius = np.maximum(np.hypot(*points.T), 1e-12)
        angle = np.minimum(radius, _WIDEST_ANGLE)
        for _ in range(_NEWTON_ROUNDS):
            s = angle * angle
            error = angle * (1 + s * (k1 + s * (k2 + s * (k3 + s * k4)))) - radius
            slope = 1 + s * (3 * k1 + s * (5 * k2 + s * (7 * k3 + s * 9 * k4)))
            angle = np.clip(angle - error / np.maximum(slope, 0.1), 0, _WIDEST_ANGLE)
        return np.asarray(points * (np.tan(angle) / radius)[:, None], np.float64)
