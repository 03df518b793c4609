"""Frames to a video file."""

from __future__ import annotations

from fractions import Fraction
from pathlib import Path

import av
from av.video.reformatter import VideoReformatter

from cbr_tracker_ros.core.frame import Frame
from cbr_tracker_ros.core.video.paths import check_writable

_MPEG4 = ("mpeg4", "yuv420p")
_CODECS = {".avi": ("mjpeg", "yuvj420p"), ".mkv": _MPEG4, ".mov": _MPEG4, ".mp4": _MPEG4}
_QUANTISER = {"qmin": "3", "qmax": "3"}
_MOST_TICKS = 65535  # in a second, for MPEG-4


class VideoWriter:
    """The first frame creates the file and sets its size; frames of another size are resized."""

    def __init__(self, path: Path | str, fps: float) -> None:
        self._path = Path(path).absolute()
        if self._path.suffix.lower() not in _CODECS:
            raise ValueError(f"the video {path} needs one of the endings {', '.join(_CODECS)}")
        check_writable(self._path)
        self._rate = 1 / (1 / Fraction(fps)).limit_denominator(_MOST_TICKS)
        self._stream: av.VideoStream | None = None
        self._tick = -1
        self._reformatter = VideoReformatter()

    def write(self, frame: Frame, seconds: float = 0.0) -> None:
        """The frame is shown `seconds` after the start, and at least one period after the frame before."""
        picture = av.VideoFrame.from_ndarray(frame, "bgr24" if frame.ndim == 3 else "gray")
        picture.pts = self._tick = max(self._tick + 1, round(seconds * self._rate))
        stream = self._stream = self._stream or self._open(picture)
        codec = stream.codec_context
        self._encode(self._reformatter.reformat(picture, codec.width, codec.height, codec.pix_fmt, threads=1))

    def close(self) -> None:
        """Finish the file."""
        if self._stream:
            self._encode(None)

    def _open(self, first: av.VideoFrame) -> av.VideoStream:
        name, pixels = _CODECS[self._path.suffix.lower()]
        self._container = av.open(str(self._path), "w")
        stream = self._container.add_stream(name, self._rate, _QUANTISER)
        assert isinstance(stream, av.VideoStream)
        codec = stream.codec_context
        codec.width, codec.height, codec.pix_fmt = first.width, first.height, pixels
        return stream

    def _encode(self, picture: av.VideoFrame | None) -> None:
        assert self._stream
        try:
            self._container.mux(self._stream.encode(picture))
            if picture is None:
                self._stream = None
                self._container.close()
        except av.FFmpegError as error:
            self._stream = None
            raise OSError(f"the video {self._path} was not written whole: {error.strerror}") from None

    def __enter__(self) -> VideoWriter:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
