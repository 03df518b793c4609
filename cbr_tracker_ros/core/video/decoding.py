"""What files and network cameras share of FFmpeg."""

from collections.abc import Iterator
from typing import Any, TypeAlias

import av
import cv2
import numpy as np
from av.container import InputContainer
from av.video.reformatter import VideoReformatter

from cbr_tracker_ros.core.frame import Frame, check_size

Packet: TypeAlias = "av.Packet[Any]"

# By the quarter turns, counter-clockwise, that a rotation tag asks for.
_TURNS = {1: cv2.ROTATE_90_COUNTERCLOCKWISE, 2: cv2.ROTATE_180, 3: cv2.ROTATE_90_CLOCKWISE}
# Before release 19, which needs Python 3.11, PyAV refuses a video whose title is not UTF-8.
_ANY_TITLE: dict[str, Any] = {"metadata_errors": "replace"} if int(av.__version__.split(".")[0]) < 19 else {}


def open_container(place: str, options: dict[str, str], timeout: tuple[float, float] | None = None) -> InputContainer:
    container: InputContainer = av.open(place, "r", container_options=options, timeout=timeout, **_ANY_TITLE)
    return container


class Decoder:
    """Decodes a container's main video stream. `damaged` says whether some packet could not be decoded."""

    def __init__(self, container: InputContainer, name: str) -> None:
        stream = container.streams.best("video")
        # FFmpeg opens a text file too, as a film of a terminal that prints it.
        if not isinstance(stream, av.VideoStream) or not stream.codec_context or stream.codec_context.name == "ansi":
            raise ValueError(f"{name} holds no video that can be decoded")
        check_size(stream.codec_context.width or 1, stream.codec_context.height or 1)  # 0: not known yet
        self.stream = stream
        self.damaged = False
        self._reformatter = VideoReformatter()

    def decode(self, packet: "Packet | None") -> Iterator[av.VideoFrame]:
        """With no packet, the pictures that the decoder still holds."""
        try:
            yield from self.stream.decode(packet)
        except av.FFmpegError:
            self.damaged = True

    def frame_of(self, picture: av.VideoFrame) -> Frame:
        """Upright BGR."""
        check_size(picture.width, picture.height)
        frame = self._reformatter.reformat(picture, format="bgr24", interpolation="BICUBIC", threads=1).to_ndarray()
        if quarters := round(picture.rotation / 90) % 4:
            return np.asarray(cv2.rotate(frame, _TURNS[quarters]), np.uint8)
        return np.ascontiguousarray(frame, np.uint8)
