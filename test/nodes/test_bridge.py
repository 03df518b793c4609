"""The bridge's own process, on the real message definitions."""

import time
from pathlib import Path

import cv2
import numpy as np
import pytest
from builtin_interfaces.msg import Time
from robot_side import Driver
from scipy.spatial.transform import Rotation
from sensor_msgs.msg import CameraInfo, Image
from std_msgs.msg import Header

from cbr_tracker_ros.core import Box, TargetKind
from cbr_tracker_ros.core.detection.choice import create_detector
from cbr_tracker_ros.core.geometry import Camera, PoseSettings, estimate_pose
from cbr_tracker_ros.msg import TrackedTarget, TrackedTargetArray
from cbr_tracker_ros.nodes.bridge.base import BridgeSettings
from cbr_tracker_ros.nodes.calibration import pose_message
from cbr_tracker_ros.nodes.images import frame_from_image, image_from_frame
from cbr_tracker_ros.nodes.messages import box_message

HEADER = Header(stamp=Time(sec=5, nanosec=7), frame_id="eye")
BOX = Box(100, 40, 60, 80)
LANDMARKS = [115.0, 60.0, 145.0, 75.0, 125.0, 85.0, 108.0, 95.0, 130.0, 106.0]


def definitions(package):
    return pytest.importorskip(f"{package}.msg", reason=f"the message package {package} is not installed")


def target(number, box=BOX, state=TrackedTarget.TRACKING, *, placed=True):
    message = TrackedTarget(header=HEADER, id=number, state=state, box=box_message(box), confidence=0.75)
    message.landmarks, message.orientation_valid = LANDMARKS, placed
    if placed:
        pose = estimate_pose(Camera(320, 240, 300, 300, 160, 120), box, PoseSettings(), TargetKind.FACE)
        message.pose, message.pose_valid = pose_message(pose), True
    return message


class FakeTracker:
    """Starts a bridge and feeds it."""

    def __init__(self, robot, **parameters):
        robot.start("bridge", **parameters)
        self.robot = robot
        self.publisher = robot.publisher(TrackedTargetArray, "tracker/targets")
        self.targets = [
            target(1),
            target(2, state=TrackedTarget.OCCLUDED),
            target(3, Box(-20, 200, 60, 80), placed=False),
        ]

    def publish(self):
        self.publisher.publish(
            TrackedTargetArray(header=HEADER, targets=self.targets, image_width=320, image_height=240)
        )

    def until(self, condition, steps=None):
        def publish_and_check():
            for step in steps or [self.publish]:
                step()
                time.sleep(0.02)
            return condition()

        return self.robot.until(publish_and_check)

    def listen_to_face(self, message_type, number, name):
        topic = f"/humans/faces/{name_of(self.robot, number)}/{name}"
        self.until(lambda: self.robot.node.count_publishers(topic))
        return self.robot.listen(message_type, topic)


def name_of(robot, number):
    return f"t{number}_{robot.namespace[1:]}"


def test_faces_in_sight_with_a_pose_become_tf_frames(robot):
    tf, name = definitions("tf2_msgs"), name_of(robot, 1)
    tracker = FakeTracker(robot)
    heard = robot.listen(tf.TFMessage, "/tf")
    face, gaze = tracker.until(lambda: heard)[0].transforms
    assert (face.header, face.child_frame_id) == (HEADER, f"face_{name}")
    assert (gaze.header, gaze.child_frame_id) == (Header(stamp=HEADER.stamp, frame_id=f"face_{name}"), f"gaze_{name}")
    at, true = face.transform.translation, tracker.targets[0].pose.pose.position
    assert (at.x, at.y, at.z) == (true.x, true.y, true.z)
    head, eyes = (Rotation.from_quat([q.x, q.y, q.z, q.w]) for q in (face.transform.rotation, gaze.transform.rotation))
    # Someone who faces the camera looks along its -z, and has its -x on their right.
    np.testing.assert_allclose((head * eyes).as_matrix(), np.diag([-1, 1, -1]), atol=1e-9)


def test_an_object_has_a_frame_but_no_gaze(robot):
    tf = definitions("tf2_msgs")
    tracker = FakeTracker(robot, target="object")
    heard = robot.listen(tf.TFMessage, "/tf")
    [frame] = tracker.until(lambda: heard)[0].transforms
    assert frame.child_frame_id == f"object_{name_of(robot, 1)}"


