"""Cut a window of fixed size out of a frame, at a cost that does not depend on the frame or the target."""

import math

import cv2
import numpy as np

from cbr_tracker_ros.core.box import Box
from cbr_tracker_ros.core.frame import Frame

# Bilinear samples that lie further apart than this skip pixels, so four are averaged instead.
_ALIASING_STEP = 2.0


def cut(frame: Frame, box: Box, size: tuple[int, int], angle: float = 0.0, *, smooth: bool = True) -> Frame:
    """Resample `box`, turned clockwise by `angle` radians, to `size` (width, height).

    The channels stay as they are, and the frame's edge is repeated outwards. Without `smooth`, a large
    box is only sampled, which is four times as quick and good enough to locate things.
    """
    fine = 2 if smooth and box.w * box.h > _ALIASING_STEP**2 * size[0] * size[1] else 1
    width, height = size[0] * fine, size[1] * fine
    cos, sin = math.cos(angle), math.sin(angle)
    sx, sy = box.w / width, box.h / height
    xx, xy, yx, yy = cos * sx, -sin * sy, sin * sx, cos * sy
    (cx, cy), u, v = box.centre, (width - 1) / 2, (height - 1) / 2
    to_frame = np.array([[xx, xy, cx - 0.5 - xx * u - xy * v], [yx, yy, cy - 0.5 - yx * u - yy * v]])
    window = cv2.warpAffine(
        frame, to_frame, (width, height), flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP, borderMode=cv2.BORDER_REPLICATE
    )
    return np.asarray(window if fine == 1 else cv2.resize(window, size, interpolation=cv2.INTER_AREA), np.uint8)


def as_grey(image: Frame) -> Frame:
    """(H, W) from BGR or grey."""
    return image if image.ndim == 2 else np.asarray(cv2.cvtColor(image, cv2.COLOR_BGR2GRAY), np.uint8)


def as_colour(image: Frame) -> Frame:
    """(H, W, 3) from BGR or grey."""
    return image if image.ndim == 3 else np.asarray(cv2.cvtColor(image, cv2.COLOR_GRAY2BGR), np.uint8)
