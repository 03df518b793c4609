"""A target's pose and its covariance."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from cbr_tracker_ros.core.box import Box
from cbr_tracker_ros.core.frame import Floats
from cbr_tracker_ros.core.geometry.camera import Camera, Doubles
from cbr_tracker_ros.core.geometry.head import FACING_CAMERA, Orientation, head_orientation
from cbr_tracker_ros.core.result import TargetKind
from cbr_tracker_ros.core.settings import Settings, setting

#: The variance of an angle about which nothing is known.
UNKNOWN_VARIANCE = 1e6


class _Length(NamedTuple):
    """Metres, and one standard deviation as a share of them."""

    metres: float
    error: float


_TYPICAL_SIZE = {TargetKind.FACE: _Length(0.155, 0.08), TargetKind.OBJECT: _Length(0.3, 2.0)}
# One standard deviation of a tracked box's side and of its centre, as shares of the side; and of either in pixels.
_SIDE_ERROR, _CENTRE_ERROR, _PIXEL_ERROR = 0.12, 0.10, 1.0
_HIDDEN_CENTRE_ERROR = 1.0
# A depth camera's standard deviation at one metre, which grows with the square of the distance.
_DEPTH_ERROR = 0.01
_DEPTH_GRID = np.linspace(0.3, 0.7, 9)
_FEWEST_READINGS = 16


@dataclass(frozen=True)
class PoseSettings(Settings):
    target_size: float = setting(
        0.0,
        "The square root of the target's width times its height, in metres; the distance grows with it. "
        f"0 takes a face as {_TYPICAL_SIZE[TargetKind.FACE].metres} m, and an object's size as unknown.",
        (0.0, 100.0),
        live=True,
    )
    rectified: bool = setting(
        False, "The images are rectified, so the calibration's P holds for them, and not K and D.", live=True
    )


@dataclass(frozen=True, eq=False)
class Pose:
    """In the camera's optical frame.

    position:    (3,) in metres: the point of the target that the box's centre shows.
    orientation: (4,) quaternion x, y, z, w. Where none was measured, its variances are `UNKNOWN_VARIANCE`.
    covariance:  (6, 6) of x, y, z and of turns about those axes.
    """

    position: Doubles
    orientation: Doubles
    covariance: Doubles


def estimate_pose(
    camera: Camera,
    box: Box,
    settings: PoseSettings,
    kind: TargetKind,
    landmarks: Floats | None = None,
    depth: Floats | None = None,
    *,
    hidden: bool = False,
) -> Pose:
    """Place `box`. `depth` is in metres and shows the same view as the camera, at any resolution.

    The box of a `hidden` target is a guess, and what the landmarks and the depth show there is the thing that hides it.
    """
    if hidden:
        landmarks = depth = None
    ray, angle = _direction_and_angle(camera, box)
    distance = _distance_by_depth(camera, box, depth, ray, angle) or _distance_by_size(box, ray, angle, settings, kind)
    orientation = (None if landmarks is None else head_orientation(camera, landmarks)) or _unknown_orientation(kind)

    along = np.outer(ray, ray)
    sideways = angle * math.hypot(_HIDDEN_CENTRE_ERROR if hidden else _CENTRE_ERROR, _PIXEL_ERROR / box.side)
    covariance = np.zeros((6, 6))
    covariance[:3, :3] = distance.metres**2 * (
        distance.error**2 * along + sideways**2 * (1 + distance.error**2) * (np.eye(3) - along)
    )
    covariance[3:, 3:] = (orientation.covariance + orientation.covariance.T) / 2
    return Pose(ray * distance.metres + (*camera.origin, 0.0), _quaternion(orientation.rotation), covariance)


def _direction_and_angle(camera: Camera, box: Box) -> tuple[Doubles, float]:
    """The ray through the box's centre, and the side of a square that fills as much of the view from 1 m."""
    x, y = box.centre
    rays = camera.rays([(x, y), (box.x, y), (box.x + box.w, y), (x, box.y), (x, box.y + box.h)])
    ray, edges = rays[0], rays[1:]
    left, right, top, bottom = (edges / np.maximum(edges @ ray, 0.1)[:, None]).tolist()
    angle = math.sqrt(math.dist(left, right) * math.dist(top, bottom))
    return ray, max(angle, _PIXEL_ERROR / camera.fx)


def _distance_by_size(box: Box, ray: Doubles, angle: float, settings: PoseSettings, kind: TargetKind) -> _Length:
    size = _Length(settings.target_size, 0.0) if settings.target_size else _TYPICAL_SIZE[kind]
    slant = 1 - math.sqrt(ray[2])  # Off the axis, a flat target looks this much smaller than a round one.
    return _Length(size.metres / angle, math.hypot(size.error, slant, _SIDE_ERROR, _PIXEL_ERROR / box.side))


def _distance_by_depth(camera: Camera, box: Box, depth: Floats | None, ray: Doubles, angle: float) -> _Length | None:
    """From the median of a grid of readings in the middle of the box; None where there are too few."""
    if depth is None:
        return None
    height, width = depth.shape
    seen = box.rescaled(width / camera.width, height / camera.height)
    rows, columns = seen.y + seen.h * _DEPTH_GRID, seen.x + seen.w * _DEPTH_GRID
    rows, columns = rows[(rows >= 0) & (rows < height)], columns[(columns >= 0) & (columns < width)]
    readings = depth[rows.astype(int)[:, None], columns.astype(int)]
    readings = np.sort(readings[np.isfinite(readings) & (readings > 0)])
    if len(readings) < _FEWEST_READINGS:
        return None
    near, middle, far = (float(readings[int(share * len(readings))]) for share in (0.16, 0.5, 0.84))
    relief = _CENTRE_ERROR * angle  # A rounded target's surface falls away beside its centre.
    return _Length(middle / ray[2], math.hypot(_DEPTH_ERROR * middle, (far - near) / (2 * middle), relief))


def _unknown_orientation(kind: TargetKind) -> Orientation:
    return Orientation(FACING_CAMERA if kind == TargetKind.FACE else np.zeros(3), UNKNOWN_VARIANCE * np.eye(3))


def _quaternion(rotation: Doubles) -> Doubles:
    half = math.hypot(*rotation) / 2
    return np.array([*(rotation * (math.sin(half) / (2 * half) if half else 0.5)), math.cos(half)])
