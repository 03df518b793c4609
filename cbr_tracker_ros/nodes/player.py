"""Plays a file at its own rate, or reads a device, for the camera node."""

import time
from collections.abc import Callable

from std_msgs.msg import Header

from cbr_tracker_ros.core.frame import Frame
from cbr_tracker_ros.core.video.source import Source, open_source
from cbr_tracker_ros.nodes.base import ManagedNode
from cbr_tracker_ros.nodes.frames import Shot
from cbr_tracker_ros.nodes.lane import spawn
from cbr_tracker_ros.nodes.newest import Newest
from cbr_tracker_ros.nodes.settings import CameraSettings

_PAUSE = 0.1
_SECONDS_UNTIL_RETRY = 1.0


class Player:
    """A file loses no frame: it slows down for a slow listener, and waits while unwanted. A device cannot wait."""

    def __init__(self, node: ManagedNode, wanted: Callable[[], bool], send: Callable[[Shot], None]) -> None:
        self._node = node
        self._wanted = wanted
        self._send = send
        self._name = node.parameters[CameraSettings].source
        self._source: Source | None = open_source(self._name)
        self._live = self._source.live
        self.fps = self._source.fps
        #: Called after a file's last frame.
        self.on_end: Callable[[], None] = lambda: node.get_logger().info(f"Reached the end of {self._name}.")

    def start(self) -> None:
        self._node.running.callback(spawn(self._read_device if self._live else self._play_file).join)

    def _play_file(self) -> None:
        while self._read_once(self._pace) and self._node.parameters[CameraSettings].loop:
            pass
        if not self._node.stopping.is_set():
            self.on_end()

    def _read_device(self) -> None:
        newest = Newest(self._send)
        while True:
            self._read_once(lambda frame: newest.put(self._stamped(frame)))
            if self._node.stopping.wait(_SECONDS_UNTIL_RETRY):
                return newest.stop()
            self._node.warn_seldom(f"{self._name} gives no images; trying again.")

    def _read_once(self, take: Callable[[Frame], None]) -> bool:
        """Whether the source was read to its end."""
        opened, self._source = self._source, None
        self._due = time.monotonic()
        try:
            with opened or open_source(self._name) as source:
                for frame in source:
                    take(frame)
                    if self._node.stopping.is_set():
                        return False
        except (ValueError, OSError) as error:
            self._node.warn_seldom(str(error))
            return False
        return True

    def _pace(self, frame: Frame) -> None:
        self._node.stopping.wait(self._due - time.monotonic())
        while not self._wanted():
            if self._node.stopping.wait(_PAUSE):
                return
        self._due = max(self._due, time.monotonic() - 0.5 / self.fps) + 1 / self.fps
        self._send(self._stamped(frame))

    def _stamped(self, frame: Frame) -> Shot:
        stamp = self._node.get_clock().now().to_msg()
        return Shot(frame, Header(stamp=stamp, frame_id=self._node.parameters[CameraSettings].frame_id))
