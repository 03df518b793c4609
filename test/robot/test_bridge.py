"""The bridge's own process, on the real message definitions."""

from pathlib import Path

import cv2
import numpy as np
import pytest
from builtin_interfaces.msg import Time
from scipy.spatial.transform import Rotation
from sensor_msgs.msg import Image
from std_msgs.msg import Header

from cbr_tracker_ros.core import Box, TargetKind
from cbr_tracker_ros.core.geometry import Camera, PoseSettings, estimate_pose
from cbr_tracker_ros.msg import TrackedTarget, TrackedTargetArray
from cbr_tracker_ros.nodes.calibration import pose_message
from cbr_tracker_ros.nodes.images import frame_from_image, image_from_frame
from cbr_tracker_ros.nodes.messages import box_message

BRIDGE = Path(__file__).parents[2] / "scripts" / "nodes" / "bridge"
HEADER = Header(stamp=Time(sec=5, nanosec=7), frame_id="eye")
BOX = Box(100, 40, 60, 80)
LANDMARKS = [115.0, 60.0, 145.0, 75.0, 125.0, 85.0, 108.0, 95.0, 130.0, 106.0]


def definitions(package):
    return pytest.importorskip(f"{package}.msg", reason=f"the message package {package} is not installed")


def target(number, box=BOX, state=TrackedTarget.TRACKING, *, placed=True):
    message = TrackedTarget(header=HEADER, id=number, state=state, box=box_message(box), confidence=0.75)
    message.landmarks = LANDMARKS
    if placed:
        pose = estimate_pose(Camera(320, 240, 300, 300, 160, 120), box, PoseSettings(), TargetKind.FACE)
        message.pose, message.pose_valid = pose_message(pose), True
    return message


class FakeTracker:
    def __init__(self, robot, *ros_arguments, namespace=""):
        robot.launch(BRIDGE, "-r", f"__ns:={namespace or '/'}", *ros_arguments)
        self.publisher = robot.create_publisher(TrackedTargetArray, f"{namespace}/tracker/targets", 10)
        self.targets = [
            target(1),
            target(2, state=TrackedTarget.OCCLUDED),
            target(3, Box(-20, 200, 60, 80), placed=False),
        ]

    def publish(self):
        self.publisher.publish(
            TrackedTargetArray(header=HEADER, targets=self.targets, image_width=320, image_height=240)
        )


def test_faces_in_sight_with_a_pose_become_tf_frames(robot):
    heard = robot.listen(definitions("tf2_msgs").TFMessage, "/tf")
    tracker = FakeTracker(robot)
    robot.until(lambda: heard, tracker.publish)
    face, gaze = heard[0].transforms
    assert (face.header, face.child_frame_id) == (HEADER, "face_t1")
    assert (gaze.header.frame_id, gaze.header.stamp, gaze.child_frame_id) == ("face_t1", HEADER.stamp, "gaze_t1")
    at, true = face.transform.translation, tracker.targets[0].pose.pose.position
    assert (at.x, at.y, at.z) == (true.x, true.y, true.z)
    head, eyes = (Rotation.from_quat([q.x, q.y, q.z, q.w]) for q in (face.transform.rotation, gaze.transform.rotation))
    # Someone who faces the camera looks along its -z, and has its -x on their right.
    np.testing.assert_allclose((head * eyes).as_matrix(), np.diag([-1, 1, -1]), atol=1e-9)


def test_another_cameras_objects_get_frames_of_their_own(robot):
    heard = robot.listen(definitions("tf2_msgs").TFMessage, "/tf")
    robot.until(lambda: heard, FakeTracker(robot, "-p", "target:=object", namespace="/arm/left").publish)
    assert [frame.child_frame_id for frame in heard[0].transforms] == ["object_t1_arm_left"]


def test_detections_are_given_by_their_centres(robot):
    heard = robot.listen(definitions("vision_msgs").Detection2DArray, "bridge/detections")
    tracker = FakeTracker(robot)
    robot.until(lambda: heard, tracker.publish)
    placed, unplaced = heard[0].detections
    assert (heard[0].header, placed.header, placed.id, unplaced.id) == (HEADER, HEADER, "t1", "t3")
    box, [result] = placed.bbox, placed.results
    assert (box.center.position.x, box.center.position.y, box.size_x, box.size_y) == (130, 80, 60, 80)
    assert (result.hypothesis.class_id, result.hypothesis.score) == ("face", 0.75)
    assert result.pose.pose == tracker.targets[0].pose.pose
    assert unplaced.results[0].pose.covariance[0] >= 1e6
    tracker.targets = []
    robot.until(lambda: not heard[-1].detections, tracker.publish)


