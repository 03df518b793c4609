"""What the bridge decides. None of it needs the ROS4HRI messages."""

import functools
import math
import sys
import threading
import time

import cv2
import numpy as np
import pytest
import rclpy
from builtin_interfaces.msg import Time
from rclpy.validate_full_topic_name import validate_full_topic_name
from robot_side import PATIENCE
from sensor_msgs.msg import Image
from std_msgs.msg import Header

from cbr_tracker_ros.core import Box
from cbr_tracker_ros.msg import TrackedTarget, TrackedTargetArray
from cbr_tracker_ros.nodes.bridge.base import cameras_in
from cbr_tracker_ros.nodes.bridge.listing import Listing
from cbr_tracker_ros.nodes.bridge.matches import Matches, person_id
from cbr_tracker_ros.nodes.bridge.pictures import Pairing, crop
from cbr_tracker_ros.nodes.lane import Lane

LEFT, RIGHT = cameras_in("left, /arm/right", "/robot")


def test_one_list_holds_every_cameras_faces():
    closed = []

    class Face(str):
        def close(self):
            closed.append(self)

    listing, one, two = Listing(Face), TrackedTarget(id=1), TrackedTarget(id=2)
    listing.update(LEFT, [one, two])
    listing.update(RIGHT, [one])
    assert list(listing.targets) == ["t1_robot_left", "t2_robot_left", "t1_arm_right"]
    listing.update(LEFT, [two])
    assert closed == ["t1_robot_left"]
    assert listing.faces_of(LEFT, [one, two]) == [("t2_robot_left", two)]
    assert listing.faces_of(RIGHT, [one]) == [("t1_arm_right", one)]


def test_a_lane_can_close_a_thousand_topics_while_the_nodes_own_lane_spins(robot, monkeypatch, request):
    failures = []
    monkeypatch.setattr(threading, "excepthook", failures.append)
    request.addfinalizer(functools.partial(sys.setswitchinterval, sys.getswitchinterval()))
    sys.setswitchinterval(1e-5)
    node = rclpy.create_node("faces", namespace=robot.namespace, context=robot.node.context)
    own, lane = Lane(node, node.default_callback_group), Lane(node)
    own.add_node(node)

    def come_and_go():
        for _ in range(50):
            publishers = [lane.create_publisher(Image, f"t{number}/cropped", 1) for number in range(20)]
            time.sleep(0.01)  # in which the other lane takes them into its wait set
            for publisher in publishers:
                node.destroy_publisher(publisher)
        done.set()

    done = threading.Event()
    lane.create_task(come_and_go)
    for each in (own, lane):
        each.start()
    assert done.wait(PATIENCE)
    for each in (own, lane):
        each.stop()
    node.destroy_node()
    assert not failures


def known(person):
    return TrackedTarget(person=person, person_confidence=0.75 if person else 0.0)


def test_a_match_is_told_at_once_repeated_and_taken_back_once():
    matches, faces = Matches(), {"t1": known("a"), "t2": known("")}
    assert matches.due(faces, 0.0) == [("t1", "pa", 0.75)]
    assert matches.due(faces, 0.03) == []
    assert matches.due(faces, 1.0) == [("t1", "pa", 0.75)]
    assert matches.due({"t1": known("b")}, 1.03) == [("t1", "pa", 0), ("t1", "pb", 0.75)]
    assert matches.due({}, 1.06) == [("t1", "pb", 0)]
    assert matches.due({}, 9.0) == []


def test_a_crowds_matches_take_turns_so_that_the_managers_queue_holds_them():
    matches, faces = Matches(), {f"t{number}": known(str(number)) for number in range(32)}
    batches = [matches.due(faces, seconds) for seconds in range(7)]
    assert max(map(len, batches)) < 10
    assert {match.face for batch in batches for match in batch} == faces.keys()


@pytest.mark.parametrize("key", ["0123456789ab", "a-b c", "José", "_"])
def test_a_persons_id_can_be_part_of_a_topic_name(key):
    assert validate_full_topic_name(f"/humans/persons/{person_id(key)}/face_id")


def test_a_crop_holds_the_box_alone_with_zeros_around_it_and_beyond_the_image():
    white = np.full((240, 320), 255, np.uint8)
    expected = np.zeros((128, 128, 3), np.uint8)
    expected[:, 16:112] = 255
    np.testing.assert_array_equal(crop(white, Box(100, 40, 60, 80)), expected)
    expected[:, :64] = 0
    np.testing.assert_array_equal(crop(white, Box(-48, 40, 96, 128)), expected)


def test_a_crop_turned_by_the_eyes_slope_has_them_level():
    frame = np.zeros((240, 320, 3), np.uint8)
    for eye in ((115, 60), (145, 75)):
        cv2.circle(frame, eye, 3, (255, 0, 0), cv2.FILLED)
    picture = crop(frame, Box(100, 40, 60, 80), math.atan2(15, 30))
    left, right = sorted(cv2.connectedComponentsWithStats(picture[..., 0] // 128)[3][1:], key=tuple)
    assert right - left == pytest.approx([math.hypot(48, 24), 0], abs=1)


@pytest.mark.parametrize("order", [1, -1])
def test_targets_are_paired_once_with_their_own_image(order):
    paired, headers = [], [Header(stamp=Time(sec=sec)) for sec in range(3)]
    pairing = Pairing(lambda targets, image: paired.append((targets.header, image.header)))
    arrivals = [(pairing.add_image, Image(header=header)) for header in headers]
    arrivals += [(pairing.add_targets, TrackedTargetArray(header=headers[1]))] * 2
    for add, message in arrivals[::order]:
        add(message)
    assert paired == [(headers[1], headers[1])]
