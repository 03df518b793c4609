"""The camera node: turns a driver's images, a file or a device into frames."""

import time
from collections.abc import Callable, Sequence
from functools import partial

from diagnostic_msgs.msg import DiagnosticStatus
from rclpy.parameter import Parameter
from sensor_msgs.msg import CompressedImage, Image
from std_msgs.msg import Header

from cbr_tracker_ros.core.frame import Frame
from cbr_tracker_ros.nodes.base import Health, ManagedNode
from cbr_tracker_ros.nodes.camera.frame_ids import FrameIds
from cbr_tracker_ros.nodes.camera.player import Player
from cbr_tracker_ros.nodes.frames import FrameOutput, Shot
from cbr_tracker_ros.nodes.images import frame_from_compressed, frame_from_image
from cbr_tracker_ros.nodes.inputs import MatchedInput, compressed_topic, image_topic, shared_memory_profile
from cbr_tracker_ros.nodes.meter import Meter
from cbr_tracker_ros.nodes.settings import SETTINGS, CameraSettings

_IMAGE_TYPES = {"sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage"}
_OWN_TOPICS = ("/camera/image", "/detector/image", "/tracker/debug_image")
# DDS can tell of a publisher seconds before it tells of its node, which has the last name until then.
_OWN_NODES = ("camera", "tracker", "_NODE_NAME_UNKNOWN_")
_SECONDS_UNTIL_STALE = 1.0
_SECONDS_UNTIL_WARNING = 2.0
_MANY_DROPS_PER_SECOND = 10


class CameraNode(ManagedNode):
    """Reads images only while it is active and some node wants its frames."""

    def __init__(self, overrides: Sequence[Parameter] = ()) -> None:
        super().__init__("camera", SETTINGS["camera"], overrides)
        self.frames = FrameOutput(self, "camera/image")
        self._meter = Meter(self.get_clock())
        self._raw_time = self._heard_time = -float("inf")
        self._skipped = self._dropped = 0
        lane = self.create_lane()
        self._raw = MatchedInput(lane, Image, image_topic(self), self._on_raw)
        self._compressed = MatchedInput(lane, CompressedImage, compressed_topic(self), self._on_compressed)
        self._frame_ids = FrameIds(self, lane)
        self.player = Player(self, lambda: self._wanted, self._send) if self.parameters[CameraSettings].source else None

    def start(self) -> None:
        self._heard_time = time.monotonic()
        super().start()
        if self.player:
            self.player.start()

    def on_beat(self) -> None:
        if self.player:
            return
        transport, wanted, now = self.parameters[CameraSettings].transport, self._wanted, time.monotonic()
        raw_flows = transport == "raw" or (transport == "auto" and now - self._raw_time < _SECONDS_UNTIL_STALE)
        self._raw.listen(wanted and transport != "compressed")
        self._compressed.listen(wanted and not raw_flows)
        if not wanted:
            self._heard_time = now

    def on_second(self) -> None:
        if self.player:
            return
        dropped, self._dropped = self._meter.dropped - self._dropped, self._meter.dropped
        if dropped > _MANY_DROPS_PER_SECOND:
            self.warn_seldom(
                f"Dropped {dropped} images of {self._raw.topic} in a second. Unless they come faster than they "
                f"can be tracked, start the driver with FASTRTPS_DEFAULT_PROFILES_FILE={shared_memory_profile()}"
            )
        if time.monotonic() - self._heard_time > _SECONDS_UNTIL_WARNING:
            self.warn_seldom(
                f"No images on {self._raw.topic} or {self._compressed.topic}. "
                f"Image topics that are published: {', '.join(self._other_image_topics()) or 'none'}."
            )

    def health(self) -> Health:
        source = self.player.name if self.player else self._raw.topic
        if self._meter.silence > _SECONDS_UNTIL_STALE:
            return Health(DiagnosticStatus.STALE, f"no images from {source}", self._meter.values())
        return Health(DiagnosticStatus.OK, f"reading {source}", self._meter.values())

    @property
    def _wanted(self) -> bool:
        return self.active and self.frames.wanted

    def _on_raw(self, image: Image, missed: int) -> None:
        self._raw_time = time.monotonic()
        if self.parameters[CameraSettings].transport == "auto":
            self._compressed.listen(False)
        self._convert(self._raw.topic, partial(frame_from_image, image), image.header, missed)

    def _on_compressed(self, image: CompressedImage, missed: int) -> None:
        self._convert(self._compressed.topic, partial(frame_from_compressed, image), image.header, missed)

    def _convert(self, topic: str, decode: Callable[[], Frame], header: Header, missed: int) -> None:
        self._heard_time = time.monotonic()
        try:
            frame = decode()
        except ValueError as error:
            self._skipped += missed + 1
            self.warn_seldom(f"Skipped an image on {topic}: {error}")
        else:
            self._send(Shot(frame, self._frame_ids.filled(header), missed + self._skipped))
            self._skipped = 0

    def _send(self, shot: Shot) -> None:
        if self.active:
            self._meter.note(shot)
            self.frames.send(shot)

    def _other_image_topics(self) -> list[str]:
        return [
            topic
            for topic, types in self.get_topic_names_and_types()
            if _IMAGE_TYPES.intersection(types) and self._has_driver(topic)
        ]

    def _has_driver(self, topic: str) -> bool:
        """Whether a publisher is known to be another node than ours."""
        if not topic.endswith(_OWN_TOPICS):
            return bool(self.count_publishers(topic))
        publishers = self.get_publishers_info_by_topic(topic)
        return any(publisher.node_name not in _OWN_NODES for publisher in publishers)
