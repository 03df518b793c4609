"""Starting, stopping, dying and coming back."""

import os
import re
import signal
import sys
from pathlib import Path

import cv2
import psutil
import pytest
from rcl_interfaces.srv import GetParameters
from robot_side import Driver, film, is_on

from cbr_tracker_ros.msg import TrackedTarget


@pytest.mark.parametrize(
    ("parameters", "named"),
    [
        ({"max_target": 3}, "did you mean max_targets"),
        ({"max_targets": 0}, "max_targets must be from 1"),
        ({"tracker": "magic"}, "tracker must be one of"),
        ({"source": "missing.mp4"}, "missing.mp4"),
        ({"first_box": "1,2,3"}, "first_box"),
        ({"store": "damaged.db"}, "damaged.db"),
    ],
)
def test_a_bad_start_gives_one_clear_error(robot, parameters, named):
    damaged = robot.folder / "damaged.db"
    damaged.write_bytes(b"not a database" * 100)
    nodes = robot.start(**parameters)
    assert nodes.wait() == 1
    (error,) = (line for line in nodes.output.splitlines() if line.startswith("error: "))
    assert named in error
    assert "Traceback" not in nodes.output
    assert damaged.read_bytes() == b"not a database" * 100


def test_a_parameter_under_the_wrong_node_is_an_error(robot):
    (robot.folder / "astray.yaml").write_text("/**/tracker:\n  ros__parameters:\n    loop: true\n")
    nodes = robot.start("nodes", "--params-file", "astray.yaml")
    assert nodes.wait() == 1
    assert "unknown parameter loop for the node tracker" in nodes.output


@pytest.mark.parametrize("section", ["/**/traker:", "Tracker:", "robot:\n trackr:"])
def test_a_misspelt_node_in_a_parameter_file_is_an_error(robot, section):
    (robot.folder / "typo.yaml").write_text(f"{section}\n  ros__parameters:\n    max_targets: 3\n")
    nodes = robot.start("nodes", "--params-file", "typo.yaml")
    assert nodes.wait() == 1
    assert "did you mean tracker?" in nodes.output


def test_plays_a_file_with_parameters_saved_on_windows(robot):
    lines = ["\ufeff/**:", "  ros__parameters:", f"    source: {film(robot.folder)}", "    loop: true"]
    lines += ["    target_size:\t1", "camera2:", "  ros__parameters:", "    frame_id: another_drivers"]
    (robot.folder / "my settings.yaml").write_bytes("\r\n".join(lines).encode())
    nodes = robot.start("nodes", "--params-file", "my settings.yaml")
    targets = robot.listen(TrackedTarget, "tracker/target")
    robot.until(lambda: sum(target.state == TrackedTarget.TRACKING for target in targets) > 70)
    assert {target.header.frame_id for target in targets} == {"camera_optical_frame"}
    assert robot.call("tracker/get_parameters", GetParameters, names=["target_size"]).values[0].double_value == 1.0
    assert nodes.stop(signal.SIGTERM) == 0
    assert "Traceback" not in nodes.output


def test_a_clean_stop_frees_the_shared_memory(robot):
    nodes = robot.start()
    Driver(robot).find_face()
    opened = (file.path for file in psutil.Process(nodes.popen.pid).open_files())
    segments = [Path(path.removesuffix("_el")) for path in opened if re.fullmatch(r".*/fastrtps_[0-9a-f]+_el", path)]
    if not segments:
        pytest.skip("the middleware is not Fast DDS with shared memory")
    assert nodes.stop() == 0
    assert not [segment for segment in segments if segment.exists()]


UNPLUGGED_DEVICE = """
import sys, time, cv2

class Webcam:
    def __init__(self):
        self.video = VideoCapture()

    def __getattr__(self, name):
        return getattr(self.video, name)

    def open(self, *_):
        return self.video.open(sys.argv[1])

    def read(self):
        time.sleep(0.01)
        return self.video.read()

VideoCapture, cv2.VideoCapture = cv2.VideoCapture, Webcam
from cbr_tracker_ros.nodes.composed import main
main()
"""


