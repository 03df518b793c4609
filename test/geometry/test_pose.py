from pathlib import Path

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.spatial.transform import Rotation

from cbr_tracker_ros.core import Box, TargetKind
from cbr_tracker_ros.core.geometry import Camera, Depth, PoseSettings, Transform, estimate_pose
from cbr_tracker_ros.core.geometry.head import MEAN_FACE, SELLION, SELLION_WEIGHTS, Head, head_orientation
from cbr_tracker_ros.core.geometry.pose import UNKNOWN_VARIANCE, Ranging
from cbr_tracker_ros.core.geometry.rotations import matrix_of
from cbr_tracker_ros.core.geometry.velocity import Velocity

FACE, OBJECT = TargetKind.FACE, TargetKind.OBJECT
LENSES = {
    "pinhole": Camera(640, 480, 520, 500, 310, 250),
    "barrel": Camera(640, 480, 420, 420, 320, 240, (-0.32, 0.11, 0.002, -0.001, -0.015)),
    "rational": Camera(640, 480, 300, 300, 320, 240, (0.5, -2.7, 0.0006, 0, 1.6, 0.38, -2.5, 1.5)),
    "fisheye": Camera(640, 480, 250, 250, 320, 240, (-0.01, 0.05, -0.05, 0.01), fisheye=True),
}
PINHOLE = LENSES["pinhole"]
UPRIGHT = Rotation.from_matrix([[0, 1, 0], [0, 0, -1], [-1, 0, 0]])  # x at the camera, z up


def project(camera, points):
    matrix = np.array([[camera.fx, 0, camera.cx], [0, camera.fy, camera.cy], [0, 0, 1]], float)
    model = cv2.fisheye if camera.fisheye else cv2
    coefficients = np.array(camera.distortion or (0,) * 4, float)
    return model.projectPoints(np.array([points], float), np.zeros(3), np.zeros(3), matrix, coefficients)[0].reshape(
        -1, 2
    )


def box_of_ball(camera, centre, diameter):
    directions = np.random.default_rng(0).normal(size=(3000, 3))
    pixels = project(camera, centre + directions / np.linalg.norm(directions, axis=1, keepdims=True) * diameter / 2)
    return Box(*pixels.min(axis=0), *np.ptp(pixels, axis=0))


def head_of(camera, landmarks):
    orientation = None if landmarks is None else head_orientation(camera, landmarks)
    return orientation and Head(orientation, np.zeros(2), 0.0)


def turn_error(pose, truth):
    return (Rotation.from_quat(pose.orientation) * truth.inv()).as_rotvec()


@pytest.mark.parametrize("lens", LENSES)
@pytest.mark.parametrize("place", [(0, 0, 1), (0.9, 0, 2), (-1.2, -0.9, 3), (0.1, 0.25, 0.7)])
def test_a_ball_of_the_stated_size_is_found_through_any_lens(lens, place):
    camera = LENSES[lens]
    pose = estimate_pose(camera, box_of_ball(camera, np.array(place), 0.2), PoseSettings(target_size=0.2), OBJECT)
    assert np.linalg.norm(pose.position - place) < 0.025 * np.linalg.norm(place)


@pytest.mark.parametrize("lens", LENSES)
def test_rays_undo_the_lens_out_to_the_corners(lens):
    camera, pixels = LENSES[lens], np.array([(70.0, 60.0), (630, 240), (320, 479), (580, 400), (320, 240)])
    np.testing.assert_allclose(project(camera, camera.rays(pixels)), pixels, atol=0.05)


def test_distance_scales_with_the_focal_length_and_the_stated_size():
    def distance(focal_length, size):
        camera = Camera(640, 480, focal_length, focal_length, 320, 240)
        return estimate_pose(camera, Box.around(320, 240, 40, 90), PoseSettings(target_size=size), OBJECT).position[2]

    assert [distance(600, 0.2), distance(1200, 0.2), distance(600, 0.1)] == pytest.approx([2, 4, 1])


def test_an_object_of_unknown_size_admits_that_its_distance_is_a_guess():
    pose = estimate_pose(PINHOLE, Box.around(310, 250, 50, 50), PoseSettings(), OBJECT)
    assert np.sqrt(pose.covariance[2, 2]) > pose.position[2]
    assert pose.ranging is Ranging.GUESS


@pytest.mark.parametrize("shape", [(480, 640), (240, 320)])
def test_depth_gives_the_distance_in_spite_of_holes_and_background(shape):
    box, depth = Box(400, 100, 80, 100), np.full((480, 640), 5.0, np.float32)
    depth[110:190, 410:470] = 1.2
    depth[130:145], depth[:, 440:448] = 0, np.nan
    by_size = estimate_pose(PINHOLE, box, PoseSettings(), FACE)
    pose = estimate_pose(
        PINHOLE, box, PoseSettings(), OBJECT, depth=Depth(cv2.resize(depth, shape[::-1], interpolation=0))
    )
    assert pose.position == pytest.approx([130 / 520 * 1.2, -100 / 500 * 1.2, 1.2])
    assert pose.covariance[2, 2] < by_size.covariance[2, 2] / 10


