"""Frames between our own nodes: in memory within a process, and on a topic between processes."""

from collections.abc import Callable
from typing import NamedTuple

from rclpy.node import Node
from sensor_msgs.msg import Image
from std_msgs.msg import Header

from cbr_tracker_ros.core.frame import Frame
from cbr_tracker_ros.nodes.base import ManagedNode
from cbr_tracker_ros.nodes.images import frame_from_image, image_from_frame
from cbr_tracker_ros.nodes.inputs import MatchedInput


class Shot(NamedTuple):
    """A frame, its image's header, and how many images were dropped just before it."""

    frame: Frame
    header: Header
    missed: int = 0


class FrameOutput:
    """Calls its `listeners` on the sender's thread, and makes a message only for a subscriber."""

    def __init__(self, node: Node, topic: str) -> None:
        self.listeners: list[Callable[[Shot], None]] = []
        self._publisher = node.create_publisher(Image, topic, 2)

    @property
    def wanted(self) -> bool:
        return bool(self.listeners or self._publisher.get_subscription_count())

    def send(self, shot: Shot) -> None:
        for listener in self.listeners:
            listener(shot)
        if self._publisher.get_subscription_count():
            self._publisher.publish(image_from_frame(shot.frame, shot.header))


def receive_frames(node: ManagedNode, topic: str, sender: FrameOutput | None, receive: Callable[[Shot], None]) -> None:
    """Call `receive` for each frame of a `sender` in this process, or else of `topic`, once the node has started."""

    def convert(image: Image, missed: int) -> None:
        try:
            frame = frame_from_image(image)
        except ValueError as error:
            node.warn_seldom(f"Skipped an image on {node.resolve_topic_name(topic)}: {error}")
        else:
            receive(Shot(frame, image.header, missed))

    if sender:
        sender.listeners.append(receive)
    else:
        MatchedInput(node.create_lane(), Image, node.resolve_topic_name(topic), convert, of_camera=True).listen()
