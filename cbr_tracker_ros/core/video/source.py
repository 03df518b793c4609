"""One interface over video files, folders of numbered frames, and cameras.

A frame that cannot be read is reported and comes as a black one, so that later frames keep their numbers.
"""

from __future__ import annotations

import logging
import re
from abc import ABC, abstractmethod
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

from cbr_tracker_ros.core.frame import Frame, check_size
from cbr_tracker_ros.core.video.pictures import read_picture

_DEFAULT_FPS = 30.0
_PICTURE_SUFFIXES = {".bmp", ".jpeg", ".jpg", ".pgm", ".png", ".ppm", ".tif", ".tiff", ".webp"}
_FAILURES_AT_THE_END = 100  # failed reads in a row after which a file has ended, and is not just damaged
_COUNT_ERROR = 3  # frames by which a count that is estimated from the duration can be too high

_log = logging.getLogger(__name__)


class Source(ABC):
    """BGR frames, read once. `count` is what the source announces, if anything; a `live` one sets its own pace."""

    fps = _DEFAULT_FPS
    count: int | None = None
    live = False

    @abstractmethod
    def __iter__(self) -> Iterator[Frame]: ...

    def close(self) -> None:  # noqa: B027
        """Release the file or the camera."""

    def __enter__(self) -> Source:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def open_source(text: str) -> Source:
    """Open a video file, a folder of numbered frames, or a camera such as `0` or `/dev/video0`."""
    path = Path(text).expanduser()
    if text.isdecimal() and not path.exists():
        path = Path(f"/dev/video{text}")
    if not text or not path.exists():
        raise FileNotFoundError(f"there is no video, folder of frames or camera at {str(path) if text else text!r}")
    if path.is_dir():
        return _Folder(path)
    return _Camera(path) if path.is_char_device() else _Video(path)


def numbered_pictures(folder: Path) -> list[Path]:
    """The pictures that have a number in their name, in number order."""

    def order(path: Path) -> list[int | str]:
        return [int(part) if part.isdecimal() else part.lower() for part in re.split(r"(\d+)", path.stem)]

    pictures = (path for path in folder.iterdir() if path.suffix.lower() in _PICTURE_SUFFIXES)
    return sorted((path for path in pictures if re.match(r"(?!\.).*\d", path.stem)), key=order)


class _Folder(Source):
    def __init__(self, folder: Path) -> None:
        self._paths = numbered_pictures(folder)
        if not self._paths:
            raise ValueError(f"the folder {folder} holds no numbered frames, such as 1.jpg and 2.jpg")
        self.count = len(self._paths)

    def __iter__(self) -> Iterator[Frame]:
        yield (frame := read_picture(self._paths[0]))
        for path in self._paths[1:]:
            try:
                frame = read_picture(path)
            except (OSError, ValueError) as error:
                _log.warning("%s; a black frame stands in for it", error)
                frame = np.zeros_like(frame)
            yield frame


class _Capture(Source):
    def __init__(self, path: Path, backend: int) -> None:
        self._path = path
        self._capture = cv2.VideoCapture(str(path.absolute()), backend)  # FFmpeg takes "12:30.mp4" for a protocol
        fps = self._capture.get(cv2.CAP_PROP_FPS)
        self.fps = fps if 0 < fps <= 1000 else _DEFAULT_FPS

    def close(self) -> None:
        self._capture.release()


class _Camera(_Capture):
    live = True

    def __init__(self, path: Path) -> None:
        super().__init__(path, cv2.CAP_V4L2)
        if not self._capture.isOpened():
            raise OSError(f"cannot open {path} as a camera: is it in use, or are you not in the group 'video'?")

    def __iter__(self) -> Iterator[Frame]:
        while (frame := self._capture.read()[1]) is not None:
            yield np.asarray(frame)
        raise OSError(f"the camera {self._path} has stopped giving frames")


class _Video(_Capture):
    def __init__(self, path: Path) -> None:
        super().__init__(path, cv2.CAP_FFMPEG)
        get = self._capture.get
        # FFmpeg opens a text file too, as a film of a terminal that prints it.
        if not self._capture.isOpened() or get(cv2.CAP_PROP_FOURCC) == cv2.VideoWriter.fourcc(*"ansi"):
            raise ValueError(f"cannot read {path}: it is no video, not readable, or cut off before its index")
        check_size(int(get(cv2.CAP_PROP_FRAME_WIDTH)), int(get(cv2.CAP_PROP_FRAME_HEIGHT)))
        self._capture.set(cv2.CAP_PROP_ORIENTATION_AUTO, 1)
        # OpenCV 4.6, which Ubuntu 24.04 ships, makes a rotation tag's quarter turn the wrong way.
        self._upside_down = cv2.__version__.startswith("4.6.") and get(cv2.CAP_PROP_ORIENTATION_META) % 180 == 90
        self.count = max(int(get(cv2.CAP_PROP_FRAME_COUNT)), 0) or None

    def __iter__(self) -> Iterator[Frame]:
        given, failures, seconds = 0, 0, 0.0
        while failures < _FAILURES_AT_THE_END:
            found, frame = self._capture.read()
            if not found:
                failures += 1
                continue
            if failures:
                _log.warning("%s is damaged at frame %d; %d black frames stand in", self._path, given, failures)
                yield from (np.zeros(frame.shape, np.uint8) for _ in range(failures))
            given, failures = given + failures + 1, 0
            seconds = max(seconds, self._capture.get(cv2.CAP_PROP_POS_MSEC) / 1000)
            yield np.asarray(cv2.rotate(frame, cv2.ROTATE_180) if self._upside_down else frame)
        self._check_end(given, seconds)

    def _check_end(self, given: int, seconds: float) -> None:
        if not given:
            raise ValueError(f"cannot read any frame of {self._path}")
        if not self.count or given >= self.count - _COUNT_ERROR:
            return
        if seconds * self.fps + 1 < self.count - _COUNT_ERROR:
            _log.warning("%s is cut off: it ends after %d of the %d frames it announces", self._path, given, self.count)
        else:
            cause = "is damaged or has a varying frame rate"
            _log.warning("%s %s: %d of %d frames came, numbered as they came", self._path, cause, given, self.count)