def test_a_face_whose_turn_is_unknown_has_no_gaze(robot):
    tf = definitions("tf2_msgs")
    tracker = FakeTracker(robot)
    tracker.targets[0].orientation_valid = False
    heard = robot.listen(tf.TFMessage, "/tf")
    [frame] = tracker.until(lambda: heard)[0].transforms
    assert frame.child_frame_id == f"face_{name_of(robot, 1)}"


def test_detections_are_given_by_their_centres(robot):
    vision = definitions("vision_msgs")
    tracker = FakeTracker(robot)
    heard = robot.listen(vision.Detection2DArray, "bridge/detections")
    placed, unplaced = tracker.until(lambda: heard)[0].detections
    assert heard[0].header == placed.header == HEADER
    assert (placed.id, unplaced.id) == (name_of(robot, 1), name_of(robot, 3))
    box, [result] = placed.bbox, placed.results
    assert (box.center.position.x, box.center.position.y, box.size_x, box.size_y) == (130, 80, 60, 80)
    assert (result.hypothesis.class_id, result.hypothesis.score) == ("face", 0.75)
    assert result.pose.pose == tracker.targets[0].pose.pose
    assert unplaced.results[0].pose.covariance[0] >= 1e6
    tracker.targets = []
    tracker.until(lambda: not heard[-1].detections)


def test_ros4hri_gets_ids_regions_and_landmarks(robot):
    hri = definitions("hri_msgs")
    tracker = FakeTracker(robot)
    tracked = robot.listen(hri.IdsList, "/humans/faces/tracked")
    hidden, inside, cut = (tracker.listen_to_face(hri.NormalizedRegionOfInterest2D, n, "roi") for n in (2, 1, 3))
    landmarks = tracker.listen_to_face(hri.FacialLandmarks, 1, "landmarks")
    tracker.until(lambda: tracked and inside and cut and landmarks)
    assert (tracked[0].header, tracked[0].ids) == (HEADER, [name_of(robot, number) for number in (1, 2, 3)])
    corners = [(roi.xmin, roi.ymin, roi.xmax, roi.ymax, roi.c) for roi in (inside[0], cut[0])]
    np.testing.assert_allclose(corners, [(5 / 16, 1 / 6, 0.5, 0.5, 0.75), (0, 5 / 6, 1 / 8, 1, 0.75)], rtol=1e-6)
    assert not hidden
    pupil = landmarks[0].landmarks[hri.FacialLandmarks.RIGHT_PUPIL]
    assert (pupil.x * 320, pupil.y * 240) == pytest.approx(LANDMARKS[:2])
    assert sum(point.c > 0 for point in landmarks[0].landmarks) == 5


def test_a_faces_topics_end_with_it_and_all_faces_end_with_the_tracker(robot):
    hri, topic = definitions("hri_msgs"), f"humans/faces/{name_of(robot, 3)}/roi"
    tracker = FakeTracker(robot, humans="humans")
    tracked = robot.listen(hri.IdsList, "humans/faces/tracked")
    tracker.until(lambda: tracked and robot.node.count_publishers(topic))
    del tracker.targets[2]
    tracker.until(lambda: len(tracked[-1].ids) == 2 and not robot.node.count_publishers(topic))
    robot.node.destroy_publisher(tracker.publisher)
    robot.until(lambda: not tracked[-1].ids)


def test_survives_a_thousand_departures(robot):
    hri = definitions("hri_msgs")
    tracker = FakeTracker(robot, humans="humans")
    tracked = robot.listen(hri.IdsList, "humans/faces/tracked")
    for first in range(1, 1006, 5):
        tracker.targets = [target(number, placed=False) for number in range(first, first + 5)]
        tracker.until(lambda first=first: tracked and name_of(robot, first) in tracked[-1].ids)
    assert robot.processes[0].stop() == 0
    assert "Traceback" not in robot.processes[0].output


def test_a_known_face_is_matched_with_its_person_until_that_no_longer_holds(robot):
    hri = definitions("hri_msgs")
    tracker = FakeTracker(robot)
    heard = robot.listen(hri.IdsMatch, "/humans/candidate_matches")
    tracker.targets[0].person, tracker.targets[0].person_confidence = "7f3a", 0.875
    tracker.until(lambda: len(heard) > 1)
    match = hri.IdsMatch(id1="p7f3a", id1_type=hri.IdsMatch.PERSON, id2=name_of(robot, 1), id2_type=hri.IdsMatch.FACE)
    match.confidence = 0.875
    assert heard[:2] == [match, match]
    tracker.targets[0].person, match.confidence = "", 0.0
    tracker.until(lambda: heard[-1] == match)


