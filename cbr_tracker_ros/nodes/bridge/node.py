"""The bridge node."""

from collections.abc import Sequence
from functools import partial
from importlib.util import find_spec

from diagnostic_msgs.msg import DiagnosticStatus
from rclpy.parameter import Parameter

from cbr_tracker_ros.core.result import TargetKind
from cbr_tracker_ros.msg import TrackedTargetArray
from cbr_tracker_ros.nodes.base import Health, ManagedNode
from cbr_tracker_ros.nodes.bridge.base import BridgeSettings, Camera, Output, cameras_in


class BridgeNode(ManagedNode):
    """Passes each camera's `tracker/targets` on to each standard interface whose messages are installed."""

    def __init__(self, overrides: Sequence[Parameter] = ()) -> None:
        super().__init__("bridge", [BridgeSettings], overrides)
        self._lane = self.create_lane()
        self._missing: list[str] = []
        cameras = cameras_in(self.parameters[BridgeSettings].cameras, self.get_namespace())
        self._outputs = self._create_outputs(self.parameters[BridgeSettings], cameras)
        self._shown = dict.fromkeys(cameras, 0)
        self._topics = {camera: self._subscribe(camera) for camera in cameras}

    def on_beat(self) -> None:
        for camera, topic in self._topics.items():
            if self._shown[camera] and not (self.active and self.count_publishers(topic)):
                self._lane.create_task(self._withdraw, camera)

    def health(self) -> Health:
        values: dict[str, object] = {"targets": sum(self._shown.values()), "not installed": ", ".join(self._missing)}
        if silent := [topic for topic in self._topics.values() if not self.count_publishers(topic)]:
            return Health(DiagnosticStatus.STALE, f"nothing publishes {', '.join(silent)}", values)
        return Health(DiagnosticStatus.OK, "bridging", values)

    def _subscribe(self, camera: Camera) -> str:
        topic, take = camera.topic("tracker/targets"), partial(self._take, camera)
        subscription = self.create_subscription(TrackedTargetArray, topic, take, 10, callback_group=self._lane.group)
        return str(subscription.topic_name)

    def _create_outputs(self, settings: BridgeSettings, cameras: Sequence[Camera]) -> list[Output]:
        outputs: list[Output] = []
        if self._installed("tf2_msgs"):
            from cbr_tracker_ros.nodes.bridge.transforms import Transforms

            outputs.append(Transforms(self, settings.target))
        if self._installed("vision_msgs"):
            from cbr_tracker_ros.nodes.bridge.detections import Detections

            outputs.append(Detections(self, settings.target, cameras))
        if settings.target == TargetKind.FACE and self._installed("hri_msgs"):
            from cbr_tracker_ros.nodes.bridge.faces import Faces

            outputs.append(Faces(self._lane, settings.humans, cameras))
        if not outputs:
            raise OSError(f"the bridge needs at least one of the packages {', '.join(self._missing)}")
        for package in self._missing:
            self.get_logger().warning(f"{package} is not installed, so its topics are not published")
        return outputs

    def _installed(self, package: str) -> bool:
        if find_spec(package) is None:
            self._missing.append(package)
        return package not in self._missing

    def _take(self, camera: Camera, targets: TrackedTargetArray) -> None:
        if self.active:
            self._publish(camera, targets)

    def _withdraw(self, camera: Camera) -> None:
        """Tell listeners that nobody is tracked any more; they would otherwise keep the last faces for good."""
        nobody = TrackedTargetArray()
        nobody.header.stamp = self.get_clock().now().to_msg()
        self._publish(camera, nobody)

    def _publish(self, camera: Camera, targets: TrackedTargetArray) -> None:
        self._shown[camera] = len(targets.targets)
        for output in self._outputs:
            output.publish(camera, targets)
