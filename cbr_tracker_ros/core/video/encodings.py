"""Image messages, from rclpy or from a bag, to frames. A bad one raises a `ValueError` that names the cause.

Raw images are read here, because the copies of cv_bridge disagree on padded rows, 16 bits and YUV.
"""

import re
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from cbr_tracker_ros.core.frame import Frame, check_size
from cbr_tracker_ros.core.video.pictures import checked_header, eight_bits

Samples = NDArray[Any]
# Anything with the fields of the messages of these names in sensor_msgs.
Image = Any
CompressedImage = Any


class _Layout(NamedTuple):
    """An encoding that keeps each pixel's samples together, and OpenCV's conversion from it to BGR."""

    sample: str
    channels: int
    conversion: int | None = None


# OpenCV names a Bayer pattern by its second row's second and third pixels.
_BAYER = {
    "rggb": cv2.COLOR_BayerBG2BGR,
    "bggr": cv2.COLOR_BayerRG2BGR,
    "gbrg": cv2.COLOR_BayerGR2BGR,
    "grbg": cv2.COLOR_BayerGB2BGR,
}
_AT_EITHER_DEPTH: dict[str, tuple[int, int | None]] = {
    "mono{}": (1, None),
    "bgr{}": (3, None),
    "rgb{}": (3, cv2.COLOR_RGB2BGR),
    "bgra{}": (4, cv2.COLOR_BGRA2BGR),
    "rgba{}": (4, cv2.COLOR_RGBA2BGR),
    "{}UC1": (1, None),
    "{}UC3": (3, None),
    "{}UC4": (4, cv2.COLOR_BGRA2BGR),
    **{f"bayer_{pattern}{{}}": (1, conversion) for pattern, conversion in _BAYER.items()},
}
_PACKED = {
    **{
        name.format(bits): _Layout(f"u{bits // 8}", *layout)
        for name, layout in _AT_EITHER_DEPTH.items()
        for bits in (8, 16)
    },
    **dict.fromkeys(("uyvy", "yuv422"), _Layout("u1", 2, cv2.COLOR_YUV2BGR_UYVY)),
    **dict.fromkeys(("yuyv", "yuv422_yuy2"), _Layout("u1", 2, cv2.COLOR_YUV2BGR_YUY2)),
}
_VIDEO_PACKET = re.compile(rb"\x00{2,3}\x01")  # the start code of both standards
# BT.601 with video levels, as in OpenCV's conversions of the other YUV encodings.
_YUV_TO_BGR = np.array([[1.164, 2.018, 0, -276.9], [1.164, -0.391, -0.813, 135.5], [1.164, 0, 1.596, -222.9]])


def frame_from_image(message: Image) -> Frame:
    """BGR or grey. Plain `bgr8` and `mono8` share the message's memory."""
    check_size(message.width, message.height)
    if message.encoding in _PLANAR:
        return _PLANAR[message.encoding](message)
    if message.encoding not in _PACKED:
        raise ValueError(f"the encoding {message.encoding!r} is not 8-bit or 16-bit colour, grey, YUV or Bayer")
    sample, channels, conversion = _PACKED[message.encoding]
    if channels == 2:
        _check_even(message, width=message.width)
    return _as_frame(samples_of(message, sample, channels), conversion)


def frame_from_compressed(
    message: CompressedImage, read_jpeg: Callable[[CompressedImage], Samples | None] | None = None
) -> Frame:
    """BGR or grey. The data say which codec it is; `format` only tells what the samples mean.

    It reads `ORIGINAL; CODEC compressed STORED`, and without the last word the samples are the original ones.
    """
    original, _, compression = message.format.partition(";")
    stored = compression.partition("compressed")[2].strip() or original
    samples = _decoded(message, read_jpeg or _stored_samples)
    if samples.ndim == 2:
        return _as_frame(samples, _BAYER.get(stored.removeprefix("bayer_")[:4]))
    order = "rgb" if compression and stored.startswith("rgb") else "bgr"
    return _as_frame(samples, _PACKED[f"{order}a8" if samples.shape[2] == 4 else f"{order}8"].conversion)


