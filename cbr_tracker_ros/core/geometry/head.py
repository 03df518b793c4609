"""Which way a head is turned, and whether that is towards the camera, from the detector's five landmarks.

The head's axes are those of REP 155: x out of the face, y to the person's left, z to the top of the head.
"""

import math
from typing import NamedTuple

import cv2
import numpy as np

from cbr_tracker_ros.core.frame import Floats
from cbr_tracker_ros.core.geometry.camera import Camera, Doubles
from cbr_tracker_ros.core.geometry.rotations import rotation_matrix, rotation_vector

EYE_DISTANCE = 0.063
# The eyes, the nose tip and the mouth's corners of an average adult, in metres, each pair from the image's left.
# The proportions are the mean of YuNet's landmarks on the Face Research Lab London Set (DeBruine and Jones, 2017).
MEAN_FACE = np.array(
    [
        [0.0, -EYE_DISTANCE / 2, 0.032],
        [0.0, EYE_DISTANCE / 2, 0.032],
        [0.031, 0.0, -0.004],
        [0.0, -0.027, -0.031],
        [0.0, 0.027, -0.031],
    ]
)
# The dip of the nose between the eyes, where REP 155 has a face's origin; and that point as a mix of the landmarks.
SELLION = np.array([0.012, 0.0, 0.038])
SELLION_WEIGHTS = np.linalg.pinv(np.vstack([MEAN_FACE.T, np.ones(5)])) @ np.append(SELLION, 1.0)
# The rotation of an upright head that looks back along the optical axis.
FACING_CAMERA = np.array([[0.0, 1.0, 0.0], [0.0, 0.0, -1.0], [-1.0, 0.0, 0.0]])
# Attention is a half at this angle from the camera, and its odds fall by e with each further step; in degrees.
# `./run bench pose` fits both.
ATTENTION_ANGLE, ATTENTION_STEP = 24.0, 4.0

# One standard deviation of a landmark: from the mean face in metres, and from the detector in pixels.
_SHAPE_ERROR, _PIXEL_ERROR = 0.004, 1.0
# Landmarks that miss the best fit by more than this, in metres on the face, are not a face's.
_WORST_FIT = 0.02
# A turn away from the camera reads short by this much at a full profile, in radians, and hardly at all up to 45°.
_PROFILE_ERROR = 0.35
_PINHOLE = np.eye(3)


class Orientation(NamedTuple):
    """A rotation (3, 3), and the covariance (3, 3) of small turns about the camera's axes."""

    rotation: Doubles
    covariance: Doubles


class Head(NamedTuple):
    """What is known of a head.

    orientation: in the camera's frame. Unless `valid`, it is the last that was measured.
    sellion:     (2,) its offset from the box's centre, as shares of the box's side.
    away:        the angle between the face's x and its line to the camera, in degrees.
    """

    orientation: Orientation
    sellion: Doubles
    away: float
    valid: bool = True

    @property
    def attention(self) -> float:
        """The chance that the head faces the camera; 0 unless `valid`."""
        return self.valid / (1 + math.exp((self.away - ATTENTION_ANGLE) / ATTENTION_STEP))


def head_orientation(camera: Camera, landmarks: Floats, roll: float = 0.0) -> Orientation | None:
    """Fit the mean face to (5, 2) landmarks by PnP; None when they do not fit a face.

    `roll` says roughly how far the face is turned clockwise in the image, in radians.
    """
    rays = camera.rays(landmarks)
    seen = rays[:, :2] / rays[:, 2:]
    spread = math.sqrt(seen.var(axis=0).sum())
    if not spread * camera.fx > _PIXEL_ERROR:
        return None
    # Five nearly flat points also fit a face that looks away, so the search starts from one that looks at us.
    start = np.append(seen.mean(axis=0), 1.0) * (math.sqrt(MEAN_FACE[:, 1:].var(axis=0).sum()) / spread)
    facing = rotation_vector(rotation_matrix(np.array([0.0, 0.0, roll])) @ FACING_CAMERA)
    _, rotation, shift = cv2.solvePnP(MEAN_FACE, seen, _PINHOLE, np.zeros(4), facing, start, True)
    turn, position = rotation_matrix(np.asarray(rotation, np.float64)), np.asarray(shift, np.float64)
    offsets = MEAN_FACE @ turn.T
    points = offsets + position
    if not (points[:, 2].min() > 0 and turn[:, 0] @ position < 0):
        return None
    distance = float(position[2])
    misfit = math.sqrt(np.square(points[:, :2] / points[:, 2:] - seen).sum() / 4) * distance  # 10 values, 6 unknowns
    if misfit > _WORST_FIT:
        return None
    error = math.hypot(max(misfit, _SHAPE_ERROR) / distance, _PIXEL_ERROR / camera.fx)
    slopes = _projection_slopes(offsets, points)
    _, left, up = position @ turn / math.hypot(*position)
    away = turn @ (0.0, -up, left)  # the axis of the turn away from the camera, times its sine
    short = _PROFILE_ERROR * (away @ away) ** 2 * away
    covariance = error**2 * np.linalg.inv(slopes.T @ slopes)[:3, :3] + np.outer(short, short)
    return Orientation(turn, covariance)


def _projection_slopes(offsets: Doubles, points: Doubles) -> Doubles:
    """(10, 6): how the five projected points move as the head turns about, and moves along, the camera's axes."""
    rows = []
    for (a, b, c), (x, y, z) in zip(offsets.tolist(), points.tolist(), strict=True):
        u, v = x / z, y / z
        rows += [[-u * b, c + u * a, -b, 1, 0, -u], [-c - v * b, v * a, a, 0, 1, -v]]
    return np.asarray(np.array(rows) / np.repeat(points[:, 2:], 2, axis=0), np.float64)
