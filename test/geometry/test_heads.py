"""Orientation and attention, with the real detector on real faces."""

import math
from dataclasses import replace

import numpy as np
import pytest

from benchmarks import pose as bench
from cbr_tracker_ros.core import Result, State
from cbr_tracker_ros.core.crowd.targets import Target
from cbr_tracker_ros.core.detection.choice import create_detector
from cbr_tracker_ros.core.geometry.head import ATTENTION_ANGLE, ATTENTION_STEP
from cbr_tracker_ros.core.geometry.head_filter import Heads
from cbr_tracker_ros.core.scenes.portraits import grace_hopper
from cbr_tracker_ros.core.scenes.scene import Mark, Scene, Visit
from cbr_tracker_ros.core.video.pictures import read_picture

pytestmark = pytest.mark.usefixtures("shared_models")


def portrait():
    return Scene([Visit(0, grace_hopper(), [Mark(0, 0.5, 0.5, 0.35), Mark(1, 0.5, 0.5, 0.35)])], 1, (320, 240)).frame(0)


def target_in(picture, number=1):
    face = create_detector().detect(picture)[0]
    return Target(number, Result(face.box, 1.0, State.TRACKING), face.landmarks)


def roll_of(head):
    return math.degrees(math.atan2(head.orientation.rotation[0, 2], -head.orientation.rotation[1, 2]))


def test_attention_tells_frontal_from_turned_heads_of_people_left_out_of_the_fit(shared_data):
    rows = bench.pointing(shared_data)
    attending = bench.attention_left_out(rows) > 0.5
    assert attending[(rows[:, 1] == 0) & (rows[:, 2] == 0)].mean() >= 0.95
    assert attending[np.abs(rows[:, 2]) >= 45].mean() <= 0.01
    assert bench.fit_attention(rows) == pytest.approx([ATTENTION_ANGLE, ATTENTION_STEP], abs=1)


@pytest.mark.parametrize(("roll", "scale", "noise"), [(0, 1, 4), (30, 1, 4), (0, 0.35, 8)])
@pytest.mark.parametrize("picture", ["01/1_0_45", "07/2_0_-45"])
def test_a_motionless_three_quarter_face_moves_under_five_degrees_between_frames(
    shared_data, picture, roll, scale, noise
):
    heads = bench.resting(read_picture(shared_data / "pointing" / f"{picture}.jpg"), roll, scale, noise)
    assert np.mean([bool(head and head.valid) for head in heads]) > 0.9
    assert bench.largest_jump(heads) < 5
    assert 30 < heads[-1].away < 60


@pytest.mark.parametrize("roll", [-40, 25])
def test_a_tilted_head_reads_as_tilted_and_still_faces_the_camera(roll):
    level = bench.head_in(portrait())
    heads = [head for head in bench.resting(portrait(), roll) if head]
    assert len(heads) > 50
    assert all(roll_of(head) - roll_of(level) == pytest.approx(roll, abs=10) for head in heads)
    assert min(head.attention for head in heads) > 0.5


def test_a_resting_profile_never_drifts_towards_the_camera(shared_data):
    for path in sorted((shared_data / "portraits" / "neutral_right_profile").iterdir())[:40]:
        picture, heads = read_picture(path), Heads()
        target = target_in(picture)
        seen = [head for step in range(15) for head in heads.update(picture, [target], step / 3).values()]
        assert all(head.attention < 0.1 for head in seen)


def test_an_upside_down_face_never_reads_as_upright(shared_data):
    paths = [
        *sorted(shared_data.glob("portraits/smiling_*/*"))[::4],
        *sorted(shared_data.glob("pointing/*/*.jpg"))[::4],
    ]
    heads = [bench.head_in(read_picture(path)[::-1, ::-1].copy()) for path in paths]
    rolls = [abs(roll_of(head)) for head in heads if head]
    assert len(rolls) > 0.7 * len(paths)
    assert min(rolls) > 90


@pytest.mark.parametrize("quarters", [1, 2, 3])
def test_a_camera_on_its_side_turns_the_head_and_its_sellion_with_it(quarters):
    picture = portrait()[:, 40:280].copy()
    target = target_in(picture)
    upright = Heads().update(picture, [target], 0)[1]
    turn = np.linalg.matrix_power(np.array([[0, -1], [1, 0]]), quarters)
    box = target.result.box
    box = box.around(*((np.array(box.centre) - 120) @ turn + 120), box.side, box.side)
    turned = Target(1, Result(box, 1.0, State.TRACKING), (target.landmarks - 120) @ turn + 120)
    head = Heads().update(np.rot90(picture, quarters).copy(), [turned], 0)[1]
    assert math.remainder(roll_of(head) - roll_of(upright) + 90 * quarters, 360) == pytest.approx(0, abs=3)
    assert head.sellion == pytest.approx(upright.sellion @ turn, abs=0.02)
    assert -0.25 < upright.sellion[1] < -0.08


def test_a_real_turn_is_followed_within_the_lag_and_a_turned_back_has_no_orientation(shared_data):
    views = bench.views_of(shared_data, "Girl")[:260]
    heads = bench.heads_of(views)
    assert bench.lag_of(views) <= 0.15
    assert all(head.valid and head.attention > 0.5 for head in heads[:70])
    assert not any(head.valid or head.attention for head in heads[95:105] + heads[190:230])


def test_old_landmarks_do_not_keep_a_face_that_has_gone_valid():
    picture, heads = portrait(), Heads()
    target, wall = target_in(picture), np.full_like(picture, 128)
    assert heads.update(picture, [target], 0)[1].valid
    later = [heads.update(wall, [target], step / 30)[1] for step in range(1, 8)]
    assert not later[-1].valid
    assert heads.update(picture, [target], 0.6)[1].valid
    assert not heads.update(picture, [replace(target, landmarks=None)], 0.7)[1].valid


def test_everybody_in_a_crowd_gets_a_turn():
    picture, heads = portrait(), Heads()
    crowd = [target_in(picture, number) for number in range(1, 13)]
    heads.update(picture, [], 0)
    assert [len(heads.update(picture, crowd, step / 30)) for step in range(1, 7)] == [2, 4, 6, 8, 10, 12]
