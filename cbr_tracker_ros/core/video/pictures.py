"""Compressed pictures, checked before any pixel is decoded."""

import io
from pathlib import Path

import cv2
import numpy as np
import PIL.Image
from numpy.typing import NDArray

from cbr_tracker_ros.core.frame import MAX_SIDE, Frame, check_size

PICTURE_SUFFIXES = {".bmp", ".jfif", ".jpe", ".jpeg", ".jpg", ".pgm", ".png", ".ppm", ".tif", ".tiff", ".webp"}

_CODECS = ("JPEG", "PNG", "TIFF", "BMP", "WEBP", "PPM")
_JPEG_START, _JPEG_END = b"\xff\xd8", b"\xff\xd9"


def checked_header(data: bytes) -> PIL.Image.Image:
    """The picture's header. Raises `ValueError` for a picture that is too large, cut off or of an unknown kind."""
    stream = io.BytesIO(data)
    try:
        header = PIL.Image.open(stream, formats=_CODECS)
        check_size(*header.size)
        if data.startswith(_JPEG_START) and data.find(_JPEG_END, stream.tell()) < 0:
            raise ValueError("the JPEG image is cut off")
        header.verify()
    except PIL.Image.DecompressionBombError:
        raise ValueError(f"the image is too large; the limit is {MAX_SIDE}x{MAX_SIDE}") from None
    except (OSError, SyntaxError):
        raise ValueError(f"the {len(data)} bytes are cut off, damaged, or none of {', '.join(_CODECS)}") from None
    return header


def is_deep_grey(path: Path) -> bool:
    """Whether it has one channel of more than 8 bits, as a depth picture has."""
    try:
        with PIL.Image.open(path, formats=("PNG", "TIFF", "PPM")) as header:
            return header.mode.startswith(("I", "F"))
    except (OSError, ValueError, PIL.Image.DecompressionBombError):
        return False


def eight_bits(samples: NDArray[np.uint16]) -> Frame:
    """Nothing says how many of 16 bits a sensor fills, so the brightest sample becomes white."""
    return np.asarray(cv2.convertScaleAbs(samples, alpha=255 / max(int(samples.max()), 255)), np.uint8)


def read_picture(path: Path) -> Frame:
    """Upright BGR. A `ValueError` names the file."""
    data = path.read_bytes()
    try:
        checked_header(data)
    except ValueError as error:
        raise ValueError(f"cannot read {path}: {error}") from None
    samples = cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_COLOR | cv2.IMREAD_ANYDEPTH)
    if samples is None or samples.dtype not in (np.uint8, np.uint16):
        raise ValueError(f"cannot read {path}: it is damaged, or has neither 8 nor 16 bits")
    return eight_bits(np.asarray(samples)) if samples.dtype == np.uint16 else np.asarray(samples)
