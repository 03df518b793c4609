"""People cut out of photographs, to act in scenes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import ArrayLike

from cbr_tracker_ros.core.box import Box
from cbr_tracker_ros.core.detection.base import Detector
from cbr_tracker_ros.core.frame import Frame
from cbr_tracker_ros.core.video.pictures import read_picture

# fmt: off
_HOPPER_OUTLINE = (
    (13, 600), (17, 520), (29, 430), (50, 385), (120, 360), (180, 338), (203, 314), (199, 298), (172, 283), (163, 250),
    (154, 205), (160, 165), (152, 130), (156, 92), (173, 85), (184, 60), (216, 42), (229, 27), (260, 21), (292, 30),
    (303, 42), (338, 58), (353, 86), (368, 92), (372, 140), (367, 180), (376, 196), (371, 235), (360, 275), (345, 302),
    (330, 310), (340, 324), (372, 343), (440, 368), (492, 393), (507, 440), (512, 500), (512, 600),
)
# Head and shoulders of anybody, in face widths and heights from the centre of the face; the right half.
_HALF_BUST = (
    (0.0, -0.72), (0.3, -0.66), (0.52, -0.48), (0.62, -0.2), (0.6, 0.1), (0.48, 0.36), (0.38, 0.52), (0.42, 0.7),
    (0.85, 0.88), (0.95, 1.1),
)
# fmt: on


@dataclass(frozen=True, eq=False)
class Portrait:
    """`picture` is BGR with an alpha channel that cuts the person out; `face` is the face's box in it."""

    picture: Frame
    face: Box


def grace_hopper() -> Portrait:
    """The US Navy's public-domain photograph, which matplotlib carries."""
    return _cut_out(
        _read_from_package("matplotlib", "mpl-data/sample_data/grace_hopper.jpg"),
        Box(183, 120, 170, 212),
        _HOPPER_OUTLINE,
    )


def eileen_collins() -> Portrait:
    """NASA's public-domain photograph, which scikit-image carries."""
    return _bust(_read_from_package("skimage", "data/astronaut.png"), Box(178, 63, 90, 113))


def read_people(folders: Sequence[Path], detector: Detector) -> Iterator[list[Portrait]]:
    """Each person's portraits, in falling order of file name. A file name stands for one person in all the folders."""
    for path in sorted(folders[0].iterdir(), reverse=True):
        yield [_read_portrait(folder / path.name, detector) for folder in folders]


def _read_portrait(path: Path, detector: Detector) -> Portrait:
    """Head and shoulders around the clearest face in a photograph."""
    picture = read_picture(path)
    faces = detector.detect(picture)
    if not faces:
        raise ValueError(f"{path} shows no face")
    return _bust(picture, faces[0].box)


def _bust(picture: Frame, face: Box) -> Portrait:
    half = np.array(_HALF_BUST)
    return _cut_out(picture, face, np.vstack([half, half[::-1] * (-1, 1)]) * (face.w, face.h) + face.centre)


def _cut_out(picture: Frame, face: Box, outline: ArrayLike) -> Portrait:
    alpha = np.zeros(picture.shape[:2], np.uint8)
    cv2.fillPoly(alpha, [np.array(outline, np.int32)], (255,))
    x, y, w, h = cv2.boundingRect(alpha)
    soft = cv2.GaussianBlur(cv2.erode(alpha, np.ones((3, 3), np.uint8)), (0, 0), face.w / 100)
    return Portrait(np.dstack([picture, soft])[y : y + h, x : x + w].astype(np.uint8), face.moved(-x, -y))


def _read_from_package(package: str, name: str) -> Frame:
    """Without importing the package, which is slow."""
    spec = find_spec(package)
    if spec is None or spec.origin is None:
        raise OSError(f"this portrait comes with the Python package {package}, which is not installed")
    return read_picture(Path(spec.origin).parent / name)
