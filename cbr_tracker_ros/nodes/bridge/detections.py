"""Targets as vision_msgs detections."""

from collections.abc import Sequence

import numpy as np
from geometry_msgs.msg import PoseWithCovariance
from rclpy.node import Node
from vision_msgs.msg import Detection2D, Detection2DArray, ObjectHypothesis, ObjectHypothesisWithPose

from cbr_tracker_ros.core.geometry.pose import UNKNOWN_VARIANCE
from cbr_tracker_ros.msg import TrackedTarget, TrackedTargetArray
from cbr_tracker_ros.nodes.bridge.base import Camera, in_sight
from cbr_tracker_ros.nodes.messages import box_from

_UNKNOWN_POSE = PoseWithCovariance(covariance=UNKNOWN_VARIANCE * np.eye(6).ravel())


class Detections:
    """Publishes one array for each frame, also an empty one."""

    def __init__(self, node: Node, kind: str, cameras: Sequence[Camera]) -> None:
        self._kind = kind
        self._publishers = {
            camera: node.create_publisher(Detection2DArray, camera.topic("bridge/detections"), 10) for camera in cameras
        }

    def publish(self, camera: Camera, targets: TrackedTargetArray) -> None:
        if self._publishers[camera].get_subscription_count():
            detections = [self._detection(camera, target) for target in in_sight(targets)]
            self._publishers[camera].publish(Detection2DArray(header=targets.header, detections=detections))

    def _detection(self, camera: Camera, target: TrackedTarget) -> Detection2D:
        result = ObjectHypothesisWithPose(
            hypothesis=ObjectHypothesis(class_id=self._kind, score=target.confidence),
            pose=target.pose if target.pose_valid else _UNKNOWN_POSE,
        )
        detection = Detection2D(header=target.header, id=camera.id_of(target), results=[result])
        box, bbox = box_from(target.box), detection.bbox
        (bbox.center.position.x, bbox.center.position.y), bbox.size_x, bbox.size_y = box.centre, box.w, box.h
        return detection
