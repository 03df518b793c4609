"""From a box in the image to a pose in the camera's optical frame: x right, y down, z forward."""

from cbr_tracker_ros.core.geometry.camera import Camera
from cbr_tracker_ros.core.geometry.pose import Pose, PoseSettings, estimate_pose

__all__ = ["Camera", "Pose", "PoseSettings", "estimate_pose"]
