"""Run a detector on a part of a frame, turned and resized."""

import math

import numpy as np

from cbr_tracker_ros.core.box import Box
from cbr_tracker_ros.core.detection.base import Detection, Detector
from cbr_tracker_ros.core.features.window import cut
from cbr_tracker_ros.core.frame import Frame


def faces_in(detector: Detector, frame: Frame, region: Box, angle: float, zoom: float) -> list[Detection]:
    """The faces in `region`, turned clockwise by `angle` radians and seen at `zoom`, in the frame's own pixels."""
    size = max(1, round(region.w * zoom)), max(1, round(region.h * zoom))
    cos, sin = math.cos(angle), math.sin(angle)
    turn = np.array([[cos, sin], [-sin, cos]]) * [[region.w / size[0]], [region.h / size[1]]]
    origin = region.centre - np.array(size) / 2 @ turn
    return [
        Detection(
            face.box.grown(1 / zoom).turned(angle).moved(*(face.box.centre @ turn + origin - face.box.centre)),
            face.score,
            None if face.landmarks is None else (face.landmarks @ turn + origin).astype(np.float32),
        )
        for face in detector.detect(cut(frame, region, size, angle))
    ]
