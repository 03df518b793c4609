"""Conversions of a rotation. SciPy's take several times as long for one."""

import math

import cv2
import numpy as np

from cbr_tracker_ros.core.geometry.camera import Doubles


def rotation_matrix(vector: Doubles) -> Doubles:
    return np.asarray(cv2.Rodrigues(vector)[0], np.float64)


def rotation_vector(matrix: Doubles) -> Doubles:
    return np.asarray(cv2.Rodrigues(matrix)[0], np.float64).ravel()


def quaternion_of(matrix: Doubles) -> Doubles:
    """x, y, z, w."""
    vector = rotation_vector(matrix)
    half = math.hypot(*vector) / 2
    return np.array([*(vector * (math.sin(half) / (2 * half) if half else 0.5)), math.cos(half)])


def matrix_of(x: float, y: float, z: float, w: float) -> Doubles:
    sine = math.hypot(x, y, z)
    return rotation_matrix(np.array([x, y, z]) * (2 * math.atan2(sine, w) / sine if sine else 0.0))
