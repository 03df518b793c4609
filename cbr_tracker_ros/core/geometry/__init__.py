"""From a box in the image to a pose in the camera's optical frame: x right, y down, z forward."""

from cbr_tracker_ros.core.geometry.camera import Camera, Transform
from cbr_tracker_ros.core.geometry.depth import Depth
from cbr_tracker_ros.core.geometry.pose import Pose, PoseSettings, estimate_pose

__all__ = ["Camera", "Depth", "Pose", "PoseSettings", "Transform", "estimate_pose"]
