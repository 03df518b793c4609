"""Reads a camera driver's raw or compressed topic for the camera node."""

import math
import time
from collections.abc import Callable
from functools import partial
from typing import Any

from sensor_msgs.msg import CompressedImage, Image
from std_msgs.msg import Header

from cbr_tracker_ros.core.frame import Frame
from cbr_tracker_ros.nodes.base import ManagedNode
from cbr_tracker_ros.nodes.camera.frame_ids import FrameIds
from cbr_tracker_ros.nodes.frames import Shot
from cbr_tracker_ros.nodes.images import frame_from_compressed, frame_from_image
from cbr_tracker_ros.nodes.inputs import MatchedInput, compressed_topic, image_topic
from cbr_tracker_ros.nodes.settings import CameraSettings
from cbr_tracker_ros.nodes.transports import remedy_for_losses

_IMAGE_TYPES = {"sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage"}
_OWN_TOPICS = ("/camera/image", "/camera/frames", "/detector/image", "/tracker/debug_image")
# DDS can tell of a publisher seconds before it tells of its node, which has the last name until then.
_OWN_NODES = ("camera", "tracker", "_NODE_NAME_UNKNOWN_")
_SECONDS_UNTIL_SILENT = 1.0
_SECONDS_UNTIL_WARNING = 2.0


class Driver:
    """With `transport` on auto, reads the better topic, and the other only while that one is silent.

    The raw topic is the better, until it loses images on their way here.
    """

    def __init__(self, node: ManagedNode, send: Callable[[Shot], None]) -> None:
        self._node = node
        self._send = send
        lane = node.create_lane()
        self._inputs = {
            name: MatchedInput(lane, kind, topic, partial(self._take, name, decode), of_camera=True)
            for name, kind, topic, decode in (
                ("raw", Image, image_topic(node), frame_from_image),
                ("compressed", CompressedImage, compressed_topic(node), frame_from_compressed),
            )
        }
        self._frame_ids = FrameIds(node, lane)
        self.topic = self._inputs["raw"].topic
        self._better = "raw"
        self._read_times = dict.fromkeys(self._inputs, -math.inf)
        self._heard_time = math.inf
        self._last: tuple[str, Header | None] = ("raw", None)
        self._skipped = 0

    def listen(self, wanted: bool) -> None:
        """Call this a few times a second."""
        now = time.monotonic()
        self._heard_time = min(self._heard_time, now) if wanted else now
        if not any(map(self._flows, self._inputs)):
            self._better = "raw"  # The next driver may do better.
        for name, subscription in self._inputs.items():
            subscription.listen(wanted and self._reads(name))

    def warn_of_silence(self) -> None:
        if time.monotonic() - self._heard_time > _SECONDS_UNTIL_WARNING:
            self._node.warn_seldom(
                f"No images on {self.topic} or {self._inputs['compressed'].topic}. "
                f"Image topics that are published: {', '.join(self._other_image_topics()) or 'none'}."
            )

    def _flows(self, name: str) -> bool:
        return time.monotonic() - self._read_times[name] < _SECONDS_UNTIL_SILENT

    def _reads(self, name: str) -> bool:
        transport = self._node.parameters[CameraSettings].transport
        if transport != "auto":
            return name == transport
        return name == self._better or not self._flows(self._better)

    def _take(self, name: str, decode: Callable[[Any], Frame], image: Any, missed: int) -> None:
        self._heard_time = time.monotonic()
        if not self._reads(name):
            return
        try:
            frame = decode(image)
        except ValueError as error:
            self._skipped += missed + 1
            self._node.warn_seldom(f"Skipped an image on {self._inputs[name].topic}: {error}")
            return
        self._read_times[name] = self._heard_time
        if name == "raw" and self._inputs[name].losses.many:
            self._give_up_raw()
        (last_name, last_header), self._last = self._last, (name, image.header)
        if name == last_name or image.header != last_header:  # At a change of topic, one image may come on both.
            self._send(Shot(frame, self._frame_ids.filled(image.header), missed + self._skipped))
            self._skipped = 0

    def _give_up_raw(self) -> None:
        self._better = "compressed"
        self._node.warn_seldom(
            f"Images of {self.topic} are lost on their way here. With `transport` on auto, its compressed topic is "
            f"read instead if there is one. For whole raw images, {remedy_for_losses()}."
        )

    def _other_image_topics(self) -> list[str]:
        return [
            topic
            for topic, types in self._node.get_topic_names_and_types()
            if _IMAGE_TYPES.intersection(types) and self._has_driver(topic)
        ]

    def _has_driver(self, topic: str) -> bool:
        """Whether a publisher is known to be another node than ours."""
        if not topic.endswith(_OWN_TOPICS):
            return bool(self._node.count_publishers(topic))
        publishers = self._node.get_publishers_info_by_topic(topic)
        return any(publisher.node_name not in _OWN_NODES for publisher in publishers)