def test_a_device_that_fails_is_opened_again(robot):
    arguments = [film(robot.folder), "--ros-args", "-r", f"__ns:={robot.namespace}", "-p", "source:=/dev/null"]
    nodes = robot.run(sys.executable, "-c", UNPLUGGED_DEVICE, *arguments)
    targets = robot.listen(TrackedTarget, "tracker/target")
    robot.until(lambda: "trying again" in nodes.output)
    targets.clear()
    robot.until(lambda: sum(target.state == TrackedTarget.TRACKING for target in targets) > 10)
    assert nodes.stop() == 0


def test_a_cold_start_without_a_home_says_that_it_compiles_and_can_be_interrupted(robot):
    homeless = {"HOME": "", "ROS_HOME": ""}
    nodes = robot.start(store="cases.db", environment={"NUMBA_CACHE_DIR": str(robot.folder / "cold"), **homeless})
    robot.until(lambda: "Compiling" in nodes.output)
    assert nodes.stop() == 0
    assert "Traceback" not in nodes.output
    assert "camera]: Active" not in nodes.output


def test_no_kernel_is_loaded_or_compiled_after_the_camera_starts(robot):
    nodes = robot.start(environment={"NUMBA_DEBUG_CACHE": "1", "PYTHONUNBUFFERED": "1"})
    driver = Driver(robot)
    driver.find_face()
    for _ in range(20):
        driver.show(0 * driver.next_frame())
    driver.find_face()
    before, after = nodes.output.split("camera]: Active")
    assert "[cache]" in before
    assert "[cache]" not in after


def test_tracking_goes_on_while_the_manager_and_the_detector_die_and_rejoin(robot):
    _, _, *helpers = (robot.start(name) for name in ("camera", "tracker", "detector", "casebase"))
    driver = Driver(robot)
    before = driver.find_face()
    for process in helpers:
        process.stop(signal.SIGKILL)
    for _ in range(30):
        assert is_on(target := driver.step(), driver.truth)
        assert target.id == before.id

    for name in ("detector", "casebase"):
        robot.start(name)
    robot.call("tracker/reset")
    assert driver.find_face().id > before.id
    robot.diagnose(
        "casebase",
        lambda status: any(item.key == "success_rate" and float(item.value) > 0 for item in status.values),
        meanwhile=driver.step,
    )
    assert robot.call("casebase/update").success


def test_the_demo_records_every_frame_and_leaves_nothing_else(robot):
    video = film(robot.folder).rename(robot.folder / os.fsdecode(b"caf\xe9.avi"))
    demo = robot.run(sys.executable, "-m", "cbr_tracker_ros.nodes.demo", video, TMPDIR=str(robot.folder))
    assert demo.wait() == 0
    assert "Frames:    60" in demo.output
    assert "Ids:       1\n" in demo.output
    assert cv2.VideoCapture(str(robot.folder / "cbr_demo.mp4")).get(cv2.CAP_PROP_FRAME_COUNT) == 60
    assert {path.name for path in robot.folder.iterdir() if path.suffix != ".log"} == {video.name, "cbr_demo.mp4"}


def test_without_the_networks_the_demo_shows_one_person_who_is_not_known_again(robot):
    demo = robot.run(sys.executable, "-m", "cbr_tracker_ros.nodes.demo", CBR_TRACKER_MODELS=str(robot.folder))
    assert demo.wait() == 0
    assert "Frames:    300" in demo.output
    assert "Ids:       1, 2" in demo.output


def test_the_demo_names_one_of_two_people_and_knows_her_when_she_returns(shared_models, robot):
    demo = robot.run(sys.executable, "-m", "cbr_tracker_ros.nodes.demo")
    assert demo.wait() == 0
    assert "Frames:    300" in demo.output
    assert "Ids:       1, 2\n  1        Grace Hopper; visits: 2\n  2        a stranger, known as " in demo.output


def test_the_camera_and_the_bridge_do_not_load_numba(robot):
    code = (
        "import sys, cbr_tracker_ros.nodes.assembly, cbr_tracker_ros.nodes.bridge.node; print('numba' in sys.modules)"
    )
    python = robot.run(sys.executable, "-c", code)
    assert (python.wait(), python.output) == (0, "False\n")
