"""Writes ROS 2 bags, with no ROS."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from rosbags.rosbag2 import CompressionFormat, CompressionMode, StoragePlugin, Writer
from rosbags.typesys import Stores, get_typestore

TYPES = get_typestore(Stores.ROS2_JAZZY)


def record(
    path: Path, messages: Iterable[tuple[str, float, Any]], storage: str = "MCAP", compression: str = ""
) -> Path:
    """A bag of (topic, recorded seconds, message), with each topic's type taken from its first message."""
    bag = Writer(path, version=9, storage_plugin=StoragePlugin[storage])
    if compression:
        bag.set_compression(CompressionMode[compression], CompressionFormat.ZSTD)
    with bag:
        connections = {}
        for topic, seconds, message in messages:
            if topic not in connections:
                connections[topic] = bag.add_connection(topic, message.__msgtype__, typestore=TYPES)
            data = message if isinstance(message, bytes) else TYPES.serialize_cdr(message, message.__msgtype__)
            bag.write(connections[topic], round(seconds * 1e9), data)
    return path


def raw(samples: NDArray[Any], stamp: float = 0.0, encoding: str = "bgr8") -> Any:
    height, width = samples.shape[:2]
    data = np.frombuffer(samples.tobytes(), np.uint8)
    return TYPES.types["sensor_msgs/msg/Image"](_header(stamp), height, width, encoding, 0, len(data) // height, data)


def jpeg(frame: NDArray[np.uint8], stamp: float = 0.0) -> Any:
    return TYPES.types["sensor_msgs/msg/CompressedImage"](
        _header(stamp), "jpeg", cv2.imencode(".jpg", frame)[1].ravel()
    )


def _header(stamp: float) -> Any:
    time = TYPES.types["builtin_interfaces/msg/Time"](*divmod(round(stamp * 1e9), 10**9))
    return TYPES.types["std_msgs/msg/Header"](time, "camera")
