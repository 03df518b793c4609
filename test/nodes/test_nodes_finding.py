"""The tracker and the detector together: their settings, turned and slow cameras, and a slow identity network."""

import itertools
import sys
import time

import numpy as np
import pytest
from robot_side import Driver, is_on, scene

from cbr_tracker_ros.core.box import Box
from cbr_tracker_ros.core.scenes.portraits import grace_hopper
from cbr_tracker_ros.core.scenes.scene import Mark, Scene, Visit
from cbr_tracker_ros.msg import DetectionArray, TrackedTarget

SCANS = 12


class TurnedCamera(Driver):
    """Shows the scene turned clockwise by so many quarters."""

    def __init__(self, robot, quarters):
        super().__init__(robot)
        self.quarters = quarters

    @property
    def truth(self):
        box, (height, width) = super().truth, scene().frame(0).shape[:2]
        for _ in range(self.quarters):
            box, height, width = Box(height - box.y - box.h, box.x, box.h, box.w), width, height
        return box

    def encode(self, frame, header):
        return super().encode(np.rot90(frame, -self.quarters), header)


def scanned(robot, show):
    """The detector's next answers, less one that may have been on its way."""
    answers = robot.listen(DetectionArray, "detector/detections")
    robot.until(lambda: show() and len(answers) > SCANS)
    return answers[1:]


@pytest.mark.parametrize(("quarters", "rotation"), [(1, "auto"), (2, "auto"), (3, "auto"), (1, 90), (2, "'180'")])
def test_a_turned_camera_is_followed_in_its_own_pixels(robot, quarters, rotation):
    robot.start(rotation=rotation)
    driver = TurnedCamera(robot, quarters)
    first = driver.find_face()
    for _ in range(len(scene())):
        assert is_on(target := driver.step(), driver.truth)
        assert target.id == first.id


def test_a_given_rotation_is_kept_and_can_be_changed(robot):
    robot.start(rotation=0)
    driver = TurnedCamera(robot, 1)
    best = max((face.score for answer in scanned(robot, driver.step) for face in answer.detections), default=0)
    assert robot.set_parameter("detector", "rotation", 90).successful
    assert all(answer.detections[0].score > best for answer in scanned(robot, driver.step)[1:])


def test_min_score_decides_which_faces_start_a_track(robot, shared_models):
    robot.start(min_score=1)
    driver = Driver(robot)
    assert all(answer.detections for answer in scanned(robot, driver.step))
    assert not any(target.id for target in driver.answers)
    assert robot.set_parameter("tracker", "min_score", 0.7).successful
    assert is_on(driver.find_face(), driver.truth)


def test_smallest_face_decides_how_far_away_a_face_is_found(robot):
    marks = [Mark(0, 0.4, 0.5, 0.08), Mark(1, 0.45, 0.5, 0.08)]
    far = Scene([Visit(0, grace_hopper(), marks)], 1.0, (640, 480))
    robot.start(smallest_face=0.5)
    driver, frames = Driver(robot), itertools.cycle(far)
    assert not any(answer.detections for answer in scanned(robot, lambda: driver.show(next(frames))))
    assert robot.set_parameter("detector", "smallest_face", 0.05).successful
    robot.until(lambda: is_on(driver.show(far.frame(0)), far.truth(0)[0]))


@pytest.mark.parametrize("rate", [1, 2])
def test_a_slow_camera_does_not_flicker(robot, rate):
    robot.start()
    driver = Driver(robot)

    def step():
        time.sleep(1 / rate)
        driver.publisher.publish(driver.encode(driver.next_frame(), driver.header()))
        return driver.answers and driver.answers[-1].state == TrackedTarget.TRACKING

    robot.until(step)
    step()
    first = len(driver.answers)
    for _ in range(6):
        step()
    assert {(target.id, target.state) for target in driver.answers[first:]} == {(1, TrackedTarget.TRACKING)}


STALLING_NETWORK = """
import os, time
from cbr_tracker_ros.core.identity.embedder import ReidNetwork
from cbr_tracker_ros.nodes.composed import main

def embed(self, picture, embed=ReidNetwork.embed):
    while os.path.exists("stall"):
        print("stalled", flush=True)
        time.sleep(0.1)
    return embed(self, picture)

ReidNetwork.embed = embed
main()
"""


def test_no_answer_waits_for_the_identity_network(robot, shared_models):
    nodes = robot.run(sys.executable, "-c", STALLING_NETWORK, "--ros-args", "-r", f"__ns:={robot.namespace}")
    driver = Driver(robot)
    first = driver.find_face()
    (robot.folder / "stall").touch()
    robot.until(lambda: driver.step() and "stalled" in nodes.output)
    for _ in range(len(scene())):
        assert is_on(target := driver.step(), driver.truth)
        assert target.id == first.id
    (robot.folder / "stall").unlink()
    assert nodes.stop() == 0
