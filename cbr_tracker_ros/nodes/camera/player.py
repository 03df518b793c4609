"""Plays a file at its own rate, or reads a device, for the camera node."""

import itertools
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
        # Opened now, so that a wrong source is an error at the start.
        self._unread: Source | None = open_source(self._name)
        self._live = self._unread.live
        self.fps = self._unread.fps
        #: Called after a file's last frame.
        self.on_end: Callable[[], None] = lambda: node.get_logger().info(f"Reached the end of {self._name}.")

    def start(self) -> None:
        self._node.running.callback(spawn(self._read_device if self._live else self._play_file).join)

    def _play_file(self) -> None:
        stopping, due = self._node.stopping, time.monotonic()
        while True:
            with self._open() as source:
                for frame in source:
                    stopping.wait(due - time.monotonic())
                    while not (self._wanted() or stopping.wait(_PAUSE)):
                        pass
                    if stopping.is_set():
                        return
                    due = max(due, time.monotonic() - 0.5 / self.fps) + 1 / self.fps
                    self._send(self._stamped(frame))
            if not self._node.parameters[CameraSettings].loop:
                return self.on_end()

    def _read_device(self) -> None:
        stopping, newest = self._node.stopping, Newest(self._send)
        while not stopping.is_set():
            try:
                with self._open() as source:
                    for frame in itertools.takewhile(lambda _: not stopping.is_set(), source):
                        newest.put(self._stamped(frame))
            except OSError as error:
                self._node.warn_seldom(f"{error}; trying again")
                stopping.wait(_SECONDS_UNTIL_RETRY)
        newest.stop()

    def _open(self) -> Source:
        opened, self._unread = self._unread, None
        return opened or open_source(self._name)

    def _stamped(self, frame: Frame) -> Shot:
        stamp = self._node.get_clock().now().to_msg()
        return Shot(frame, Header(stamp=stamp, frame_id=self._node.parameters[CameraSettings].frame_id))
