"""The bridge node."""

from collections.abc import Sequence
from importlib.util import find_spec
from typing import NoReturn

from diagnostic_msgs.msg import DiagnosticStatus
from rclpy.parameter import Parameter

from cbr_tracker_ros.core.result import TargetKind
from cbr_tracker_ros.msg import TrackedTargetArray
from cbr_tracker_ros.nodes.base import Health, ManagedNode
from cbr_tracker_ros.nodes.bridge.base import BridgeSettings, Output
from cbr_tracker_ros.nodes.process import run


class BridgeNode(ManagedNode):
    """Passes `tracker/targets` on to each standard interface whose messages are installed."""

    def __init__(self, overrides: Sequence[Parameter] = ()) -> None:
        super().__init__("bridge", [BridgeSettings], overrides)
        self._lane = self.create_lane()
        self._missing: list[str] = []
        self._outputs = self._create_outputs(self.parameters[BridgeSettings])
        self._shown = 0
        self._targets = self.create_subscription(
            TrackedTargetArray, "tracker/targets", self._take, 10, callback_group=self._lane.group
        )

    def on_beat(self) -> None:
        if self._shown and not (self.active and self.count_publishers(self._targets.topic_name)):
            self._lane.create_task(self._withdraw)

    def health(self) -> Health:
        values: dict[str, object] = {"targets": self._shown, "not installed": ", ".join(self._missing)}
        if not self.count_publishers(self._targets.topic_name):
            return Health(DiagnosticStatus.STALE, f"nothing publishes {self._targets.topic_name}", values)
        return Health(DiagnosticStatus.OK, "bridging", values)

    def _create_outputs(self, settings: BridgeSettings) -> list[Output]:
        outputs: list[Output] = []
        if self._installed("tf2_msgs"):
            from cbr_tracker_ros.nodes.bridge.transforms import Transforms

            outputs.append(Transforms(self, settings.target))
        if self._installed("vision_msgs"):
            from cbr_tracker_ros.nodes.bridge.detections import Detections

            outputs.append(Detections(self, settings.target))
        if settings.target == TargetKind.FACE and self._installed("hri_msgs"):
            from cbr_tracker_ros.nodes.bridge.faces import Faces

            outputs.append(Faces(self._lane, settings.humans))
        if not outputs:
            raise OSError(f"the bridge needs at least one of the packages {', '.join(self._missing)}")
        for package in self._missing:
            self.get_logger().warning(f"{package} is not installed, so its topics are not published")
        return outputs

    def _installed(self, package: str) -> bool:
        if find_spec(package) is None:
            self._missing.append(package)
        return package not in self._missing

    def _take(self, targets: TrackedTargetArray) -> None:
        if self.active:
            self._publish(targets)

    def _withdraw(self) -> None:
        """Tell listeners that nobody is tracked any more; they would otherwise keep the last faces for good."""
        nobody = TrackedTargetArray()
        nobody.header.stamp = self.get_clock().now().to_msg()
        self._publish(nobody)

    def _publish(self, targets: TrackedTargetArray) -> None:
        self._shown = len(targets.targets)
        for output in self._outputs:
            output.publish(targets)


def main() -> NoReturn:
    run(lambda: [BridgeNode()])
