"""YuNet (Wu, Peng and Yu, 2023) on ONNX Runtime, which runs it three times as fast as OpenCV, and beside OpenCV 4.6."""

from functools import lru_cache

import cv2
import numpy as np

from cbr_tracker_ros.core.box import Box
from cbr_tracker_ros.core.detection.base import Detection
from cbr_tracker_ros.core.features.window import as_colour
from cbr_tracker_ros.core.frame import Floats, Frame
from cbr_tracker_ros.core.models import start_session

MIN_SCORE = 0.5
_SAME_FACE_OVERLAP = 0.3
_STRIDES = (8, 16, 32)

# The published file declares a 640x640 input, though its layers take any multiple of 32. These are that height and
# width in protobuf, and two named dimensions of the same length. The file's hash is known, so the swap is exact.
_FIXED_SIZE = b"\x0a\x03\x08\x80\x05" * 2
_FREE_SIZE = b"\x0a\x03\x12\x01h\x0a\x03\x12\x01w"


class YuNet:
    """Keeps nothing between calls, so trackers and threads can share one."""

    name = "yunet"
    smallest_face = 16
    precise = True

    def __init__(self, weights: bytes) -> None:
        self._session = start_session(weights.replace(_FIXED_SIZE, _FREE_SIZE))

    def detect(self, frame: Frame) -> list[Detection]:
        planes = _padded_planes(frame)
        outputs = self._session.run(None, {"input": planes})
        face, anything, shapes, points = (np.concatenate(outputs[i : i + 3], axis=1)[0] for i in (0, 3, 6, 9))
        scores = np.sqrt(face * anything)[:, 0]
        found = np.flatnonzero(scores >= MIN_SCORE)
        if not len(found):
            return []
        cells = _cells(*planes.shape[2:])[found]
        corners, strides, shapes, scores = cells[:, :2], cells[:, 2:], shapes[found], scores[found].tolist()
        sizes = np.exp(shapes[:, 2:]) * strides
        boxes = np.concatenate([corners + shapes[:, :2] * strides - sizes / 2, sizes], axis=1).tolist()
        return [
            Detection(Box(*boxes[i]), scores[i], corners[i] + points[found[i]].reshape(5, 2) * strides[i])
            for i in cv2.dnn.NMSBoxes(boxes, scores, 0.0, _SAME_FACE_OVERLAP)
        ]


def _padded_planes(frame: Frame) -> Floats:
    """(1, 3, H, W), with black added at the right and the bottom up to a multiple of the largest stride."""
    height, width = frame.shape[:2]
    planes = np.zeros((1, 3, height + -height % _STRIDES[-1], width + -width % _STRIDES[-1]), np.float32)
    planes[0, :, :height, :width] = as_colour(frame).transpose(2, 0, 1)
    return planes


@lru_cache(maxsize=16)
def _cells(height: int, width: int) -> Floats:
    """(N, 3): the x, y and stride of the grid cell behind each row of the network's outputs."""
    grids = [np.meshgrid(np.arange(0, width, stride), np.arange(0, height, stride), stride) for stride in _STRIDES]
    return np.asarray(np.concatenate([np.stack(grid, axis=-1).reshape(-1, 3) for grid in grids]), np.float32)