@pytest.mark.parametrize("reading", [0, np.nan, np.inf, -np.inf])
def test_without_depth_readings_the_size_gives_the_distance(reading):
    box, depth = Box(400, 100, 80, 100), np.full((480, 640), reading, np.float32)
    by_size = estimate_pose(PINHOLE, box, PoseSettings(), FACE)
    assert estimate_pose(PINHOLE, box, PoseSettings(), FACE, depth=Depth(depth)).position == pytest.approx(
        by_size.position
    )


@pytest.mark.parametrize("lens", LENSES)
@pytest.mark.parametrize("degrees", [(0, 0, 0), (0, 0, 50), (0, -25, -30), (40, 20, 0)])
def test_landmarks_give_the_heads_orientation(lens, degrees):
    camera, truth = LENSES[lens], UPRIGHT * Rotation.from_euler("xyz", degrees, degrees=True)
    landmarks = project(camera, truth.apply(MEAN_FACE) + np.array([0.3, -0.1, 1.0]))
    pose = estimate_pose(camera, Box(300, 200, 80, 80), PoseSettings(), FACE, head_of(camera, landmarks))
    assert np.linalg.norm(turn_error(pose, truth)) < 0.01


def test_the_orientations_covariance_matches_the_scatter_of_other_faces_and_noisy_landmarks():
    random, squares = np.random.default_rng(1), []
    for _ in range(300):
        truth = UPRIGHT * Rotation.from_rotvec(random.normal(0, 0.3, 3))
        points = truth.apply(random.normal(MEAN_FACE, 0.004)) + random.uniform((-0.3, -0.2, 0.6), (0.3, 0.2, 2.5))
        head = head_of(PINHOLE, random.normal(project(PINHOLE, points), 1))
        pose = estimate_pose(PINHOLE, Box(0, 0, 9, 9), PoseSettings(), FACE, head)
        error = turn_error(pose, truth)
        squares.append(error @ np.linalg.solve(pose.covariance[3:, 3:], error))
    assert 2 < np.mean(squares) < 4  # 3 for an exact covariance


@pytest.mark.parametrize("landmarks", [None, np.full((5, 2), 7.0), np.full((5, 2), np.nan)])
def test_without_usable_landmarks_the_covariance_says_that_orientation_is_unknown(landmarks):
    pose = estimate_pose(PINHOLE, Box(300, 200, 80, 80), PoseSettings(), FACE, head_of(PINHOLE, landmarks))
    assert pose.covariance.diagonal()[3:] == pytest.approx([UNKNOWN_VARIANCE] * 3)
    assert np.linalg.norm(turn_error(pose, UPRIGHT)) < 1e-9


@given(
    st.sampled_from(list(LENSES.values())),
    st.builds(Box, *[st.floats(-9000, 9000)] * 2, *[st.floats(1, 16_000)] * 2),
    st.none() | arrays(np.float32, (5, 2), elements=st.integers(-100, 700), fill=st.nothing()),
    st.none() | st.builds(Depth, arrays(np.float32, (6, 8)), st.sampled_from([None, Camera(8, 6, 5, 5, 4, 3)])),
)
def test_any_box_landmarks_and_depth_give_a_finite_pose_in_front_of_the_camera(camera, box, landmarks, depth):
    pose = estimate_pose(camera, box, PoseSettings(), FACE, head_of(camera, landmarks), depth)
    assert np.isfinite(pose.position).all() and pose.position[2] > 0
    assert np.linalg.norm(pose.orientation) == pytest.approx(1)
    assert (pose.covariance == pose.covariance.T).all()
    for block in (pose.covariance[:3, :3], pose.covariance[3:, 3:]):
        assert np.linalg.eigvalsh(block).min() > 0


def test_a_hidden_target_is_placed_loosely_and_not_on_what_hides_it():
    camera, box, pillar = (
        Camera(640, 480, 600, 600, 320, 240),
        Box(290, 210, 60, 60),
        np.full((48, 64), 0.5, np.float32),
    )
    seen = estimate_pose(camera, box, PoseSettings(), TargetKind.FACE)
    hidden = estimate_pose(camera, box, PoseSettings(), TargetKind.FACE, depth=Depth(pillar), hidden=True)
    assert hidden.position == pytest.approx(seen.position)
    assert np.sqrt(hidden.covariance[0, 0]) > 0.15 > 5 * np.sqrt(seen.covariance[0, 0])


