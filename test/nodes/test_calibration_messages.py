import cv2
import numpy as np
import pytest
from sensor_msgs.msg import CameraInfo, RegionOfInterest

from cbr_tracker_ros.core import Box, TargetKind
from cbr_tracker_ros.core.geometry import PoseSettings, estimate_pose
from cbr_tracker_ros.nodes.calibration import camera_from_info, pose_message

K = np.array([[1000.0, 0, 630], [0, 990, 490], [0, 0, 1]])
P = np.array([[900.0, 0, 650, -90], [0, 900, 470, 0], [0, 0, 1, 0]])
D = [-0.3, 0.1, 0.001, -0.002, 0.0]
POINT = np.array([0.7, -0.4, 2.0])
ROI = RegionOfInterest(x_offset=600, y_offset=100, width=641, height=400)


def info(**changes):
    fields = {"width": 1280, "height": 960, "k": K.ravel(), "p": P.ravel(), "d": D, "distortion_model": "plumb_bob"}
    return CameraInfo(**fields | changes)


def on_sensor(coefficients, model=cv2):
    """Where POINT falls, counted from the sensor's corner."""
    return model.projectPoints(POINT[None, None], np.zeros(3), np.zeros(3), K, np.array(coefficients))[0].ravel() + 0.5


def assert_sees_the_point(camera, pixel):
    ray = camera.rays([pixel])[0]
    assert ray[:2] / ray[2] * POINT[2] + camera.origin == pytest.approx(POINT[:2], abs=1e-4)


@pytest.mark.parametrize(
    ("name", "coefficients", "model"),
    [
        ("plumb_bob", D, cv2),
        ("plumb_bob", D[:4], cv2),
        ("rational_polynomial", [0.5, -2.7, 0.0, 0.0, 1.6, 0.38, -2.5, 1.5], cv2),
        ("equidistant", [0.05, -0.02, 0.01, 0.0], cv2.fisheye),
        ("equidistant", [0.0] * 4, cv2.fisheye),
        ("", [0.0] * 5, cv2),
    ],
)
def test_each_distortion_model_is_undone(name, coefficients, model):
    camera = camera_from_info(info(distortion_model=name, d=coefficients), 1280, 960)
    assert_sees_the_point(camera, on_sensor(coefficients, model))


@pytest.mark.parametrize(
    ("changes", "size", "offset", "step"),
    [
        ({"binning_x": 2, "binning_y": 2}, (640, 480), (0, 0), (2, 2)),
        ({"binning_x": 4, "binning_y": 1}, (320, 960), (0, 0), (4, 1)),
        ({"roi": ROI}, (641, 400), (600, 100), (1, 1)),
        ({"roi": ROI, "binning_x": 2, "binning_y": 2}, (320, 200), (600, 100), (2, 2)),
        ({}, (512, 384), (0, 0), (2.5, 2.5)),
    ],
    ids=["binned", "binned unevenly", "region", "binned region", "resized"],
)
def test_the_calibration_follows_the_image(changes, size, offset, step):
    assert_sees_the_point(camera_from_info(info(**changes), *size), (on_sensor(D) - offset) / step)


def test_a_rectified_image_uses_the_projection_matrix():
    u, v, w = P @ [*POINT, 1]
    assert_sees_the_point(camera_from_info(info(), 1280, 960, rectified=True), (u / w + 0.5, v / w + 0.5))


@pytest.mark.parametrize(
    "changes",
    [
        {"k": np.zeros(9)},
        {"k": np.full(9, np.nan)},
        {"k": -K.ravel()},
        {"d": [float("nan")] * 5},
        {"distortion_model": "double_sphere"},
        {"height": 720},
    ],
    ids=["zeros", "NaN", "negative", "NaN distortion", "unknown model", "another shape"],
)
def test_there_is_no_camera_without_a_calibration_that_fits(changes):
    assert camera_from_info(info(**changes), 1280, 960) is None


def test_the_message_holds_the_pose():
    pose = estimate_pose(camera_from_info(info(), 1280, 960), Box(900, 200, 80, 90), PoseSettings(), TargetKind.FACE)
    message = pose_message(pose)
    at, turn = message.pose.position, message.pose.orientation
    assert [at.x, at.y, at.z, turn.x, turn.y, turn.z, turn.w] == [*pose.position, *pose.orientation]
    assert (message.covariance.reshape(6, 6) == pose.covariance).all()
