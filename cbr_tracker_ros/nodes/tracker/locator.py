"""Gives targets their poses, from the camera's calibration and an aligned depth image."""

import posixpath

from rclpy.serialization import deserialize_message
from sensor_msgs.msg import CameraInfo, Image

from cbr_tracker_ros import msg
from cbr_tracker_ros.core.crowd.targets import Target
from cbr_tracker_ros.core.frame import Floats
from cbr_tracker_ros.core.geometry import Camera, PoseSettings, estimate_pose
from cbr_tracker_ros.core.result import State, TargetKind
from cbr_tracker_ros.nodes.base import ManagedNode
from cbr_tracker_ros.nodes.calibration import camera_from_info, pose_message
from cbr_tracker_ros.nodes.depth_images import depth_from_image
from cbr_tracker_ros.nodes.frames import Shot
from cbr_tracker_ros.nodes.inputs import MatchedInput, image_topic, info_topic
from cbr_tracker_ros.nodes.messages import seconds_of

_LARGEST_DEPTH_OFFSET = 0.2


class Locator:
    """Keeps the newest message of each input as bytes, and unpacks it only when there is a target to place."""

    def __init__(self, node: ManagedNode, kind: TargetKind) -> None:
        self._node = node
        self._kind = kind
        self._rectified_topic = "_rect" in posixpath.basename(image_topic(node))
        self._info = _Kept(node, CameraInfo, info_topic(node))
        self._depth = _Kept(node, Image, node.resolve_topic_name("depth_image"))

    def place(self, shot: Shot, targets: dict[Target, msg.TrackedTarget]) -> None:
        """Fill in the pose of each target's message, if there is a calibration."""
        settings = self._node.parameters[PoseSettings]
        camera = self._camera(shot, settings) if targets else None
        if camera is None:
            return
        depth = self._depth_of(shot)
        for target, message in targets.items():
            hidden = target.result.state is not State.TRACKING
            pose = estimate_pose(
                camera, target.result.box, settings, self._kind, target.landmarks, depth, hidden=hidden
            )
            message.pose, message.pose_valid = pose_message(pose), True

    def _camera(self, shot: Shot, settings: PoseSettings) -> Camera | None:
        if self._info.data is None:
            return None
        info = deserialize_message(self._info.data, CameraInfo)
        height, width = shot.frame.shape[:2]
        camera = camera_from_info(info, width, height, settings.rectified or self._rectified_topic)
        if camera is None and info.k[0] != 0:
            self._node.warn_seldom(
                f"No pose: the {info.width}x{info.height} {info.distortion_model} calibration on {self._info.topic} "
                f"cannot be used for a {width}x{height} image."
            )
        return camera

    def _depth_of(self, shot: Shot) -> Floats | None:
        if self._depth.data is None:
            return None
        image = deserialize_message(self._depth.data, Image)
        try:
            if abs(seconds_of(image.header) - seconds_of(shot.header)) > _LARGEST_DEPTH_OFFSET:
                self._depth.data = None
                raise ValueError(f"its stamp is over {_LARGEST_DEPTH_OFFSET} s from the image's")
            return depth_from_image(image)
        except ValueError as error:
            self._node.warn_seldom(f"Skipped the depth image on {self._depth.topic}: {error}")
            return None


class _Kept:
    def __init__(self, node: ManagedNode, message_type: type, topic: str) -> None:
        self.topic = topic
        self.data: bytes | None = None
        MatchedInput(node.create_lane(), message_type, topic, self._keep, raw=True).listen()

    def _keep(self, data: bytes, _missed: int) -> None:
        self.data = data
