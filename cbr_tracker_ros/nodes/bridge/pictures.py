"""Pictures of faces, cut out of the very image in which they were found."""

import math
from collections import deque
from collections.abc import Callable

import cv2
import numpy as np
from sensor_msgs.msg import Image

from cbr_tracker_ros.core.box import Box
from cbr_tracker_ros.core.frame import Frame
from cbr_tracker_ros.msg import TrackedTargetArray

_SIDE = 128
# How many frames apart an image and its targets may arrive.
_MOST_WAITING = 4


class Pairing:
    """Calls `paired` with one camera's targets and their image, whichever comes first."""

    def __init__(self, paired: Callable[[TrackedTargetArray, Image], None]) -> None:
        self._paired = paired
        self._images: deque[Image] = deque(maxlen=_MOST_WAITING)
        self._targets: deque[TrackedTargetArray] = deque(maxlen=_MOST_WAITING)

    def add_image(self, image: Image, _missed: int = 0) -> None:
        self._images.append(image)
        self._pair()

    def add_targets(self, targets: TrackedTargetArray) -> None:
        self._targets.append(targets)
        self._pair()

    def _pair(self) -> None:
        for targets in reversed(self._targets):
            for image in reversed(self._images):
                if image.header == targets.header:
                    self._images.remove(image)
                    self._targets.remove(targets)
                    return self._paired(targets, image)


def crop(frame: Frame, box: Box, angle: float = 0.0) -> Frame:
    """The box, turned clockwise by `angle` radians, in colour: scaled, centred and padded with zeros (REP 155)."""
    width, height = max(round(box.w), 1), max(round(box.h), 1)
    x, y = box.centre
    to_box = np.asarray(cv2.getRotationMatrix2D((x - 0.5, y - 0.5), math.degrees(angle), 1.0), np.float64)
    to_box[:, 2] += (width / 2 - x, height / 2 - y)
    face = cv2.warpAffine(frame, to_box, (width, height))

    scale = _SIDE / max(width, height)
    width, height = max(round(width * scale), 1), max(round(height * scale), 1)
    face = cv2.resize(face, (width, height), interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR)
    picture, left, top = np.zeros((_SIDE, _SIDE, 3), np.uint8), (_SIDE - width) // 2, (_SIDE - height) // 2
    picture[top : top + height, left : left + width] = np.atleast_3d(face)
    return picture
