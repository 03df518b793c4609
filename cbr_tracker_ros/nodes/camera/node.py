"""The camera node: turns a driver's images, a file or a device into frames."""

from collections.abc import Sequence

from diagnostic_msgs.msg import DiagnosticStatus
from rclpy.parameter import Parameter

from cbr_tracker_ros.nodes.base import Health, ManagedNode
from cbr_tracker_ros.nodes.camera.driver import Driver
from cbr_tracker_ros.nodes.camera.namesake import Namesake
from cbr_tracker_ros.nodes.camera.player import Player
from cbr_tracker_ros.nodes.frames import FrameOutput, Shot
from cbr_tracker_ros.nodes.inputs import frames_topic
from cbr_tracker_ros.nodes.meter import Meter
from cbr_tracker_ros.nodes.settings import SETTINGS, CameraSettings

_SECONDS_UNTIL_STALE = 1.0


class CameraNode(ManagedNode):
    """Reads images only while it is active and some node wants its frames."""

    def __init__(self, overrides: Sequence[Parameter] = ()) -> None:
        super().__init__("camera", SETTINGS["camera"], overrides)
        self.frames = FrameOutput(self, frames_topic(self))
        self._namesake = Namesake(self, frames_topic(self))
        self._meter = Meter(self.get_clock())
        self._driver = Driver(self, self._send)
        self.player = Player(self, lambda: self._wanted, self._send) if self.parameters[CameraSettings].source else None

    def start(self) -> None:
        super().start()
        if self.player:
            self.player.start()

    def on_beat(self) -> None:
        self._driver.listen(self._wanted and not self.player)

    def on_second(self) -> None:
        self._namesake.check()
        self._driver.warn_of_silence()

    def health(self) -> Health:
        source = self.player.name if self.player else self._driver.topic
        if self._meter.silence > _SECONDS_UNTIL_STALE:
            return Health(DiagnosticStatus.STALE, f"no images from {source}", self._meter.values())
        return Health(DiagnosticStatus.OK, f"reading {source}", self._meter.values())

    @property
    def _wanted(self) -> bool:
        return self.active and self.frames.wanted

    def _send(self, shot: Shot) -> None:
        if self.active:
            self._meter.note(shot)
            self.frames.send(shot)
