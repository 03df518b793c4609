"""Which boxes lie on the same face. Boxes drawn by a user, a tracker and a detector differ in size and shape."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from cbr_tracker_ros.core.box import Box

_MARGIN = 1.1
_NARROWEST = 0.64  # width over height; a whole face has about 0.77
# Common areas, as shares of the smaller box.
_TOUCHING = 0.1
_ON_THE_FACE = 0.4
_ON_ONE_FACE = 0.6
# A box with over this many times another's area is measured as if the other were larger, and so hardly covers it.
_AREA_RATIO = 3.0


def pair_up(faces: Sequence[Box], boxes: Sequence[Box]) -> dict[int, int]:
    """For each face that a box covers, that box's index. No box is used twice, and the closest pairs go first."""
    shares, pairs = _shares(faces, boxes), dict[int, int]()
    close = np.argwhere(shares > _ON_THE_FACE).tolist()
    for face, box in sorted(close, key=lambda pair: -faces[pair[0]].overlap(boxes[pair[1]])):
        if face not in pairs and box not in pairs.values():
            pairs[face] = box
    return pairs


def collisions(boxes: Sequence[Box]) -> list[tuple[int, int]]:
    """The index pairs, lower first, of boxes that lie on one face."""
    if len(boxes) < 2:
        return []
    return [(a, b) for a, b in np.argwhere(_shares(boxes, boxes) > _ON_ONE_FACE).tolist() if a < b]


def in_the_clear(faces: Sequence[Box], image: Box) -> list[bool]:
    """For each face, whether it is whole: clear of the image's edge and of the other faces, and not a narrow half."""
    alone = (_shares(faces, faces) > _TOUCHING).sum(axis=1) <= 1
    return [
        bool(alone[i]) and face.w >= _NARROWEST * face.h and face.grown(_MARGIN).share_inside(image) > 0.999
        for i, face in enumerate(faces)
    ]


def _shares(these: Sequence[Box], those: Sequence[Box]) -> NDArray[np.float64]:
    """(N, M): the common area, as a share of the smaller box."""
    a, b = np.array(these).reshape(-1, 1, 4), np.array(those).reshape(1, -1, 4)
    sides = np.minimum(a[..., :2] + a[..., 2:], b[..., :2] + b[..., 2:]) - np.maximum(a[..., :2], b[..., :2])
    areas = a[..., 2] * a[..., 3], b[..., 2] * b[..., 3]
    smaller = np.maximum(np.minimum(*areas), np.maximum(*areas) / _AREA_RATIO)
    return np.asarray(np.maximum(sides, 0).prod(axis=-1) / smaller)
