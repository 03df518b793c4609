"""Videos whose every pixel has a true label, and how they are read from folders."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from cbr_tracker_ros.core.box import Box
from cbr_tracker_ros.core.frame import Frame
from cbr_tracker_ros.core.video.pictures import read_picture
from cbr_tracker_ros.core.video.source import numbered_pictures


class Shot(NamedTuple):
    """`mask` (H, W) is true on the target's visible pixels."""

    frame: Frame
    mask: NDArray[np.bool_]
    box: Box


def bounding_box(mask: NDArray[np.bool_]) -> Box:
    return Box(*map(float, cv2.boundingRect(mask.astype(np.uint8))))


def masked_folders(folder: Path) -> list[Path]:
    """`folder` if it holds img/ and mask/, or else the folders directly inside it that do."""
    found = [
        path for path in (folder, *sorted(folder.iterdir())) if (path / "img").is_dir() and (path / "mask").is_dir()
    ]
    return found[:1] if folder in found else found


def masked_shots(folder: Path) -> Iterator[Shot]:
    """The frames in img/ that show the target, which is whatever is not black in the mask of the same rank in mask/."""
    frames, masks = numbered_pictures(folder / "img"), numbered_pictures(folder / "mask")
    if len(frames) != len(masks):
        raise ValueError(f"{folder} has {len(frames)} frames, but {len(masks)} masks")
    for frame_path, mask_path in zip(frames, masks, strict=True):
        frame, shades = read_picture(frame_path), read_picture(mask_path).max(axis=2)
        if shades.shape != frame.shape[:2]:
            raise ValueError(f"{mask_path} has another size than {frame_path}")
        mask = shades > shades.max() // 8  # masks come as 0 and 1, as 0 and 255, and blurred by JPEG
        if mask.any():
            yield Shot(frame, mask, bounding_box(mask))
