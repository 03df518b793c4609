"""The launch files and the manual's commands, through the real `ros2`."""

import re
import shlex
import shutil
from pathlib import Path

import pytest
from robot_side import Driver, film, is_on, scene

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
        call = robot.run(*command, *(["--no-daemon"] if command[1] == "param" else []))
        assert call.wait() == 0
        assert re.search("success=True|successful|cases=", call.output), command