@pytest.mark.parametrize("image_first", [True, False])
def test_faces_are_cut_from_their_own_image_and_only_on_demand(robot, image_first):
    hri = definitions("hri_msgs")
    tracker = FakeTracker(robot)
    tracked = robot.listen(hri.IdsList, "/humans/faces/tracked")
    tracker.until(lambda: len(tracked) > 3)
    assert not robot.node.count_subscribers("camera/image")

    cropped, aligned = (tracker.listen_to_face(Image, 1, name) for name in ("cropped", "aligned"))
    tracker.until(lambda: robot.node.count_subscribers("camera/image"))
    camera, frame = robot.publisher(Image, "camera/image"), np.zeros((240, 320), np.uint8)
    for eye in ((115, 60), (145, 75)):
        cv2.circle(frame, eye, 3, 255, cv2.FILLED)
    steps = [
        lambda: camera.publish(image_from_frame(frame, HEADER)),
        lambda: camera.publish(image_from_frame(255 - frame, Header(stamp=Time(sec=6), frame_id="eye"))),
        tracker.publish,
    ]
    tracker.until(lambda: cropped and aligned, steps if image_first else steps[::-1])
    assert (cropped[0].header, cropped[0].encoding, cropped[0].width, cropped[0].height) == (HEADER, "bgr8", 128, 128)
    np.testing.assert_allclose(eyes_in(cropped[0]), [(40, 32), (88, 56)], atol=1)
    (left_x, left_y), (right_x, right_y) = eyes_in(aligned[0])
    assert (right_x - left_x, right_y - left_y) == pytest.approx((np.hypot(48, 24), 0), abs=1)


def test_with_a_fixed_frame_only_poses_leave_the_images_frame(robot):
    hri, tf = definitions("hri_msgs"), definitions("tf2_msgs")
    tracker = FakeTracker(robot)
    tracker.targets[0].header = Header(stamp=HEADER.stamp, frame_id="odom")
    kinds = {"roi": hri.NormalizedRegionOfInterest2D, "landmarks": hri.FacialLandmarks, "cropped": Image}
    heard = [tracker.listen_to_face(kind, 1, name) for name, kind in kinds.items()]
    frames = robot.listen(tf.TFMessage, "/tf")
    tracker.until(lambda: robot.node.count_subscribers("camera/image"))
    camera, image = robot.publisher(Image, "camera/image"), image_from_frame(np.zeros((240, 320), np.uint8), HEADER)
    tracker.until(lambda: frames and all(heard), [lambda: camera.publish(image), tracker.publish])
    assert [messages[0].header for messages in heard] == [HEADER] * 3
    assert frames[0].transforms[0].header.frame_id == "odom"


def test_a_face_in_front_of_the_real_nodes_reaches_tf_and_ros4hri(robot):
    tf, _ = definitions("tf2_msgs"), definitions("hri_msgs")
    robot.start()
    robot.start("bridge")
    driver, calibration = Driver(robot), robot.publisher(CameraInfo, "camera_info")
    name, frames = name_of(robot, driver.find_face().id), robot.listen(tf.TFMessage, "/tf")
    info = CameraInfo(width=320, height=240, k=np.array([300.0, 0, 160, 0, 300, 120, 0, 0, 1]))
    robot.until(lambda: (calibration.publish(info), driver.step()) and frames)
    assert frames[0].transforms[0].child_frame_id == f"face_{name}"
    assert frames[0].transforms[0].transform.translation.z == pytest.approx(300 * 0.155 / driver.truth.side, rel=0.25)
    pictures = robot.listen(Image, f"/humans/faces/{name}/aligned")
    robot.until(lambda: driver.step() and pictures)
    assert create_detector().detect(np.pad(frame_from_image(pictures[0]), [(32, 32), (32, 32), (0, 0)], "edge"))


def eyes_in(image):
    centres = cv2.connectedComponentsWithStats((frame_from_image(image)[..., 0] > 127).astype(np.uint8))[3][1:]
    return sorted(map(tuple, centres))


def test_the_manual_lists_the_bridges_settings():
    page = (Path(__file__).parents[2] / "docs" / "bridge.md").read_text(encoding="utf-8")
    for item in BridgeSettings.described():
        assert f"| `{item.name}` | `{item.default}` | {item.doc} |" in page