def _as_frame(samples: Samples, conversion: int | None) -> Frame:
    if conversion is not None:
        samples = cv2.cvtColor(samples, conversion)
    return eight_bits(samples) if samples.dtype == np.uint16 else samples


def samples_of(message: Image, sample: str, channels: int) -> Samples:
    """(H, W) or (H, W, channels), without padding and in this machine's byte order."""
    stored = np.dtype(sample).newbyteorder(">" if message.is_bigendian else "<")
    rows = _rows(message, 0, message.height, message.width * channels * stored.itemsize, message.step)
    samples = np.ascontiguousarray(rows).view(stored).astype(sample, copy=False)
    return samples if channels == 1 else samples.reshape(message.height, message.width, channels)


def _rows(message: Image, start: int, count: int, length: int, step: int) -> Frame:
    """A (count, length) view of the rows of bytes that begin at `start`."""
    name = f"the {message.width}x{message.height} {message.encoding} image"
    if step < length:
        raise ValueError(f"{name} has a step of {step} bytes, but a row takes {length}")
    if len(message.data) < start + count * step:
        raise ValueError(f"{name} is cut off: it has {len(message.data)} bytes of data, not {start + count * step}")
    return np.frombuffer(message.data, np.uint8, count * step, start).reshape(count, step)[:, :length]


def _check_even(message: Image, **sides: int) -> None:
    for name, side in sides.items():
        if side % 2:
            raise ValueError(f"a {message.encoding} image needs an even {name}; got {side}")


def _luma_step(message: Image, bytes_per_pixel: float) -> int:
    """Most drivers give the first plane's step; some count all planes, so that `step * height` is the data's size."""
    counts_all = len(message.data) == message.step * message.height and message.step >= message.width * bytes_per_pixel
    return int(message.step / bytes_per_pixel if counts_all else message.step)


def _from_420(conversion: int, message: Image) -> Frame:
    _check_even(message, width=message.width, height=message.height)
    return _as_frame(_rows(message, 0, message.height * 3 // 2, message.width, _luma_step(message, 1.5)), conversion)


def _from_444(message: Image) -> Frame:
    height, width, step = message.height, message.width, _luma_step(message, 3)
    luma = _rows(message, 0, height, width, step)
    chroma = _rows(message, height * step, height, 2 * width, 2 * step).reshape(height, width, 2)
    return np.asarray(cv2.transform(cv2.merge([luma, chroma]), _YUV_TO_BGR), np.uint8)


_PLANAR: dict[str, Callable[[Image], Frame]] = {
    "nv12": partial(_from_420, cv2.COLOR_YUV2BGR_NV12),
    "nv21": partial(_from_420, cv2.COLOR_YUV2BGR_NV21),
    "nv24": _from_444,
}


def _stored_samples(message: CompressedImage) -> Samples | None:
    return cv2.imdecode(np.frombuffer(message.data, np.uint8), cv2.IMREAD_UNCHANGED)


def _decoded(message: CompressedImage, read_jpeg: Callable[[CompressedImage], Samples | None]) -> Samples:
    """The samples as they are stored: 8 or 16 bits, and not turned by an EXIF tag."""
    data = bytes(message.data)
    if _VIDEO_PACKET.match(data):
        raise ValueError("it is a packet of H.264 or H.265 video; have it published as raw images, JPEG or PNG")
    header = checked_header(data)
    samples = (read_jpeg if header.format == "JPEG" and "exif" not in header.info else _stored_samples)(message)
    if samples is None:
        raise ValueError(f"the {header.format} image is damaged or cut off")
    if samples.dtype not in (np.uint8, np.uint16):
        raise ValueError(f"the {header.format} image holds {samples.dtype}, not 8-bit or 16-bit colour or grey")
    return np.asarray(samples)
