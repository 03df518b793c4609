"""What a frame is, and the check that every frame passes."""

import numpy as np
from numpy.typing import NDArray

Frame = NDArray[np.uint8]
Floats = NDArray[np.float32]

MAX_SIDE = 8192


def check_size(width: int, height: int) -> None:
    """Raise `ValueError` for an image that is empty or past the size limit."""
    if width < 1 or height < 1:
        raise ValueError(f"the image is empty ({width}x{height})")
    if max(width, height) > MAX_SIDE:
        raise ValueError(f"the image is {width}x{height}; the limit is {MAX_SIDE}x{MAX_SIDE}")


def checked_frame(frame: object) -> Frame:
    """Return `frame` as contiguous (H, W, 3) BGR or (H, W) grey, or raise `ValueError`."""
    expected = "a frame must be a uint8 NumPy array, (height, width, 3) BGR or (height, width) grey"
    if not isinstance(frame, np.ndarray):
        raise ValueError(f"{expected}; got {type(frame).__name__}")
    if frame.dtype != np.uint8 or frame.ndim < 2 or frame.shape[2:] not in ((), (1,), (3,)):
        raise ValueError(f"{expected}; got {frame.dtype} of shape {frame.shape}")
    check_size(frame.shape[1], frame.shape[0])
    return np.ascontiguousarray(frame[..., 0] if frame.shape[2:] == (1,) else frame)
