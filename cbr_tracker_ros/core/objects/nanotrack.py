"""NanoTrack v3 (Honglin Chu, Apache-2.0): a Siamese network that finds what a template shows, and draws its box."""

import logging
import math
import struct
from functools import cache
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from cbr_tracker_ros.core.box import Box
from cbr_tracker_ros.core.features.window import as_colour, cut
from cbr_tracker_ros.core.frame import Floats, Frame
from cbr_tracker_ros.core.models import NANOTRACK_BACKBONE, NANOTRACK_HEAD, models_folder, remedy_for, start_session

#: Cells along the side of a search. The network was trained on the wide one; the time goes with the area.
NARROW, MEDIUM, WIDE = 10, 12, 16
_TEMPLATE_CELLS, _STRIDE = 8, 16
_EMBEDDED = (-0.3, 0.0, 0.3)  # of a box's side, from its centre


class Search(NamedTuple):
    """The network's answer for a square `region` of the frame.

    For each of N cells: its `offsets` (N, 2) from the middle, in sides of a template; the chance (N,) that it lies on
    the target; and the target's centre and size (N, 2) as seen from there. `features` is (96, cells, cells).
    """

    region: Box
    offsets: Floats
    scores: Floats
    centres: Floats
    sizes: Floats
    features: Floats

    def embedding(self, box: Box) -> Floats:
        """(96, 3, 3): the features at nine points of a box."""
        cells = np.arange(self.features.shape[1], dtype=np.float32)
        points = np.add(box.centre, np.outer(_EMBEDDED, box[2:])) - self.region[:2]
        places = (points * (_pixels(len(cells)) / self.region.w / _STRIDE)).clip(0, len(cells) - 1).astype(np.float32)
        across, down = np.maximum(1 - np.abs(places.T[..., None] - cells), 0)
        return np.asarray(down @ self.features @ across.T, np.float32)


class NanoTrack:
    """Keeps nothing between calls, so trackers and threads can share one."""

    def __init__(self, backbone: bytes, head: bytes) -> None:
        self._backbone = start_session(_with_free_size(backbone))
        self._heads = {cells: start_session(_resized(head, cells)) for cells in (NARROW, MEDIUM, WIDE)}

    def template(self, frame: Frame, box: Box) -> Floats:
        """(1, 96, 8, 8)."""
        return self._features(frame, box, _TEMPLATE_CELLS)

    def search(self, frame: Frame, around: Box, template: Floats, cells: int) -> Search:
        """Look around a box for a target of about its size."""
        features = self._features(frame, around, cells)
        classes, sides = self._heads[cells].run(None, {"input1": template, "input2": features})
        zoom, offsets = _zoom(around), _offsets(cells - 1)
        before, after = np.hsplit(sides.reshape(4, -1).T, 2)
        scores = 0.5 + 0.5 * np.tanh((classes[0, 1] - classes[0, 0]).ravel() / 2)
        centres = (offsets + (after - before) / 2) * zoom + np.array(around.centre, np.float32)
        sizes = (before + after) * zoom
        offsets = offsets * np.float32(1 / _pixels(_TEMPLATE_CELLS))
        return Search(_region(around, cells), offsets, scores, centres, sizes, features[0])

    def _features(self, frame: Frame, around: Box, cells: int) -> Floats:
        planes = _planes(frame, _region(around, cells), _pixels(cells))
        return np.asarray(self._backbone.run(None, {"input": planes})[0], np.float32)


def create_network() -> NanoTrack | None:
    """The network, if it loads. A process loads it, or says why it cannot, once."""
    return _load(models_folder())


@cache
def _load(_folder: Path) -> NanoTrack | None:
    try:
        return NanoTrack(NANOTRACK_BACKBONE.read(), NANOTRACK_HEAD.read())
    except (OSError, ValueError, ImportError) as error:
        message = "Objects are followed less well, as NanoTrack does not load (%s). To get it, run: %s"
        logging.getLogger(__name__).warning(message, error, remedy_for(error))
        return None


def _planes(frame: Frame, square: Box, side: int) -> Floats:
    """(1, 3, side, side). As in the network's training, what lies beyond the frame is of one mean colour."""
    pixels, zoom = as_colour(cut(frame, square, (side, side), smooth=False)), side / square.w
    planes = np.ascontiguousarray(pixels.transpose(2, 0, 1)[None], np.float32)
    if square.share_inside(Box.of_frame(frame)) < 1:
        x, y, w, h = Box.of_frame(frame).moved(-square.x, -square.y).rescaled(zoom, zoom)
        left, top, right, bottom = (max(round(edge), 0) for edge in (x, y, x + w, y + h))
        mean = np.reshape(cv2.mean(pixels)[:3], (3, 1, 1))
        planes[..., :top, :] = planes[..., bottom:, :] = planes[..., :left] = planes[..., right:] = mean
    return planes


def _region(around: Box, cells: int) -> Box:
    side = _zoom(around) * _pixels(cells)
    return Box.around(*around.centre, side, side)


def _pixels(cells: int) -> int:
    return cells * _STRIDE - 1


def _zoom(box: Box) -> float:
    """The frame's pixels to one of the network's. A template shows the box with a margin of a quarter of w + h."""
    margin = (box.w + box.h) / 2
    return math.sqrt((box.w + margin) * (box.h + margin)) / _pixels(_TEMPLATE_CELLS)


@cache
def _offsets(count: int) -> Floats:
    """(count * count, 2): each cell's x and y from the centre of a search, in the network's pixels."""
    axis = (np.arange(count, dtype=np.float32) - (count - 1) / 2) * _STRIDE
    return np.stack(np.meshgrid(axis, axis), axis=-1).reshape(-1, 2)


# The published files declare one size of search, though their layers take any. The two functions below swap those
# declarations for others of the same length in protobuf. The files' hashes are known, so the swaps are exact.


def _with_free_size(backbone: bytes) -> bytes:
    return backbone.replace(b"\x0a\x03\x08\xff\x01" * 2, b"\x0a\x03\x12\x01h\x0a\x03\x12\x01w")


def _resized(head: bytes, cells: int) -> bytes:
    for old, new in ((WIDE - 1, cells - 1), (WIDE, cells)):
        head = head.replace(bytes([10, 2, 8, old]) * 2, bytes([10, 2, 8, new]) * 2)
        head = head.replace(struct.pack("<2q", old, old), struct.pack("<2q", new, new))
    return head
