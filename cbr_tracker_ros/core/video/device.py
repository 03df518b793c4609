"""A camera on this machine."""

from collections.abc import Generator
from pathlib import Path

import cv2
import numpy as np

from cbr_tracker_ros.core.frame import Frame
from cbr_tracker_ros.core.video.base import plausible_fps
from cbr_tracker_ros.core.video.live import Live


class Device(Live):
    def __init__(self, path: Path) -> None:
        super().__init__(str(path.absolute()))
        self._capture = cv2.VideoCapture()
        self._open()
        self.fps = plausible_fps(self._capture.get(cv2.CAP_PROP_FPS))

    def _open(self) -> None:
        if not (self._capture.isOpened() or self._capture.open(self.name, cv2.CAP_V4L2)):
            raise OSError(f"cannot open {self.name} as a camera: is it in use, or are you not in the group 'video'?")

    def _connected(self) -> Generator[Frame, None, None]:
        self._open()
        try:
            while (frame := self._capture.read()[1]) is not None:
                yield np.asarray(frame)
        finally:
            self._capture.release()