def test_ros4hri_gets_ids_regions_and_landmarks(robot):
    hri = definitions("hri_msgs")
    tracked = robot.listen(hri.IdsList, "/humans/faces/tracked")
    inside, hidden, cut = (robot.listen(hri.NormalizedRegionOfInterest2D, f"/humans/faces/t{n}/roi") for n in (1, 2, 3))
    landmarks = robot.listen(hri.FacialLandmarks, "/humans/faces/t1/landmarks")
    robot.until(lambda: tracked and inside and cut and landmarks, FakeTracker(robot).publish)
    assert (tracked[0].header, tracked[0].ids) == (HEADER, ["t1", "t2", "t3"])
    corners = [(roi.xmin, roi.ymin, roi.xmax, roi.ymax, roi.c) for roi in (inside[0], cut[0])]
    np.testing.assert_allclose(corners, [(5 / 16, 1 / 6, 0.5, 0.5, 0.75), (0, 5 / 6, 1 / 8, 1, 0.75)], rtol=1e-6)
    assert not hidden
    pupil = landmarks[0].landmarks[hri.FacialLandmarks.RIGHT_PUPIL]
    assert (pupil.x * 320, pupil.y * 240) == pytest.approx(LANDMARKS[:2])
    assert sum(point.c > 0 for point in landmarks[0].landmarks) == 5


def test_a_faces_topics_end_with_it_and_all_faces_end_with_the_tracker(robot):
    tracked = robot.listen(definitions("hri_msgs").IdsList, "/humans/faces/tracked")
    tracker = FakeTracker(robot)
    robot.until(lambda: robot.count_publishers("/humans/faces/t3/roi"), tracker.publish)
    del tracker.targets[2]
    robot.until(lambda: tracked and not robot.count_publishers("/humans/faces/t3/roi"), tracker.publish)
    robot.until(lambda: tracked[-1].ids == ["t1", "t2"], tracker.publish)
    robot.destroy_publisher(tracker.publisher)
    robot.until(lambda: not tracked[-1].ids)


@pytest.mark.parametrize("image_first", [True, False])
def test_faces_are_cut_from_their_own_image_and_only_on_demand(robot, image_first):
    tracked = robot.listen(definitions("hri_msgs").IdsList, "/humans/faces/tracked")
    tracker, camera = FakeTracker(robot), robot.create_publisher(Image, "camera/image", 2)
    robot.until(lambda: len(tracked) > 3, tracker.publish)
    assert not camera.get_subscription_count()

    frame = np.zeros((240, 320), np.uint8)
    for eye in ((115, 60), (145, 75)):
        cv2.circle(frame, eye, 3, 255, cv2.FILLED)
    steps = [
        lambda: camera.publish(image_from_frame(frame, HEADER)),
        lambda: camera.publish(image_from_frame(255 - frame, Header(stamp=Time(sec=6), frame_id="eye"))),
        tracker.publish,
    ]

    def send():
        for step in steps if image_first else reversed(steps):
            step()
            robot.spin_for(0.02)

    cropped, aligned = (robot.listen(Image, f"/humans/faces/t1/{name}") for name in ("cropped", "aligned"))
    robot.until(lambda: cropped and aligned, send)
    assert (cropped[0].header, cropped[0].encoding, cropped[0].width, cropped[0].height) == (HEADER, "bgr8", 128, 128)
    np.testing.assert_allclose(eyes_in(cropped[0]), [(40, 32), (88, 56)], atol=1)
    (left_x, left_y), (right_x, right_y) = eyes_in(aligned[0])
    assert (right_x - left_x, right_y - left_y) == pytest.approx((np.hypot(48, 24), 0), abs=1)


def eyes_in(image):
    centres = cv2.connectedComponentsWithStats((frame_from_image(image)[..., 0] > 127).astype(np.uint8))[3][1:]
    return sorted(map(tuple, centres))
