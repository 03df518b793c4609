import sys
import time
from pathlib import Path

import numpy as np
import pytest
from scipy.spatial.transform import Rotation
from sensor_msgs.msg import JointState
from std_msgs.msg import Header
from trajectory_msgs.msg import JointTrajectory

from cbr_tracker_ros.msg import TrackedTarget, TrackedTargetArray

EXAMPLE = Path(__file__).parents[2] / "examples" / "pan_tilt.py"


class Head:
    """A simulated head that goes halfway to its goal in each frame, and reports where its camera sees a person."""

    def __init__(self, robot, person):
        self.process = robot.run(sys.executable, EXAMPLE, "--ros-args", "-r", f"__ns:={robot.namespace}")
        self._robot = robot
        self.person, self.state, self.angles = person, TrackedTarget.TRACKING, np.zeros(2)
        self.commands = robot.listen(JointTrajectory, "head_controller/joint_trajectory")
        self._joints = robot.publisher(JointState, "joint_states")
        self._target = robot.publisher(TrackedTarget, "tracker/target")

    @property
    def goal(self):
        return np.array(self.commands[-1].points[0].positions if self.commands else (0, 0))

    def step(self):
        self.angles += (self.goal - self.angles) / 2
        self._joints.publish(JointState(name=["wheel", "head_tilt", "head_pan"], position=[9.0, *self.angles[::-1]]))
        forward, left, up = Rotation.from_euler("ZY", self.angles).inv().apply(self.person)
        target = TrackedTarget(state=self.state, pose_valid=self.state != TrackedTarget.LOST)
        at = target.pose.pose.position
        at.x, at.y, at.z = -left, -up, forward
        self._target.publish(target)
        time.sleep(0.03)

    def until(self, condition):
        self._robot.until(lambda: self.step() or condition())


def test_the_head_turns_to_the_target_as_far_as_its_joints_allow(robot):
    head = Head(robot, person=(2.0, 1.0, 0.5))
    head.until(lambda: head.angles == pytest.approx([np.arctan(1 / 2), -np.arctan(0.5 / 5**0.5)], abs=0.01))
    head.person = (-1.0, 2.0, 0.0)
    head.until(lambda: head.angles == pytest.approx([1.5, 0], abs=0.01))
    assert max(command.points[0].positions[0] for command in head.commands) == 1.5


def test_the_head_does_not_steer_by_poses_in_a_fixed_frame(robot):
    head = Head(robot, person=(1.0, 3.0, 0.0))
    head.state = TrackedTarget.LOST
    arrays = robot.publisher(TrackedTargetArray, "tracker/targets")
    array = TrackedTargetArray(header=Header(frame_id="eye"))
    head.until(lambda: arrays.publish(array) or "unset fixed_frame" in head.process.output)
    head.state = TrackedTarget.TRACKING
    for _ in range(10):
        head.step()
    assert not head.commands


@pytest.mark.parametrize("state", [TrackedTarget.LOST, TrackedTarget.OCCLUDED])
def test_the_head_stops_while_the_target_is_out_of_sight(robot, state):
    head = Head(robot, person=(1.0, 3.0, 0.0))
    head.until(lambda: head.angles[0] > 0.1)
    head.state = state
    head.until(lambda: head.goal == pytest.approx(head.angles, abs=1e-4))
    commands, stopped_at = len(head.commands), head.angles[0]
    for _ in range(10):
        head.step()
    assert len(head.commands) == commands
    assert stopped_at < 1.1  # The person stands at 1.25.
    head.state = TrackedTarget.TRACKING
    head.until(lambda: head.angles[0] > 1.2)
