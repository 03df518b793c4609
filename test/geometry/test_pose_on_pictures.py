"""The covariance against the errors of the real detector and tracker."""

import cv2
import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from benchmarks.pose import head_in
from cbr_tracker_ros.core import TargetKind, create_tracker
from cbr_tracker_ros.core.detection.choice import create_detector
from cbr_tracker_ros.core.geometry import Camera, PoseSettings, estimate_pose
from cbr_tracker_ros.core.geometry.head import EYE_DISTANCE
from cbr_tracker_ros.core.scenes.portraits import eileen_collins, grace_hopper
from cbr_tracker_ros.core.scenes.scene import Mark, Scene, Visit

FOCAL_LENGTH = 500.0
# The distance between the eyes in each photograph, in pixels, which gives it a size in metres.
SITTERS = {grace_hopper: 83, eileen_collins: 43}
WITHIN_99_PERCENT = 11.34  # chi-squared with three degrees of freedom


def through_lens(distortion):
    """For each pixel of the distorted image, where to look in the pinhole's."""
    matrix = np.array([[FOCAL_LENGTH, 0, 319.5], [0, FOCAL_LENGTH, 239.5], [0, 0, 1]])
    pixels = np.mgrid[:640, :480].T.reshape(-1, 1, 2).astype(np.float32)
    return cv2.undistortPoints(pixels, matrix, np.array(distortion), P=matrix).reshape(480, 640, 2)


@pytest.mark.parametrize("sitter", SITTERS)
@pytest.mark.parametrize("distortion", [(0.0, 0, 0, 0), (-0.3, 0.1, 0, 0)], ids=["pinhole", "barrel"])
def test_a_rendered_face_is_found_within_the_stated_covariance(sitter, distortion):
    portrait, lens = sitter(), through_lens(distortion)
    face_height = portrait.face.h / SITTERS[sitter] * EYE_DISTANCE
    places = np.linspace((0.05, 0.05, 0.7), (-0.7, -0.3, 1.8), 61)
    marks = [
        Mark(index / 30, *(0.5 + FOCAL_LENGTH * np.array([x / 640, y / 480]) / z), FOCAL_LENGTH * face_height / z / 480)
        for index, (x, y, z) in enumerate(places)
    ]
    first, *frames = (cv2.remap(frame, lens, None, cv2.INTER_LINEAR) for frame in Scene([Visit(0, portrait, marks)], 2))
    camera, tracker = Camera(640, 480, FOCAL_LENGTH, FOCAL_LENGTH, 320, 240, distortion), create_tracker()
    tracker.init(first, create_detector().detect(first)[0].box)
    for frame, place in zip(frames, places[1:], strict=False):
        pose = estimate_pose(camera, tracker.update(frame).box, PoseSettings(), TargetKind.FACE)
        error, covariance = pose.position - place, pose.covariance[:3, :3]
        assert error @ np.linalg.solve(covariance, error) < WITHIN_99_PERCENT
        assert np.sqrt(covariance.trace()) < 0.2 * np.linalg.norm(place)


@pytest.mark.parametrize(
    ("folder", "yaw", "most_error"),
    [
        ("smiling_front", 0, 10),
        ("neutral_left_3quarter", -45, 10),
        ("neutral_right_3quarter", 45, 10),
        ("neutral_left_profile", -90, 25),
        ("neutral_right_profile", 90, 25),
    ],
)
def test_photographed_head_turns_are_measured_within_the_stated_covariance(
    shared_data, shared_models, folder, yaw, most_error
):
    detector, camera, errors = create_detector(), Camera(256, 256, 1300, 1300, 128, 128), []
    surprises = []
    truth = Rotation.from_matrix([[0, 1, 0], [0, 0, -1], [-1, 0, 0]]) * Rotation.from_euler("z", yaw, degrees=True)
    for path in sorted((shared_data / "portraits" / folder).iterdir())[:25]:
        picture = cv2.imread(str(path))
        pose = estimate_pose(camera, detector.detect(picture)[0].box, PoseSettings(), TargetKind.FACE, head_in(picture))
        error = (Rotation.from_quat(pose.orientation) * truth.inv()).as_rotvec()
        errors.append(np.linalg.norm(error))
        surprises.append(abs(error[1]) / np.sqrt(pose.covariance[4, 4]))
    assert np.degrees(np.median(errors)) < most_error
    assert np.quantile(surprises, 0.9) < 2
