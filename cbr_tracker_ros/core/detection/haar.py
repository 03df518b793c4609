"""OpenCV's Haar cascade, the detector that needs no download."""

from functools import cached_property
from pathlib import Path

import cv2

from cbr_tracker_ros.core.box import Box
from cbr_tracker_ros.core.detection.base import Detection
from cbr_tracker_ros.core.features.window import as_grey
from cbr_tracker_ros.core.frame import Frame

_CASCADE = "haarcascade_frontalface_alt2.xml"
_FOLDERS = (
    Path(cv2.__file__).with_name("data"),  # the opencv-python wheels
    Path("/usr/share/opencv4/haarcascades"),  # Ubuntu's opencv-data
    Path("/usr/local/share/opencv4/haarcascades"),  # OpenCV built from source
)
_SCALE_STEP = 1.15
_MIN_VOTES = 3


class Haar:
    """Finds upright faces seen from the front. The score rises from 0.5 with the number of windows that agree."""

    name = "haar"
    smallest_face = 24
    precise = False

    def __init__(self, min_side: int = 0) -> None:
        """Faces under `min_side` pixels are not looked for, which saves time."""
        self._min_size = (min_side, min_side)

    @cached_property
    def _cascade(self) -> cv2.CascadeClassifier:
        """Read on first use, since many trackers never search."""
        for folder in _FOLDERS:
            if (folder / _CASCADE).is_file():
                return cv2.CascadeClassifier(str(folder / _CASCADE))
        raise FileNotFoundError(f"OpenCV's {_CASCADE} is missing; install it with: sudo apt install opencv-data")

    def detect(self, frame: Frame) -> list[Detection]:
        boxes, votes = self._cascade.detectMultiScale2(
            as_grey(frame), _SCALE_STEP, _MIN_VOTES - 1, minSize=self._min_size
        )
        faces = [
            Detection(Box(*map(float, box)), 1 - 0.5 * _MIN_VOTES / int(count))
            for box, count in zip(boxes, votes, strict=True)
        ]
        return sorted(faces, key=lambda face: -face.score)