def test_a_head_that_is_no_longer_seen_keeps_its_last_turn_but_claims_nothing():
    truth = UPRIGHT * Rotation.from_euler("z", 70, degrees=True)
    head = head_of(PINHOLE, project(PINHOLE, truth.apply(MEAN_FACE) + np.array([0, 0, 1])))._replace(valid=False)
    pose = estimate_pose(PINHOLE, Box(300, 200, 80, 80), PoseSettings(), FACE, head)
    assert np.linalg.norm(turn_error(pose, truth)) < 0.01
    assert pose.covariance[5, 5] == UNKNOWN_VARIANCE
    assert head.attention == 0


def test_the_sellion_is_found_on_a_turned_head():
    points = (UPRIGHT * Rotation.from_euler("xz", (20, 60), degrees=True)).apply([*MEAN_FACE, SELLION])
    pixels = project(PINHOLE, points + np.array([0.2, 0, 1]))
    assert pixels[5] == pytest.approx(SELLION_WEIGHTS @ pixels[:5], abs=0.5)


@pytest.mark.parametrize("lens", LENSES)
@pytest.mark.parametrize("baseline", [0.015, -0.06, 0.25])
@pytest.mark.parametrize("place", [(0, 0, 1.5), (0.6, -0.4, 1.5), (-0.1, 0.1, 0.6), (-1.0, 0, 3.0)])
def test_depth_from_another_lens_gives_the_targets_distance_and_not_the_walls(lens, baseline, place):
    colour, camera = Camera(640, 480, 600, 600, 320, 240), LENSES[lens]
    turn, shift = Rotation.from_euler("xy", (6, -2), degrees=True), np.array([baseline, 0.01, 0.005])
    card = np.mgrid[-0.08:0.08:200j, -0.08:0.08:200j, 0:1].reshape(3, -1).T + place
    points, metres = turn.apply(card) + shift, np.full((480, 640), 4.0, np.float32)
    columns, rows = project(camera, points).astype(int).T
    metres[rows, columns] = points[:, 2]
    pixels, depth = project(colour, card), Depth(metres, camera, Transform(turn.as_matrix(), shift))
    box = Box(*pixels.min(axis=0), *np.ptp(pixels, axis=0))
    pose = estimate_pose(colour, box, PoseSettings(), OBJECT, depth=depth)
    assert pose.ranging is Ranging.DEPTH
    assert pose.position == pytest.approx(place, abs=0.01)


def test_a_pose_in_another_frame_is_moved_and_turned_with_its_covariance():
    turn, shift = Rotation.from_euler("xyz", (-90, 20, 170), degrees=True), np.array([1.0, 2.0, 3.0])
    head = head_of(PINHOLE, project(PINHOLE, UPRIGHT.apply(MEAN_FACE) + np.array([0.2, 0, 1])))
    seen = (PINHOLE, Box(400, 200, 80, 80), PoseSettings(), FACE, head)
    plain, moved = estimate_pose(*seen), estimate_pose(*seen, frame=Transform(matrix_of(*turn.as_quat()), shift))
    both = np.kron(np.eye(2), turn.as_matrix())
    assert moved.position == pytest.approx(turn.apply(plain.position) + shift)
    assert np.linalg.norm(turn_error(moved, turn * Rotation.from_quat(plain.orientation))) < 1e-6
    assert moved.covariance == pytest.approx(both @ plain.covariance @ both.T)


@pytest.mark.parametrize("rate", [1, 2, 5, 30, 60])
def test_velocity_follows_a_walk_and_a_stop_at_any_frame_rate(rate):
    velocity, random, walk = Velocity(), np.random.default_rng(0), np.array([0.5, 0.0, -1.0])
    times = 1.8e9 + np.arange(3 * rate + 1) / rate
    found = [velocity.update(now, random.normal(walk * min(now - times[0], 2), 0.01)) for now in times]
    assert found[0] == pytest.approx([0, 0, 0])
    assert np.array(found[rate : 2 * rate + 1]) == pytest.approx(np.tile(walk, (rate + 1, 1)), abs=0.1)
    assert found[-1] == pytest.approx([0, 0, 0], abs=0.1)


def test_depth_that_comes_and_goes_is_no_motion():
    velocity = Velocity()
    for index in range(60):
        by_size = index // 4 % 2
        found = velocity.update(index / 30, np.array([index / 30, 0, 2 + 0.4 * by_size]), by_size)
        assert found[2] == pytest.approx(0, abs=1e-9)
    assert found[0] == pytest.approx(1)


def test_the_manuals_example_runs():
    page = (Path(__file__).parents[2] / "docs" / "pose.md").read_text(encoding="utf-8")
    names = {}
    exec(page.split("```python")[1].split("```")[0], names)
    assert names["pose"].position == pytest.approx([0, 0, 2])
