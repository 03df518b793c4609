"""Training pictures: portraits with their face boxes, and backgrounds from clips. The boxes are model-labelled."""

from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path

import cv2
import numpy as np

from cbr_tracker_ros.core.box import Box
from cbr_tracker_ros.core.detection.choice import create_detector
from cbr_tracker_ros.core.frame import Frame
from cbr_tracker_ros.core.video.pictures import read_picture
from cbr_tracker_ros.core.video.source import open_source

_FRAME_STEP = 12


@dataclass(frozen=True, eq=False)
class Portrait:
    """`pose` is the folder's name without its first word, which names the expression."""

    image: Frame
    face: Box
    person: str
    pose: str

    @cached_property
    def wall(self) -> Frame:
        """255 where the studio's pale, colourless wall shows, and 0 on the person."""
        darkest, brightest = self.image.min(2), self.image.max(2)
        pale = ((darkest > 170) & (brightest - darkest < 14)).astype(np.uint8)
        regions = cv2.connectedComponents(pale)[1]
        wall = np.isin(regions, np.unique(regions[0])) & (pale == 1)
        return np.asarray(cv2.GaussianBlur(wall.astype(np.uint8) * 255, (0, 0), 1.5), np.uint8)


@dataclass(frozen=True, eq=False)
class Still:
    """One frame of a clip, and the faces in it."""

    image: Frame
    faces: list[Box]


def read_portraits(folder: Path) -> list[Portrait]:
    """Read `folder/EXPRESSION_POSE/PERSON.jpg`, leaving out pictures in which no face is found."""
    detector, portraits = create_detector(), []
    for path in sorted(folder.glob("*/*.jpg")):
        picture = read_picture(path)
        if faces := detector.detect(picture):
            portraits.append(Portrait(picture, faces[0].box, path.stem, path.parent.name.partition("_")[2]))
    if not portraits:
        raise ValueError(f"found no portraits in {folder}; expected EXPRESSION_POSE/PERSON.jpg")
    return portraits


def read_stills(folder: Path) -> list[Still]:
    """Read some frames of every video in `folder`."""
    detector, stills = create_detector(), []
    for path in sorted(folder.iterdir()):
        with open_source(str(path)) as source:
            for frame in islice(source, 0, None, _FRAME_STEP):
                stills.append(Still(frame, [face.box for face in detector.detect(frame)]))
    if not stills:
        raise ValueError(f"found no videos in {folder}")
    return stills
