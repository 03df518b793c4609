#!/usr/bin/env python3
"""Turns a pan-tilt head towards the main target, and holds it still while the target is not in sight.

The head carries a calibrated camera. As in REP 103, a positive pan turns it left and a positive tilt turns it down.
It steers by poses in the camera's frame, so leave the tracker's `fixed_frame` empty.
"""

import contextlib
import math

import rclpy
from builtin_interfaces.msg import Duration
from rclpy.executors import ExternalShutdownException
from rclpy.node import Node
from rclpy.qos import qos_profile_sensor_data
from rclpy.signals import SignalHandlerOptions
from sensor_msgs.msg import JointState
from trajectory_msgs.msg import JointTrajectory, JointTrajectoryPoint

from cbr_tracker_ros.msg import TrackedTarget, TrackedTargetArray

LIMITS = {"head_pan": 1.5, "head_tilt": 0.7}  # radians to either side
GAIN = 0.5  # The image is a little older than the joint angles, so a full step would overshoot.


class PanTilt(Node):
    def __init__(self) -> None:
        super().__init__("pan_tilt")
        self.angles: dict[str, float] = {}
        self.following = False
        self.commands = self.create_publisher(JointTrajectory, "head_controller/joint_trajectory", 1)
        self.create_subscription(JointState, "joint_states", self.on_joints, qos_profile_sensor_data)
        self.create_subscription(TrackedTarget, "tracker/target", self.on_target, 1)
        self.camera_frame = ""
        self.arrays = self.create_subscription(TrackedTargetArray, "tracker/targets", self.on_first_array, 1)

    def on_joints(self, joints: JointState) -> None:
        self.angles.update(zip(joints.name, joints.position, strict=False))

    def on_first_array(self, targets: TrackedTargetArray) -> None:
        self.camera_frame = targets.header.frame_id
        self.destroy_subscription(self.arrays)

    def on_target(self, target: TrackedTarget) -> None:
        if not self.angles.keys() >= LIMITS.keys():
            return
        in_sight = target.state == TrackedTarget.TRACKING and target.pose_valid
        if self.camera_frame not in ("", target.header.frame_id):
            self.get_logger().error(f"Poses are not in {self.camera_frame}: unset fixed_frame.", once=True)
            in_sight = False
        if in_sight:
            at = target.pose.pose.position  # x right, y down, z forward
            self.turn_by(-GAIN * math.atan2(at.x, at.z), GAIN * math.atan2(at.y, at.z))
        elif self.following:
            self.turn_by(0.0, 0.0)
        self.following = in_sight

    def turn_by(self, *steps: float) -> None:
        """Command angles, not speeds, so that the head also stops if this node does."""
        goal = JointTrajectoryPoint(time_from_start=Duration(nanosec=150_000_000))
        for (joint, limit), step in zip(LIMITS.items(), steps, strict=True):
            goal.positions.append(min(max(self.angles[joint] + step, -limit), limit))
        self.commands.publish(JointTrajectory(joint_names=list(LIMITS), points=[goal]))


if __name__ == "__main__":
    rclpy.init(signal_handler_options=SignalHandlerOptions.SIGINT)  # Its SIGTERM handler can leave `spin` asleep.
    with contextlib.suppress(KeyboardInterrupt, ExternalShutdownException):
        rclpy.spin(PanTilt())
    rclpy.try_shutdown()
