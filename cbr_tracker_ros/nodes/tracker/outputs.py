"""What the tracker node publishes for each frame. A message is made only for a subscriber."""

from geometry_msgs.msg import PoseStamped
from std_msgs.msg import Float32
from visualization_msgs.msg import MarkerArray

from cbr_tracker_ros import msg
from cbr_tracker_ros.core.crowd.targets import Targets
from cbr_tracker_ros.core.drawing import annotated
from cbr_tracker_ros.core.geometry.pose import Pose, Ranging
from cbr_tracker_ros.core.result import TargetKind
from cbr_tracker_ros.nodes.base import ManagedNode
from cbr_tracker_ros.nodes.frames import FrameOutput, Shot
from cbr_tracker_ros.nodes.markers import markers_for
from cbr_tracker_ros.nodes.messages import target_message
from cbr_tracker_ros.nodes.tracker.locator import Locator


class Outputs:
    def __init__(self, node: ManagedNode, kind: TargetKind) -> None:
        self.debug_images = FrameOutput(node, "tracker/debug_image")
        self.locator = Locator(node, kind)
        self._target = node.create_publisher(msg.TrackedTarget, "tracker/target", 10)
        self._targets = node.create_publisher(msg.TrackedTargetArray, "tracker/targets", 10)
        self._pose = node.create_publisher(PoseStamped, "tracker/pose", 10)
        self._confidence = node.create_publisher(Float32, "tracker/confidence", 10)
        self._markers = node.create_publisher(MarkerArray, "tracker/markers", 10)

    def publish(self, shot: Shot, targets: Targets) -> None:
        everyone = self._targets.get_subscription_count() or self._markers.get_subscription_count()
        anyone = self._target.get_subscription_count() or self._pose.get_subscription_count()
        header = self.locator.header(shot)
        in_view = {
            target: target_message(target, header)
            for target in targets.all
            if everyone or (anyone and target is targets.main)
        }
        poses = self.locator.place(shot, in_view)
        main = in_view[targets.main] if targets.main in in_view else target_message(targets.main, header)
        self._publish_main(main, poses.get(targets.main) if targets.main else None)
        if everyone:
            self._publish_all(shot, list(in_view.values()))
        if self.debug_images.wanted:
            self.debug_images.send(Shot(annotated(shot.frame, targets), shot.header))

    def _publish_main(self, main: msg.TrackedTarget, pose: Pose | None) -> None:
        if self._target.get_subscription_count():
            self._target.publish(main)
        # A `PoseStamped` has no state and no covariance, so it must be safe to act on.
        sure = pose and pose.ranging is not Ranging.GUESS and main.state == msg.TrackedTarget.TRACKING
        if sure and self._pose.get_subscription_count():
            self._pose.publish(PoseStamped(header=main.header, pose=main.pose.pose))
        if self._confidence.get_subscription_count():
            self._confidence.publish(Float32(data=main.confidence))

    def _publish_all(self, shot: Shot, targets: list[msg.TrackedTarget]) -> None:
        height, width = shot.frame.shape[:2]
        array = msg.TrackedTargetArray(header=shot.header, targets=targets, image_width=width, image_height=height)
        self._targets.publish(array)
        if self._markers.get_subscription_count():
            self._markers.publish(markers_for(array))
