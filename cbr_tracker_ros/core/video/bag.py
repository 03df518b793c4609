"""One camera's images in a ROS 2 bag, MCAP or SQLite, read without ROS."""

from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np
from rosbags.interfaces import TopicInfo
from rosbags.rosbag2 import Reader
from rosbags.serde import SerdeError
from rosbags.typesys import Stores, get_typestore

from cbr_tracker_ros.core.frame import Frame
from cbr_tracker_ros.core.video.base import Source, Timed, plausible_fps
from cbr_tracker_ros.core.video.encodings import frame_from_compressed, frame_from_image
from cbr_tracker_ros.core.video.paths import plainly_named

_DECODERS = {"sensor_msgs/msg/Image": frame_from_image, "sensor_msgs/msg/CompressedImage": frame_from_compressed}
_DEPTH_ENCODINGS = ("16UC1", "32FC1")


class Bag(Source):
    """Times follow the images' stamps, or the recorder's clock where the stamps are zero, repeat or go back."""

    def __init__(self, path: Path, topic: str) -> None:
        super().__init__(str(path))
        if path.is_dir() and not (path / "metadata.yaml").exists():
            raise ValueError(f"the bag {path} has no metadata.yaml; name one of its files, or run ros2 bag reindex")
        self._types = get_typestore(Stores.ROS2_JAZZY)  # The image messages are the same in every release.
        self._cleanup = ExitStack()
        try:
            # rosbags puts the path into SQLite's URI as it is, where "#" or "%" has a meaning.
            self._reader = Reader(self._cleanup.enter_context(plainly_named(path)))
            self._cleanup.enter_context(self._reader)
        except Exception as error:
            self.close()
            raise ValueError(f"cannot read the bag {path}, which may be cut off: {error}") from None
        try:
            self._topic = self._chosen(topic)
        except ValueError:
            self.close()
            raise
        self.count = self._topic.msgcount
        self.fps = plausible_fps((self.count - 1) / max(self._reader.duration / 1e9, 1e-9))

    def timed(self) -> Iterator[Timed]:
        return self._with_stand_ins(self._frames())

    def close(self) -> None:
        self._cleanup.close()

    def _chosen(self, wanted: str) -> TopicInfo:
        topics = {name: info for name, info in self._reader.topics.items() if info.msgtype in _DECODERS}
        topics = {name: info for name, info in topics.items() if info.msgcount}
        if wanted:
            names = [name for name in topics if name.removesuffix("/compressed").strip("/") == wanted.strip("/")]
            names = names or [name for name in topics if name.strip("/") == wanted.strip("/")]
        else:
            names = [name for name, info in topics.items() if not self._is_depth(info)] or list(topics)
        if len({name.removesuffix("/compressed") for name in names}) == 1:
            return topics[max(sorted(names), key=lambda name: topics[name].msgcount)]
        if not topics:
            raise ValueError(f"the bag {self.name} holds no Image or CompressedImage messages")
        problem = f"has no images on {wanted}" if wanted else "has several cameras"
        raise ValueError(f"the bag {self.name} {problem}; give --topic one of {', '.join(names or topics)}")

    def _is_depth(self, topic: TopicInfo) -> bool:
        first = next((message for message, _ in self._messages(topic) if not isinstance(message, Exception)), None)
        kind: str = getattr(first, "encoding", None) or getattr(first, "format", "")
        return kind.startswith(_DEPTH_ENCODINGS) or "compressedDepth" in kind

    def _messages(self, topic: TopicInfo) -> Iterator[tuple[Any, int]]:
        """Each message, or the error in its place, and the nanosecond at which it was recorded."""
        try:
            for connection, recorded, data in self._reader.messages(topic.connections):
                try:
                    yield self._types.deserialize_cdr(data, connection.msgtype), recorded
                except SerdeError as error:
                    yield error, recorded
        except Exception as error:  # The storage and each decompressor have errors of their own.
            raise ValueError(f"the bag {self.name} is damaged: {error}") from None

    def _frames(self) -> Iterator[tuple[Frame | Exception, float]]:
        elapsed, last_stamp, last_recorded = 0, 0, None
        for message, recorded in self._messages(self._topic):
            frame, stamp = (message, 0) if isinstance(message, Exception) else self._read(message)
            if last_recorded is not None:
                elapsed += stamp - last_stamp if 0 < last_stamp < stamp else max(recorded - last_recorded, 0)
            last_stamp, last_recorded = stamp, recorded
            yield frame, elapsed / 1e9

    def _read(self, message: Any) -> tuple[Frame | Exception, int]:
        stamp = message.header.stamp.sec * 10**9 + message.header.stamp.nanosec
        try:
            return np.require(_DECODERS[message.__msgtype__](message), requirements=["C", "W"]), stamp
        except ValueError as error:
            return error, stamp
