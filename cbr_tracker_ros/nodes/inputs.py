"""Subscriptions to a camera driver's topics, whatever their names and QoS."""

import posixpath
import time
from collections.abc import Callable
from typing import Any

from rclpy.event_handler import SubscriptionEventCallbacks
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from rclpy.subscription import Subscription

from cbr_tracker_ros.nodes.lane import Lane
from cbr_tracker_ros.nodes.losses import Losses

# With room for one, a hiccup of two frame periods would lose a frame. Each further place adds a period of delay
# under overload.
_WAITING = 2


def image_topic(node: Node, namespace: str = "") -> str:
    """Where `image_raw` leads. Naming the compressed topic there means its raw one."""
    return str(node.resolve_topic_name(posixpath.join(namespace, "image_raw"))).removesuffix("/compressed")


def frames_topic(node: Node, namespace: str = "") -> str:
    """Where the camera node publishes: never on the driver's topic, where it would hear itself."""
    usual, other = (node.resolve_topic_name(posixpath.join(namespace, "camera", name)) for name in ("image", "frames"))
    return str(other if usual == image_topic(node, namespace) else usual)


def compressed_topic(node: Node) -> str:
    return _remapped(node, "image_raw/compressed") or f"{image_topic(node)}/compressed"


def info_topic(node: Node) -> str:
    """As in image_transport, `camera_info` lies beside the image unless it is remapped itself."""
    return _remapped(node, "camera_info") or posixpath.join(posixpath.dirname(image_topic(node)), "camera_info")


def _remapped(node: Node, name: str) -> str | None:
    resolved = str(node.resolve_topic_name(name))
    return None if resolved == node.resolve_topic_name(name, only_expand=True) else resolved


class MatchedInput:
    """A subscription that keeps only the newest messages, and takes on the QoS of the newest publisher.

    No one QoS will do: a reliable subscriber hears nothing from a best-effort camera, and a best-effort
    subscriber loses most of a reliable camera's large images.
    `receive` is given the message and how many were missed before it. A topic `of_camera` must have one publisher.
    """

    def __init__(
        self,
        lane: Lane,
        message_type: Any,
        topic: str,
        receive: Callable[[Any, int], None],
        *,
        raw: bool = False,
        of_camera: bool = False,
    ) -> None:
        self.topic = topic
        self._lane = lane
        self._message_type = message_type
        self._receive = receive
        self._raw = raw
        self._wanted = False
        self._subscription: Subscription | None = None
        self._offers: dict[bytes, QoSProfile] = {}
        self._of_camera = of_camera
        self.losses = Losses()
        self._began = self._ended = 0.0

    def listen(self, wanted: bool = True) -> None:
        """Subscribe or unsubscribe. Any thread may call this."""
        if wanted != self._wanted:
            self._wanted = wanted
            self._lane.create_task(self._match)

    def _match(self, _event: object = None) -> None:
        node, qos = self._lane.node, self._newest_offer()
        self.losses = Losses()
        if self._subscription and not (self._wanted and self._subscription.qos_profile == qos):
            node.destroy_subscription(self._subscription)
            self._subscription = None
        if self._wanted and not self._subscription:
            self._subscription = node.create_subscription(
                self._message_type,
                self.topic,
                self._take,  # type: ignore[arg-type]  # rclpy's annotation leaves out the message info
                qos,
                callback_group=self._lane.group,
                event_callbacks=SubscriptionEventCallbacks(
                    incompatible_qos=self._match, matched=self._match, use_default_callbacks=False
                ),
                raw=self._raw,
            )

    def _newest_offer(self) -> QoSProfile:
        """The newest, because a publisher that was killed stays in the graph for some seconds."""
        publishers = self._lane.node.get_publishers_info_by_topic(self.topic)
        present = {bytes(publisher.endpoint_gid): publisher.qos_profile for publisher in publishers}
        self._offers = {gid: offer for gid, offer in self._offers.items() if gid in present} | present
        qos = QoSProfile(depth=_WAITING, reliability=ReliabilityPolicy.RELIABLE, durability=DurabilityPolicy.VOLATILE)
        if self._offers:
            newest = next(reversed(self._offers.values()))
            qos.reliability, qos.durability = newest.reliability, newest.durability
        return qos

    def _take(self, message: Any, info: dict[str, Any]) -> None:
        assert self._subscription
        now, warned = time.monotonic(), self.losses.mixed
        missed = self.losses.note(
            info.get("publication_sequence_number") or 0,
            senders=self._subscription.get_publisher_count(),
            waited=now - self._ended > self._ended - self._began,
        )
        if self._of_camera and self.losses.mixed and not warned:
            self._lane.node.get_logger().warning(
                f"Several publishers send images on {self.topic}, and they are tracked as one camera's. "
                "Give each camera a topic of its own, and use multi_camera.launch.py."
            )
        self._receive(message, missed)
        self._began, self._ended = now, time.monotonic()
