"""Frames to a video file."""

from __future__ import annotations

from pathlib import Path

import cv2

from cbr_tracker_ros.core.features.window import as_colour
from cbr_tracker_ros.core.frame import Frame

_CODECS = {".avi": "MJPG", ".mkv": "mp4v", ".mov": "mp4v", ".mp4": "mp4v"}


class VideoWriter:
    """The first frame creates the file and sets its size; frames of another size are resized."""

    def __init__(self, path: Path | str, fps: float) -> None:
        self._path, self._fps = Path(path).absolute(), fps
        if self._path.suffix.lower() not in _CODECS:
            raise ValueError(f"the video {path} needs one of the endings {', '.join(_CODECS)}")
        if not self._path.parent.is_dir():
            raise FileNotFoundError(f"there is no folder {self._path.parent} for the video")
        self._writer = cv2.VideoWriter()
        self._size = (0, 0)
        self._written = 0

    def write(self, frame: Frame) -> None:
        size = (frame.shape[1], frame.shape[0])
        if not self._written:
            codec = cv2.VideoWriter.fourcc(*_CODECS[self._path.suffix.lower()])
            if not self._writer.open(str(self._path), cv2.CAP_FFMPEG, codec, self._fps, size):
                raise OSError(f"cannot write a {size[0]}x{size[1]} video to {self._path}")
            self._size = size
        self._writer.write(as_colour(frame) if size == self._size else cv2.resize(as_colour(frame), self._size))
        self._written += 1

    def close(self) -> None:
        """Finish the file. OpenCV does not tell of a failed write, so the file is asked how many frames it holds."""
        written, self._written = self._written, 0
        self._writer.release()
        if written and cv2.VideoCapture(str(self._path), cv2.CAP_FFMPEG).get(cv2.CAP_PROP_FRAME_COUNT) < written:
            raise OSError(f"the video {self._path} was not written whole; is the disk full?")

    def __enter__(self) -> VideoWriter:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
