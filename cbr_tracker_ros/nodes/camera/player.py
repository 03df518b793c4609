"""Plays a file, or reads a camera, for the camera node."""

import time
from collections.abc import Callable

from rclpy.time import Time
from std_msgs.msg import Header

from cbr_tracker_ros.core.frame import Frame
from cbr_tracker_ros.core.video.live import Live
from cbr_tracker_ros.core.video.source import Source, open_source
from cbr_tracker_ros.nodes.base import ManagedNode
from cbr_tracker_ros.nodes.frames import Shot
from cbr_tracker_ros.nodes.lane import spawn
from cbr_tracker_ros.nodes.settings import CameraSettings

_PAUSE = 0.1


class Player:
    """A file loses no frame: it slows down for a slow listener, and waits while unwanted. A camera cannot wait."""

    def __init__(self, node: ManagedNode, wanted: Callable[[], bool], send: Callable[[Shot], None]) -> None:
        self._node = node
        self._wanted = wanted
        self._send = send
        self._source = self._open()  # Now, so that a wrong source is an error at the start.
        self.name, self.fps = self._source.name, self._source.fps
        #: Called after a file's last frame.
        self.on_end: Callable[[], None] = lambda: node.get_logger().info(f"Reached the end of {self.name}.")

    def start(self) -> None:
        self._node.running.callback(spawn(self._read_camera if self._source.live else self._play_file).join)
        self._node.running.callback(self._source.stop)

    def _play_file(self) -> None:
        stopping, due = self._node.stopping, time.monotonic()
        while True:
            last = None
            with self._source as source:
                for frame, seconds in source.timed():
                    step, last = 1 / self.fps if last is None else seconds - last, seconds
                    due += step
                    stopping.wait(due - time.monotonic())
                    while not (self._wanted() or stopping.wait(_PAUSE)):
                        pass
                    if stopping.is_set():
                        return
                    due = max(due, time.monotonic() - 0.5 / self.fps)
                    self._send(self._stamped(frame))
            if not self._node.parameters[CameraSettings].loop:
                return self.on_end()
            self._source = self._open()

    def _read_camera(self) -> None:
        with self._source as source:
            for frame, seconds in source.timed():
                self._send(self._stamped(frame, time.monotonic() - seconds))

    def _open(self) -> Source:
        source = open_source(self._node.parameters[CameraSettings].source)
        source.warn = self._node.warn_seldom
        if isinstance(source, Live):
            source.retries = True  # A robot may be up before its camera is.
        return source

    def _stamped(self, frame: Frame, age: float = 0.0) -> Shot:
        stamp = Time(nanoseconds=max(self._node.get_clock().now().nanoseconds - round(age * 1e9), 0)).to_msg()
        return Shot(frame, Header(stamp=stamp, frame_id=self._node.parameters[CameraSettings].frame_id))
