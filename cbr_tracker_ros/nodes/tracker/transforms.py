"""Transforms from TF. `./run` without a sourced ROS 2 has no tf2, so it is imported by the first lookup."""

import math
import threading
from collections.abc import Callable
from functools import cached_property, partial
from typing import Any

import numpy as np
from rclpy.event_handler import SubscriptionEventCallbacks
from rclpy.qos import DurabilityPolicy, QoSProfile
from rclpy.time import Time
from std_msgs.msg import Header

from cbr_tracker_ros.core.geometry.camera import SAME_FRAME, Transform
from cbr_tracker_ros.core.geometry.rotations import matrix_of
from cbr_tracker_ros.nodes.lane import Lane
from cbr_tracker_ros.nodes.messages import seconds_of

# Seconds: how long an image waits for the transform of its moment, and how old a one it takes instead.
_WAIT, _OLDEST = 0.05, 0.25
# An image that is this many seconds older than the last one means that a recording has begun again.
_REWIND = 1.0
_QUEUE = 100


class Transforms:
    """Subscribes only once it is needed: a robot's /tf brings hundreds of messages a second.

    Where it has no answer it raises a `ValueError` that names the cause.
    """

    def __init__(self, lane: Lane) -> None:
        self._lane = lane
        self._news = threading.Condition()
        self._last_image = -math.inf

    def listen(self) -> None:
        _ = self._buffer

    def newest(self, target: str, source: str) -> Transform:
        """From `source` to `target`, which do not move against each other."""
        return SAME_FRAME if target == source else _transform_from(self._look_up(target, source, Time()))

    def at(self, target: str, image: Header) -> Transform:
        """From the image's frame to `target`, as it was when the image was taken."""
        source, stamp, seconds = image.frame_id, Time.from_msg(image.stamp), seconds_of(image)
        if seconds < self._last_image - _REWIND:
            self._buffer.clear()
        self._last_image = seconds
        newest = self._look_up(target, source, Time())
        behind = seconds - (seconds_of(newest.header) or seconds)  # A static transform has no stamp.
        if behind > _OLDEST:
            raise ValueError(f"the newest transform from {source!r} is {behind:.1f} s older than the image")
        if behind > 0:
            with self._news:
                if not self._news.wait_for(lambda: self._buffer.can_transform(target, source, stamp), _WAIT):
                    stamp = Time()
        return _transform_from(self._look_up(target, source, stamp))

    @cached_property
    def _buffer(self) -> Any:
        try:
            from tf2_ros import Buffer
        except ImportError:
            raise ValueError("tf2_ros is not installed; it comes with a sourced ROS 2") from None
        buffer = Buffer()
        self._lane.create_task(self._subscribe, "/tf", DurabilityPolicy.VOLATILE, buffer.set_transform)
        self._lane.create_task(
            self._subscribe, "/tf_static", DurabilityPolicy.TRANSIENT_LOCAL, buffer.set_transform_static
        )
        return buffer

    def _subscribe(self, topic: str, durability: DurabilityPolicy, store: Callable[[Any, str], None]) -> None:
        from tf2_msgs.msg import TFMessage

        self._lane.node.create_subscription(
            TFMessage,
            topic,
            partial(self._take, store),
            QoSProfile(depth=_QUEUE, durability=durability),
            callback_group=self._lane.group,
            event_callbacks=SubscriptionEventCallbacks(use_default_callbacks=False),
        )

    def _take(self, store: Callable[[Any, str], None], message: Any) -> None:
        with self._news:
            for transform in message.transforms:
                store(transform, "tf")
            self._news.notify_all()

    def _look_up(self, target: str, source: str, stamp: Time) -> Any:
        buffer = self._buffer
        from tf2_ros import TransformException

        try:
            return buffer.lookup_transform_core(target, source, stamp)
        except TransformException as error:
            raise ValueError(f"TF has no transform between {source!r} and {target!r}: {error}") from None


def _transform_from(message: Any) -> Transform:
    turn, shift = message.transform.rotation, message.transform.translation
    return Transform(matrix_of(turn.x, turn.y, turn.z, turn.w), np.array([shift.x, shift.y, shift.z]))
