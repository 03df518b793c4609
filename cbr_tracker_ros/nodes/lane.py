"""Executors that each serve a few of a node's entities on a thread of their own."""

import threading
from collections.abc import Callable
from typing import Any

from rclpy.callback_groups import CallbackGroup, MutuallyExclusiveCallbackGroup
from rclpy.event_handler import PublisherEventCallbacks
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.publisher import Publisher


def spawn(work: Callable[[], object]) -> threading.Thread:
    """Start a thread that does not keep the process alive."""
    thread = threading.Thread(target=work, daemon=True)
    thread.start()
    return thread


class Lane(SingleThreadedExecutor):
    """Serves one callback group of a node.

    An executor rebuilds its wait set on every wake-up, and a lifecycle node has over a dozen services.
    On a lane of their own, images pay for none of them, and wait for none.
    """

    def __init__(self, node: Node, group: CallbackGroup | None = None) -> None:
        super().__init__(context=node.context)
        self.node = node
        self.group = group or MutuallyExclusiveCallbackGroup()
        self._open = True
        self._thread: threading.Thread | None = None

    def get_nodes(self) -> list[Node]:
        return [self.node]

    def can_execute(self, entity: Any) -> bool:
        return entity.callback_group is self.group and bool(super().can_execute(entity))

    def create_publisher(self, message_type: Any, topic: str, depth: int) -> Publisher:
        """One that this lane may destroy. rclpy's default event handlers would leave it in another lane's wait set."""
        no_events = PublisherEventCallbacks(use_default_callbacks=False)
        return self.node.create_publisher(message_type, topic, depth, event_callbacks=no_events)

    def start(self) -> None:
        self._thread = spawn(self._serve)

    def stop(self) -> None:
        """Return when the running callback, if any, has ended."""
        self.create_task(self._close)
        if self._thread:
            self._thread.join()
        self.shutdown()

    def _close(self) -> None:
        self._open = False

    def _serve(self) -> None:
        while self._open:
            self.spin_once()
