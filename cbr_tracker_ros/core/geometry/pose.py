"""A target's pose and its covariance."""

import math
from dataclasses import dataclass
from enum import Enum, auto
from typing import NamedTuple

import numpy as np

from cbr_tracker_ros.core.box import Box
from cbr_tracker_ros.core.geometry.camera import SAME_FRAME, Camera, Doubles, Transform
from cbr_tracker_ros.core.geometry.depth import Depth
from cbr_tracker_ros.core.geometry.head import FACING_CAMERA, Head
from cbr_tracker_ros.core.geometry.rotations import quaternion_of
from cbr_tracker_ros.core.result import TargetKind
from cbr_tracker_ros.core.settings import Settings, setting

#: The variance of an angle about which nothing is known.
UNKNOWN_VARIANCE = 1e6


class _Length(NamedTuple):
    """Metres, and one standard deviation as a share of them."""

    metres: float
    error: float


_TYPICAL_SIZE = {TargetKind.FACE: _Length(0.155, 0.08), TargetKind.OBJECT: _Length(0.3, 2.0)}
# Of a target whose head has never been measured: its origin as in `Head.sellion`, and its rotation.
_USUAL_ORIGIN = {TargetKind.FACE: np.array([0.0, -0.15]), TargetKind.OBJECT: np.zeros(2)}
_USUAL_ROTATION = {TargetKind.FACE: FACING_CAMERA, TargetKind.OBJECT: np.eye(3)}
# One standard deviation of a tracked box's side and of its centre, as shares of the side; and of either in pixels.
_SIDE_ERROR, _CENTRE_ERROR, _PIXEL_ERROR = 0.12, 0.10, 1.0
_HIDDEN_CENTRE_ERROR = 1.0
# A depth camera's standard deviation at one metre, which grows with the square of the distance.
_DEPTH_ERROR = 0.01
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
    depth_aligned: bool = setting(
        False, "The depth image shows the colour image's view, whatever its frame_id and shape.", live=True
    )
    fixed_frame: str = setting(
        "", "The TF frame for poses and velocities, such as odom, for a camera that moves. Empty: the image's frame."
    )


class Ranging(Enum):
    """What a distance rests on."""

    DEPTH = auto()
    SIZE = auto()
    GUESS = auto()


@dataclass(frozen=True, eq=False)
class Pose:
    """In the camera's optical frame, unless another was asked for.

    position:    (3,) in metres: a face's sellion, or the point of an object that the box's centre shows.
    orientation: (4,) quaternion x, y, z, w. Where none was measured lately, its variances are `UNKNOWN_VARIANCE`.
    covariance:  (6, 6) of x, y, z and of turns about those axes.
    """

    position: Doubles
    orientation: Doubles
    covariance: Doubles
    ranging: Ranging


def estimate_pose(
    camera: Camera,
    box: Box,
    settings: PoseSettings,
    kind: TargetKind,
    head: Head | None = None,
    depth: Depth | None = None,
    *,
    hidden: bool = False,
    frame: Transform = SAME_FRAME,
) -> Pose:
    """Place `box`. `frame` leads from the camera's optical frame to the one that the pose is wanted in.

    The box of a `hidden` target is a guess, and what the depth shows there is the thing that hides it.
    """
    offset = head.sellion if head else _USUAL_ORIGIN[kind]
    ray, angle = _direction_and_angle(camera, box, offset)
    measured = None if depth is None or hidden else _distance_by_depth(depth.readings(camera, box), ray, angle)
    distance = measured or _distance_by_size(box, ray, angle, settings, kind)
    sized = settings.target_size or kind == TargetKind.FACE
    ranging = Ranging.DEPTH if measured else Ranging.SIZE if sized else Ranging.GUESS

    turn = frame.rotation
    along = np.outer(turn @ ray, turn @ ray)
    sideways = angle * math.hypot(_HIDDEN_CENTRE_ERROR if hidden else _CENTRE_ERROR, _PIXEL_ERROR / box.side)
    covariance = np.zeros((6, 6))
    covariance[:3, :3] = distance.metres**2 * (
        distance.error**2 * along + sideways**2 * (1 + distance.error**2) * (np.eye(3) - along)
    )
    if head and head.valid:
        turns = turn @ head.orientation.covariance @ turn.T
        covariance[3:, 3:] = (turns + turns.T) / 2
    else:
        covariance[3:, 3:] = UNKNOWN_VARIANCE * np.eye(3)
    position = turn @ (ray * distance.metres + (*camera.origin, 0.0)) + frame.translation
    rotation = head.orientation.rotation if head else _USUAL_ROTATION[kind]
    return Pose(position, quaternion_of(turn @ rotation), covariance, ranging)


def _direction_and_angle(camera: Camera, box: Box, offset: Doubles) -> tuple[Doubles, float]:
    """The ray through the target's origin, and the side of a square that fills as much of the view from 1 m."""
    x, y = box.centre
    origin = (x + offset[0] * box.side, y + offset[1] * box.side)
    rays = camera.rays([origin, (x, y), (box.x, y), (box.x + box.w, y), (x, box.y), (x, box.y + box.h)])
    ray, middle, edges = rays[0], rays[1], rays[2:]
    left, right, top, bottom = (edges / np.maximum(edges @ middle, 0.1)[:, None]).tolist()
    angle = math.sqrt(math.dist(left, right) * math.dist(top, bottom))
    return ray, max(angle, _PIXEL_ERROR / camera.fx)


def _distance_by_size(box: Box, ray: Doubles, angle: float, settings: PoseSettings, kind: TargetKind) -> _Length:
    size = _Length(settings.target_size, 0.0) if settings.target_size else _TYPICAL_SIZE[kind]
    slant = 1 - math.sqrt(ray[2])  # Off the axis, a flat target looks this much smaller than a round one.
    return _Length(size.metres / angle, math.hypot(size.error, slant, _SIDE_ERROR, _PIXEL_ERROR / box.side))


def _distance_by_depth(readings: Doubles, ray: Doubles, angle: float) -> _Length | None:
    """From the median of the sorted readings; None where there are too few."""
    if len(readings) < _FEWEST_READINGS:
        return None
    near, middle, far = (float(readings[int(share * len(readings))]) for share in (0.16, 0.5, 0.84))
    relief = _CENTRE_ERROR * angle  # A rounded target's surface falls away beside its centre.
    return _Length(middle / ray[2], math.hypot(_DEPTH_ERROR * middle, (far - near) / (2 * middle), relief))
