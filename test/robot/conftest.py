import signal
import subprocess
import sys
import time

import pytest
import rclpy
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node


class Robot(Node):
    """The rest of a robot, which talks to the programs under test over DDS."""

    def __init__(self, context):
        super().__init__("robot", context=context)
        self.programs = []
        self._spinner = SingleThreadedExecutor(context=context)
        self._spinner.add_node(self)

    def launch(self, path, *ros_arguments):
        self.programs.append(subprocess.Popen([sys.executable, path, "--ros-args", *ros_arguments]))

    def listen(self, message_type, topic):
        heard = []
        self.create_subscription(message_type, topic, heard.append, 10)
        return heard

    def spin_for(self, seconds):
        end = time.monotonic() + seconds
        while (left := end - time.monotonic()) > 0:
            self._spinner.spin_once(left)

    def until(self, condition, doing=lambda: None):
        deadline = time.monotonic() + 30
        while not condition():
            assert time.monotonic() < deadline, "timed out"
            assert all(program.poll() is None for program in self.programs)
            doing()
            self.spin_for(0.03)


@pytest.fixture
def robot():
    context = rclpy.Context()
    rclpy.init(context=context)
    robot = Robot(context)
    yield robot
    for program in robot.programs:
        program.send_signal(signal.SIGINT)
    exit_codes = [program.wait(10) for program in robot.programs]
    robot.destroy_node()
    context.shutdown()
    assert not any(exit_codes)
