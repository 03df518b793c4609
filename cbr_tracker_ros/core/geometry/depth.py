"""What a depth image says about a box in the colour image."""

from dataclasses import dataclass

import numpy as np

from cbr_tracker_ros.core.box import Box
from cbr_tracker_ros.core.frame import Floats
from cbr_tracker_ros.core.geometry.camera import SAME_FRAME, Camera, Doubles, Transform

# Where a box is read, as shares of its width and height.
_GRID = np.stack(np.meshgrid(*[np.linspace(0.3, 0.7, 9)] * 2), axis=-1).reshape(-1, 2)
# The distances at which a line of sight is tried: from 0.2 m outwards, in even steps of parallax, which are in 1/m.
_STEP = 0.1
_TRIED = 1 / np.arange(5.0, 0.0, -_STEP)


@dataclass(frozen=True, eq=False)
class Depth:
    """`metres` is (H, W), along the depth camera's axis. Where there is no reading it holds 0, NaN or infinity.

    Without a `camera` it shows the colour camera's view, at any resolution. With one, `from_colour` leads from the
    colour camera's optical frame to that camera's.
    """

    metres: Floats
    camera: Camera | None = None
    from_colour: Transform = SAME_FRAME

    def readings(self, colour: Camera, box: Box) -> Doubles:
        """The valid readings on a grid in the middle of the box, along the colour camera's axis, nearest first."""
        pixels = _GRID * (box.w, box.h) + (box.x, box.y)
        if self.camera is None:
            found = self._at(pixels * np.divide(self.metres.shape[::-1], (colour.width, colour.height)))
        else:
            found = self._first_surfaces(self.camera, colour, pixels)
        return np.sort(found[found > 0])

    def _first_surfaces(self, camera: Camera, colour: Camera, pixels: Doubles) -> Doubles:
        """Follow each pixel's line of sight until the depth image shows a surface at that very distance."""
        rotation, translation = self.from_colour
        rays = colour.rays(pixels)
        directions = rays / rays[:, 2:] @ rotation.T
        start = rotation @ (*colour.origin, 0.0) + translation - (*camera.origin, 0.0)
        points = start + directions[:, None] * _TRIED[:, None]
        with np.errstate(all="ignore"):
            shown = self._at(camera.pixels(points.reshape(-1, 3))).reshape(points.shape[:2])
            distances = (shown - start[2]) / directions[:, 2:]
            hits = (shown > 0) & (points[..., 2] > 0) & (np.abs(1 / distances - 1 / _TRIED) < _STEP)
        return np.asarray(distances[np.arange(len(hits)), hits.argmax(axis=1)][hits.any(axis=1)], np.float64)

    def _at(self, pixels: Doubles) -> Doubles:
        """0 outside the image, and where there is no reading."""
        height, width = self.metres.shape
        x, y = pixels.T
        inside = (x >= 0) & (x < width) & (y >= 0) & (y < height)
        shown = np.zeros(len(pixels))
        found = self.metres[y[inside].astype(int), x[inside].astype(int)]
        shown[inside] = np.where(np.isfinite(found), found, 0)
        return shown
