"""Targets as TF frames."""

from geometry_msgs.msg import Quaternion, Transform, TransformStamped, Vector3
from rclpy.node import Node
from std_msgs.msg import Header
from tf2_msgs.msg import TFMessage

from cbr_tracker_ros.core.result import TargetKind
from cbr_tracker_ros.msg import TrackedTarget, TrackedTargetArray
from cbr_tracker_ros.nodes.bridge.base import Camera, in_sight

# A face's x points forward and its z up; its gaze is an optical frame, with z forward and y down (REP 155).
_FACE_TO_GAZE = Transform(rotation=Quaternion(x=-0.5, y=0.5, z=-0.5, w=0.5))


class Transforms:
    """Broadcasts `face_<id>` or `object_<id>` for each target with a pose, and `gaze_<id>` if its turn is known."""

    def __init__(self, node: Node, kind: str) -> None:
        self._kind = kind
        self._publisher = node.create_publisher(TFMessage, "/tf", 100)

    def publish(self, camera: Camera, targets: TrackedTargetArray) -> None:
        placed = [target for target in in_sight(targets) if target.pose_valid]
        frames = [frame for target in placed for frame in self._frames(camera.id_of(target), target)]
        if frames and targets.header.frame_id:
            self._publisher.publish(TFMessage(transforms=frames))

    def _frames(self, name: str, target: TrackedTarget) -> list[TransformStamped]:
        at = target.pose.pose.position
        placed = Transform(translation=Vector3(x=at.x, y=at.y, z=at.z), rotation=target.pose.pose.orientation)
        frame = TransformStamped(header=target.header, child_frame_id=f"{self._kind}_{name}", transform=placed)
        if self._kind != TargetKind.FACE or not target.orientation_valid:
            return [frame]
        on_face = Header(stamp=target.header.stamp, frame_id=frame.child_frame_id)
        return [frame, TransformStamped(header=on_face, child_frame_id=f"gaze_{name}", transform=_FACE_TO_GAZE)]
