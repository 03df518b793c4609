"""Depth messages to (H, W) metres along the optical axis. Where there is no reading it holds 0, NaN or infinity.

A message that cannot be read raises a `ValueError` that names the cause.
"""

import struct

import cv2
import numpy as np
from numpy.typing import NDArray
from sensor_msgs.msg import CompressedImage, Image

from cbr_tracker_ros.core.frame import Floats, check_size
from cbr_tracker_ros.core.video.encodings import samples_of
from cbr_tracker_ros.core.video.pictures import checked_header

# An encoding's sample type, and metres per unit (REP 118).
_ENCODINGS = {"16UC1": ("u2", 0.001), "mono16": ("u2", 0.001), "32FC1": ("f4", 1.0)}
# What compressed_depth_image_transport puts first: a number that never changes, and the two of its inverse depth.
_QUANTISATION = struct.Struct("<4x2f")
_RVL_SIZE = struct.Struct("<2I")


def depth_from_image(message: Image) -> Floats:
    check_size(message.width, message.height)
    sample, unit = _layout(message.encoding)
    depth: Floats = np.multiply(samples_of(message, sample, 1), unit, dtype=np.float32)
    return depth


def depth_from_compressed(message: CompressedImage) -> Floats:
    """From a `compressedDepth` topic, in PNG or RVL."""
    encoding, _, codec = message.format.partition(";")
    sample, unit = _layout(encoding)
    data = bytes(message.data)
    if len(data) < _QUANTISATION.size + _RVL_SIZE.size:
        raise ValueError(f"the {len(data)} bytes of compressed depth are cut off")
    samples = (_from_rvl if "rvl" in codec else _from_png)(data[_QUANTISATION.size :]).astype(np.float32)
    if sample == "u2":
        return samples * np.float32(unit)
    scale, offset = _QUANTISATION.unpack_from(data)
    with np.errstate(all="ignore"):
        return np.where(samples > 0, scale / (samples - offset), samples)


def _layout(encoding: str) -> tuple[str, float]:
    if encoding not in _ENCODINGS:
        raise ValueError(f"the depth encoding {encoding!r} is not 16UC1 (millimetres) or 32FC1 (metres)")
    return _ENCODINGS[encoding]


def _from_png(data: bytes) -> NDArray[np.uint16]:
    checked_header(data)
    samples = cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_UNCHANGED)
    if samples is None or samples.dtype != np.uint16 or samples.ndim != 2:
        raise ValueError("the compressed depth is damaged, or is not one channel of 16 bits")
    return np.asarray(samples, np.uint16)


def _from_rvl(data: bytes) -> NDArray[np.uint16]:
    """RVL (Wilson, 2017) repeats: a count of holes, a count of readings, and each reading's step from the last."""
    width, height = _RVL_SIZE.unpack_from(data)
    check_size(width, height)
    numbers, runs = _rvl_numbers(data[_RVL_SIZE.size :]), []
    is_step, at, left = np.ones(len(numbers), bool), 0, width * height
    while left > 0 and at + 2 <= len(numbers):
        holes, readings = numbers[at : at + 2].tolist()
        runs += [holes, readings]
        is_step[at : at + 2] = False
        at, left = at + 2 + readings, left - holes - readings
    if left or at > len(numbers):
        raise ValueError(f"the {width}x{height} RVL depth is damaged or cut off")
    steps = numbers[:at][is_step[:at]]  # The lowest bit is the sign.
    samples = np.zeros(width * height, np.uint16)
    samples[np.repeat(np.arange(len(runs)) % 2 == 1, runs)] = np.cumsum((steps >> 1) ^ -(steps & 1))
    return samples.reshape(height, width)


def _rvl_numbers(data: bytes) -> NDArray[np.int64]:
    """Words hold eight nibbles, highest first. A nibble has three bits of a number, and a fourth if more follow."""
    pairs = np.frombuffer(data, "<u4", len(data) // 4).astype(">u4").view(np.uint8)
    nibbles = np.column_stack([pairs >> 4, pairs & 15]).ravel()
    ends = np.flatnonzero(nibbles < 8)
    numbers, lengths = nibbles[ends].astype(np.int64), np.diff(ends, prepend=-1)
    for back in range(1, 10):  # Ten nibbles count the pixels of the largest image.
        longer = np.flatnonzero(lengths > back)
        numbers[longer] = numbers[longer] << 3 | nibbles[ends[longer] - back] & 7
    return numbers
