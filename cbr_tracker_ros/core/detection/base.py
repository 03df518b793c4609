"""The protocol that face detectors share."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from cbr_tracker_ros.core.box import Box
from cbr_tracker_ros.core.frame import Floats, Frame


@dataclass(frozen=True, eq=False)
class Detection:
    """A face. `landmarks` is (5, 2): the eyes, the nose tip and the mouth corners, each pair from the image's left."""

    box: Box
    score: float
    landmarks: Floats | None = None

    @property
    def roll(self) -> float:
        """The clockwise angle of the line from the eyes to the mouth, in radians."""
        if self.landmarks is None:
            return 0.0
        eye, other_eye, _, corner, other_corner = self.landmarks.tolist()
        across, down = (corner[axis] + other_corner[axis] - eye[axis] - other_eye[axis] for axis in (0, 1))
        return math.atan2(-across, down)

    def moved(self, dx: float, dy: float) -> Detection:
        landmarks = None if self.landmarks is None else self.landmarks + np.array([dx, dy], np.float32)
        return Detection(self.box.moved(dx, dy), self.score, landmarks)


class Detector(Protocol):
    """Finds faces. One instance serves one thread.

    smallest_face: the height in pixels from which faces are found reliably.
    precise:       its boxes are tight and cheap enough to refine a track.
    """

    name: str
    smallest_face: int
    precise: bool

    def detect(self, frame: Frame) -> list[Detection]:
        """Faces in a BGR or grey image of any size, at the image's own resolution, best first."""
