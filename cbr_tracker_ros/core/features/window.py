"""Cut a window of fixed size out of a frame, at a cost that does not depend on the frame or the target."""

import math

import cv2
import numpy as np
from numpy.typing import NDArray

from cbr_tracker_ros.core.box import Box
from cbr_tracker_ros.core.frame import Frame
from cbr_tracker_ros.core.jit import kernel

# Bilinear samples that lie further apart than this skip pixels, so four are averaged instead.
_ALIASING_STEP = 2.5
_WORD, _CACHE_LINE = 8, 64  # bytes
_PREFETCHED_PIXELS = 700**2


def cut(
    frame: Frame, box: Box, size: tuple[int, int], angle: float = 0.0, *, smooth: bool = True, grey: bool = False
) -> Frame:
    """Resample `box`, turned clockwise by `angle` radians, to `size` (width, height).

    The channels stay as they are unless `grey`, and the frame's edge is repeated outwards. Without `smooth`, a large
    box is only sampled, which is four times as quick and good enough to locate things.
    """
    fine = 2 if smooth and box.w * box.h > _ALIASING_STEP**2 * size[0] * size[1] else 1
    width, height = size[0] * fine, size[1] * fine
    cos, sin = math.cos(angle), math.sin(angle)
    sx, sy = box.w / width, box.h / height
    xx, xy, yx, yy = cos * sx, -sin * sy, sin * sx, cos * sy
    (cx, cy), u, v = box.centre, (width - 1) / 2, (height - 1) / 2
    to_frame = np.array([xx, xy, cx - 0.5 - xx * u - xy * v, yx, yy, cy - 0.5 - yx * u - yy * v], np.float32)
    depth = 1 if frame.ndim == 2 else frame.shape[2]
    packed = _bilinear(_words(frame), frame.shape[1], frame.shape[0], depth, to_frame, width, height)
    if frame.ndim == 2:
        window = packed.astype(np.uint8)
    else:
        conversion = cv2.COLOR_BGRA2GRAY if grey else cv2.COLOR_BGRA2BGR
        window = np.asarray(cv2.cvtColor(packed[..., None].view(np.uint8), conversion), np.uint8)
    return window if fine == 1 else np.asarray(cv2.resize(window, size, interpolation=cv2.INTER_AREA), np.uint8)


def prefetch(frame: Frame, box: Box) -> None:
    """Pull that part of a new frame into the processor's cache in order, which nearly halves the next `cut`'s time."""
    if box.w * box.h < _PREFETCHED_PIXELS:
        depth = 1 if frame.ndim == 2 else frame.shape[2]
        pitch, left, right = frame.shape[1] * depth, int(box.x) * depth, int(box.x + box.w) * depth
        _touch(_words(frame), pitch, max(int(box.y), 0), int(box.y + box.h), max(left, 0), min(right, pitch))


def as_grey(image: Frame) -> Frame:
    """(H, W) from BGR or grey."""
    return image if image.ndim == 2 else np.asarray(cv2.cvtColor(image, cv2.COLOR_BGR2GRAY), np.uint8)


def as_colour(image: Frame) -> Frame:
    """(H, W, 3) from BGR or grey."""
    return image if image.ndim == 3 else np.asarray(cv2.cvtColor(image, cv2.COLOR_GRAY2BGR), np.uint8)


def _words(frame: Frame) -> NDArray[np.uint64]:
    """The frame's memory as overlapping words, one from each byte on, so that one load reads two neighbours."""
    if frame.dtype != np.uint8:
        raise ValueError(f"a window is cut from uint8 pixels; got {frame.dtype}")
    data = np.ascontiguousarray(frame) if frame.size > _WORD else np.resize(frame, _WORD + 1)
    words: NDArray[np.uint64] = np.ndarray(data.size - _WORD + 1, np.uint64, data, 0, 1)
    words.flags.writeable = False  # so that read-only frames need no second compilation
    return words


@kernel
def _touch(words: NDArray[np.uint64], pitch: int, top: int, bottom: int, left: int, right: int) -> np.uint64:
    """Read each cache line of a rectangle of bytes. The sum only keeps the compiler from dropping the reads."""
    total = np.uint64(0)
    for row in range(top, bottom):
        for at in range(row * pitch + left, min(row * pitch + right, len(words)), _CACHE_LINE):
            total += words[at]
    return total


@kernel
def _bilinear(
    words: NDArray[np.uint64],
    columns: int,
    rows: int,
    depth: int,
    to_frame: NDArray[np.float32],
    width: int,
    height: int,
) -> NDArray[np.uint32]:
    """(height, width), a pixel's channels in its low bytes. `to_frame` (6,) is an affine map, row by row.

    This is `cv2.warpAffine` with repeated edges, which takes two to four times as long. Positions have eight
    fractional bits, and alternate bytes of a word are weighted by one multiplication.
    """
    out = np.empty((height, width), np.uint32)
    xs, ys = np.empty(width, np.int32), np.empty(width, np.int32)
    starts, upper, lower = np.empty(width, np.uint64), np.empty(width, np.uint64), np.empty(width, np.uint64)
    word, real = np.uint64, np.float32
    even, half, byte, whole = word(0x00FF00FF00FF00FF), word(0x0080008000800080), word(8), word(256)
    pitch, last = word(columns * depth), word(len(words) - 1)
    for y in range(height):
        x0, y0 = to_frame[1] * real(y) + to_frame[2], to_frame[4] * real(y) + to_frame[5]
        for x in range(width):
            xs[x] = np.int32(min(max(to_frame[0] * real(x) + x0, real(0)), real(columns - 1)) * real(256) + real(0.5))
            ys[x] = np.int32(min(max(to_frame[3] * real(x) + y0, real(0)), real(rows - 1)) * real(256) + real(0.5))
            starts[x] = ((ys[x] >> 8) * columns + (xs[x] >> 8)) * depth
        for x in range(width):
            upper[x], lower[x] = words[min(starts[x], last)], words[min(starts[x] + pitch, last)]
        for x in range(width):  # near the frame's last byte, an earlier word stood in
            upper[x] >>= byte * (max(starts[x], last) - last)
            lower[x] >>= byte * min(max(starts[x] + pitch, last) - last, word(7))
        for x in range(width):
            down, across = word(ys[x] & 255), word(xs[x] & 255)
            up, back = whole - down, whole - across
            left = (((upper[x] & even) * up + (lower[x] & even) * down + half) >> byte) & even
            left |= (((upper[x] >> byte) & even) * up + ((lower[x] >> byte) & even) * down + half) & ~even
            right = left >> word(8 * depth)
            pixel = (((left & even) * back + (right & even) * across + half) >> byte) & even
            out[y, x] = pixel | (((left >> byte) & even) * back + ((right >> byte) & even) * across + half) & ~even
    return out
