"""Targets as TF frames."""

from geometry_msgs.msg import Quaternion, Transform, TransformStamped, Vector3
from rclpy.node import Node
from std_msgs.msg import Header
from tf2_msgs.msg import TFMessage

from cbr_tracker_ros.core.result import TargetKind
from cbr_tracker_ros.msg import TrackedTarget, TrackedTargetArray
from cbr_tracker_ros.nodes.bridge.base import in_sight, public_id

# A face's x points forward and its z up; its gaze is an optical frame, with z forward and y down (REP 155).
_FACE_TO_GAZE = Transform(rotation=Quaternion(x=-0.5, y=0.5, z=-0.5, w=0.5))


class Transforms:
    """Broadcasts `face_<id>` and `gaze_<id>`, or `object_<id>`, for each target that has a pose."""

    def __init__(self, node: Node, kind: str) -> None:
        self._node = node
        self._kind = kind
        self._publisher = node.create_publisher(TFMessage, "/tf", 100)

    def publish(self, targets: TrackedTargetArray) -> None:
        frames = [frame for target in in_sight(targets) if target.pose_valid for frame in self._frames(target)]
        if frames and targets.header.frame_id:
            self._publisher.publish(TFMessage(transforms=frames))

    def _frames(self, target: TrackedTarget) -> list[TransformStamped]:
        name, at = public_id(self._node, target), target.pose.pose.position
        placed = Transform(translation=Vector3(x=at.x, y=at.y, z=at.z), rotation=target.pose.pose.orientation)
        frame = TransformStamped(header=target.header, child_frame_id=f"{self._kind}_{name}", transform=placed)
        if self._kind != TargetKind.FACE:
            return [frame]
        on_face = Header(stamp=target.header.stamp, frame_id=frame.child_frame_id)
        return [frame, TransformStamped(header=on_face, child_frame_id=f"gaze_{name}", transform=_FACE_TO_GAZE)]
