"""The nodes among a robot's other nodes: shared names, shared files and lossy links."""

import signal
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from rcl_interfaces.srv import GetParameters
from robot_side import BEST_EFFORT, Driver, is_on
from sensor_msgs.msg import CompressedImage
from test_nodes_camera_streams import jpeg

from cbr_tracker_ros.nodes.losses import Losses
from cbr_tracker_ros.nodes.transports import largest_socket_buffer, profile, profile_variables

BLACK = np.zeros((48, 64, 3), np.uint8)


@pytest.mark.parametrize("executables", [["nodes"], ["camera", "tracker", "detector"]])
def test_a_driver_on_our_own_topic_gets_one_answer_for_each_image(robot, executables):
    for name in executables:
        robot.start(name, "-r", "image_raw:=camera/image")
    driver = Driver(robot, "camera/image")
    assert is_on(driver.find_face(), driver.truth)
    assert robot.node.count_publishers("camera/image") == 1
    first = driver.step()
    for _ in range(10):
        driver.step()
    assert sum(answer == first for answer in driver.answers) == 1


def test_a_driver_called_camera_shares_our_parameter_file_and_keeps_its_parameters(robot):
    lines = ["/**/camera:", "  ros__parameters:", "    width: 800", "    colour: {gain: 2}", "    transport: raw"]
    (robot.folder / "robot.yaml").write_text("\n".join(lines))
    nodes = robot.start("nodes", "--params-file", "robot.yaml")
    code = "import rclpy; rclpy.init(); n = rclpy.create_node('camera'); n.declare_parameter('width', 0); rclpy.spin(n)"
    robot.run(sys.executable, "-c", code, "--ros-args", "-r", f"__ns:={robot.namespace}", "--params-file", "robot.yaml")
    assert robot.call("cbr_camera/get_parameters", GetParameters, names=["transport"]).values[0].string_value == "raw"
    robot.until(lambda: "now finds this one" in nodes.output)
    for _ in range(10):
        assert robot.call("camera/get_parameters", GetParameters, names=["width"]).values[0].integer_value == 800
    assert "colour.gain, width" in nodes.output
    assert nodes.stop() == 0


def test_a_misspelling_in_the_cameras_section_is_still_an_error(robot):
    (robot.folder / "typo.yaml").write_text("/**/camera:\n  ros__parameters:\n    sorce: hall.avi\n")
    nodes = robot.start("camera", "--params-file", "typo.yaml")
    assert nodes.wait() == 1
    assert "did you mean source" in nodes.output


def test_a_plain_section_that_misses_the_namespace_is_named(robot):
    (robot.folder / "plain.yaml").write_text("tracker:\n  ros__parameters:\n    max_targets: 3\n")
    nodes = robot.start("tracker", "--params-file", "plain.yaml")
    robot.until(lambda: "Write `/**/tracker:`" in nodes.output)
    assert f"namespace {robot.namespace}" in nodes.output


def test_two_cameras_on_one_topic_give_one_warning_and_no_drops(robot):
    nodes = robot.start()
    first = Driver(robot)
    for _ in range(40):
        first.show(BLACK)
    before = robot.diagnose("camera", lambda status: True)[1]["dropped_frames"]
    second = Driver(robot)
    for _ in range(20):
        first.show(BLACK)
        second.show(BLACK)
    assert nodes.output.count(f"Several publishers send images on {robot.namespace}/image_raw") == 1
    assert robot.diagnose("camera", lambda status: True)[1]["dropped_frames"] == before
    assert "are lost" not in nodes.output


@pytest.mark.parametrize(("waited", "many"), [(True, True), (False, False)])
def test_only_what_a_waiting_receiver_misses_was_lost_on_the_way(waited, many):
    losses = Losses()
    assert [losses.note(sequence, senders=1, waited=waited) for sequence in range(5, 65, 3)] == [0] + [2] * 19
    assert losses.many == many


def test_a_camera_that_restarts_while_its_old_publisher_lingers_is_one_camera():
    losses = Losses()
    assert not any(losses.note(sequence, senders=2, waited=True) for sequence in [90, 91, *range(1, 40)])
    assert not losses.mixed


def test_large_images_of_a_best_effort_driver_on_default_settings_arrive(robot):
    if largest_socket_buffer() < 4 << 20:
        pytest.skip("net.core.rmem_max is under 4 MiB")
    robot.start()
    driver, frame = Driver(robot, qos=BEST_EFFORT), np.zeros((720, 1280, 3), np.uint8)
    for _ in range(20):
        driver.show(frame)
    assert robot.diagnose("camera", lambda status: True)[1]["dropped_frames"] == "0"


def test_the_compressed_topic_is_taken_when_the_raw_one_is_lossy(robot):
    small = robot.folder / "small_sockets.xml"
    small.write_text(Path(profile("large_sockets")).read_text().replace("33554432", "131072"))
    nodes = robot.start(environment={"FASTRTPS_DEFAULT_PROFILES_FILE": str(small)})
    driver, packed = Driver(robot, qos=BEST_EFFORT), robot.publisher(CompressedImage, "image_raw/compressed")
    too_large = driver.encode(np.zeros((4000, 4000), np.uint8), driver.header())

    def play():
        header = driver.header()
        driver.publisher.publish(too_large)
        time.sleep(0.05)
        driver.publisher.publish(driver.encode(BLACK, header))
        packed.publish(jpeg(BLACK, header))
        time.sleep(0.05)
        return header

    robot.until(lambda: play() and "are lost on their way" in nodes.output)
    robot.until(lambda: play() and not driver.publisher.get_subscription_count())
    header = play()
    robot.until(lambda: any(answer.header == header for answer in driver.answers))
    robot.node.destroy_publisher(packed)
    assert driver.show(BLACK)


@pytest.mark.parametrize(("buffer", "name"), [(212992, "shared_memory"), (4 << 20, "large_sockets")])
def test_the_profile_suits_the_kernels_buffers(buffer, name):
    assert set(profile_variables({}, buffer).values()) == {profile(name)}


@pytest.mark.parametrize(
    "name", ["FASTDDS_BUILTIN_TRANSPORTS", "FASTDDS_DEFAULT_PROFILES_FILE", "FASTRTPS_DEFAULT_PROFILES_FILE"]
)
def test_the_users_transports_and_profiles_are_left_alone(name):
    assert profile_variables({name: "theirs"}, 4 << 20) == {}


HANGS_WHILE_CLOSING = """
import ctypes, rclpy.node
from cbr_tracker_ros.nodes.composed import main

rclpy.node.Node.destroy_node = lambda node: ctypes.PyDLL(None).sleep(1000)  # PyDLL keeps the interpreter lock
main(["camera"])
"""


def test_a_process_ends_even_if_dds_hangs_with_the_interpreter_lock(robot):
    camera = robot.run(sys.executable, "-c", HANGS_WHILE_CLOSING, "--ros-args", "-r", f"__ns:={robot.namespace}")
    robot.until(lambda: "Active" in camera.output)
    assert camera.stop() == -signal.SIGALRM


@pytest.mark.parametrize("entry", ["main", "bridge"])
def test_an_rclpy_as_old_as_humbles_is_told_what_works(robot, entry):
    code = "import sys; sys.modules['rclpy.event_handler'] = None; from cbr_tracker_ros.nodes import composed"
    nodes = robot.run(sys.executable, "-c", f"{code}; composed.{entry}()")
    assert nodes.wait() == 1
    assert nodes.output.startswith("error: the nodes need ROS 2 Jazzy or Kilted; on Humble")
