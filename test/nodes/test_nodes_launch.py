"""The launch files and the manual's commands, through the real `ros2`."""

import re
import shlex
import shutil
import signal
from pathlib import Path

import psutil
import pytest
from robot_side import Driver, film, is_on, scene
from sensor_msgs.msg import Image

from cbr_tracker_ros.msg import TrackedTarget

pytestmark = pytest.mark.skipif(not shutil.which("ros2"), reason="the ros2 command is not installed")

ROOT = Path(__file__).parents[2]


def launch(robot, name, **arguments):
    words = (f"{key}:={value}" for key, value in {"namespace": robot.namespace, **arguments}.items())
    return robot.run("ros2", "launch", "cbr_tracker_ros", f"{name}.launch.py", *words)


def stops_cleanly(process):
    return process.stop() == 0 and "Traceback" not in process.output and "ERROR" not in process.output


@pytest.mark.parametrize(("composed", "processes"), [("true", 1), ("false", 4)])
def test_face_tracking_follows_a_remapped_camera(robot, composed, processes):
    system = launch(robot, "face_tracking", composed=composed, image_topic="head/colour")
    driver = Driver(robot, "head/colour")
    assert is_on(driver.find_face(), driver.truth)
    call = robot.run("ros2", "service", "call", f"{robot.namespace}/casebase/update", "std_srvs/srv/Trigger")
    assert call.wait() == 0
    assert "success=True" in call.output
    assert system.output.count("process started") == processes
    assert stops_cleanly(system)


def test_object_tracking_follows_its_box_whatever_the_parameter_file_says(robot):
    box = "{},{},{},{}".format(*scene().truth(1)[0])
    system = launch(robot, "object_tracking", box=box, params_file=ROOT / "config" / "parameters.yaml")
    driver = Driver(robot)
    assert is_on(driver.step(), driver.truth)
    assert "detector" not in system.output
    assert stops_cleanly(system)


def test_multi_camera_gives_each_camera_a_tracker_and_all_one_manager(robot):
    video = film(robot.folder)
    (robot.folder / "loop.yaml").write_text("/**/camera:\n  ros__parameters:\n    loop: true\n")
    system = launch(robot, "multi_camera", cameras="front,back", sources=f"{video},{video}", params_file="loop.yaml")
    for camera in ("front", "back"):
        targets = robot.listen(TrackedTarget, f"{camera}/tracker/target")
        robot.until(lambda targets=targets: targets and targets[-1].state == TrackedTarget.TRACKING)
        assert targets[-1].header.frame_id == f"{camera}_optical_frame"
    robot.until(lambda: robot.node.count_publishers(f"{robot.namespace}/casebase/experience") == 2)
    assert "did not answer" not in robot.call("casebase/update").message
    assert stops_cleanly(system)


def test_a_misspelt_parameter_ends_the_whole_launch(robot):
    (robot.folder / "typo.yaml").write_text("/**:\n  ros__parameters:\n    autosafe: true\n")
    system = launch(robot, "face_tracking", composed="false", params_file="typo.yaml")
    system.wait()
    assert "did you mean autosave" in system.output


def test_one_humans_tree_serves_all_cameras_and_its_bridge_comes_back(robot):
    hri = pytest.importorskip("hri_msgs.msg", reason="the message package hri_msgs is not installed")
    system = launch(robot, "multi_camera", cameras="front,back", bridge="true", image_topic="camera/image")
    drivers = [Driver(robot, f"{name}/camera/image", f"{name}/tracker/target") for name in ("front", "back")]
    tracked = robot.listen(hri.IdsList, "/humans/faces/tracked")

    def both_are_listed():
        names = {
            f"t{driver.step().id}_{robot.namespace[1:]}_{name}"
            for driver, name in zip(drivers, ("front", "back"), strict=True)
        }
        return tracked and set(tracked[-1].ids) == names

    robot.until(both_are_listed)
    pictures = robot.listen(Image, f"/humans/faces/{tracked[-1].ids[0]}/cropped")
    robot.until(lambda: both_are_listed() and pictures)
    child(system, "bridge").send_signal(signal.SIGKILL)
    robot.until(lambda: system.output.count("bridge]: Active") == 2)
    tracked.clear()
    robot.until(both_are_listed)


def child(system, executable):
    children = psutil.Process(system.popen.pid).children()
    return next(each for each in children if any(word.endswith(f"/{executable}") for word in each.cmdline()))


ROBOTS_LAUNCH_FILE = """
<launch>
  <arg name="params_file" default="navigation.yaml"/>
  <executable cmd="sleep 1000"/>
  <include file="$(find-pkg-share cbr_tracker_ros)/launch/face_tracking.launch.py">{}</include>
  <arg name="store" default="its own"/>
  <log message="the store is $(var store)"/>
</launch>
"""


def include(robot, arguments):
    (robot.folder / "navigation.yaml").write_text("/**:\n  ros__parameters:\n    wheel_radius: 0.1\n")
    (robot.folder / "robot.launch.xml").write_text(ROBOTS_LAUNCH_FILE.format(arguments))
    return robot.run("ros2", "launch", "robot.launch.xml", f"namespace:={robot.namespace}")


def test_an_including_launch_file_keeps_its_arguments_and_outlives_the_tracker(robot):
    system = include(robot, '<arg name="composed" value="false"/>')
    robot.until(lambda: system.output.count("]: Active") == 4)
    assert "store is its own" in system.output
    child(system, "tracker").send_signal(signal.SIGKILL)
    robot.until(lambda: system.output.count("has finished cleanly") == 3)
    assert [each.name() for each in psutil.Process(system.popen.pid).children()] == ["sleep"]
    assert system.output.count("process started") == 5


def test_an_including_launch_file_can_pass_a_parameter_file_on(robot):
    system = include(robot, '<arg name="params_file" value="$(var params_file)"/>')
    robot.until(lambda: "unknown parameter wheel_radius" in system.output)


def manual_commands(start):
    text = (ROOT / "docs" / "robot.md").read_text()
    return [shlex.split(line, comments=True) for line in re.findall(rf"^ros2 (?:{start}) .*$", text, re.MULTILINE)]


@pytest.mark.parametrize("command", manual_commands("launch"), ids=" ".join)
def test_the_manuals_launch_commands_start(robot, command):
    film(robot.folder).rename(robot.folder / "hall.avi")
    shutil.copy(ROOT / "config" / "parameters.yaml", robot.folder / "robot.yaml")
    declared = robot.run(*command[:4], "--show-args")
    system = robot.run(*command)
    cameras = 2 if "multi_camera.launch.py" in command else 1
    robot.until(lambda: system.output.count("camera]: Active") == cameras)
    assert declared.wait() == 0
    assert all(f"'{word.partition(':=')[0]}':" in declared.output for word in command[4:])
    assert stops_cleanly(system)


def test_the_manuals_service_and_parameter_commands_succeed(robot):
    robot.run("ros2", "launch", "cbr_tracker_ros", "face_tracking.launch.py")
    driver = Driver(robot, "/image_raw", "/tracker/target")
    driver.find_face()
    commands = manual_commands("service|param")
    assert commands
    for command in commands:
        call = robot.run(*command, *(["--no-daemon", "--spin-time", "5"] if command[1] == "param" else []))
        assert call.wait() == 0
        assert re.search("success=True|successful|cases=", call.output), command
