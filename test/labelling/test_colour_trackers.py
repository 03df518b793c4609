"""`collins`, `likelihood` and `dbn` on small scenes with exact truth."""

import cv2
import numpy as np
import pytest

from cbr_tracker_ros.core import Box, State, create_tracker
from cbr_tracker_ros.core.features.window import as_grey
from cbr_tracker_ros.core.scenes.portraits import grace_hopper
from cbr_tracker_ros.core.scenes.scene import Mark, Scene, Visit


@pytest.fixture(params=["collins", "likelihood", "dbn"])
def tracker(request):
    return create_tracker(request.param)


def filmed(*marks, **options):
    """Frames and true boxes; a box is None while the face is wholly out of sight."""
    visit = Visit(0, grace_hopper(), [Mark(*mark) for mark in marks])
    scene = Scene([visit], marks[-1][0], (320, 240), **options)
    return list(scene), [scene.truth(index, visible=0.01).get(0) for index in range(len(scene))]


def follow(tracker, frames, box):
    tracker.init(frames[0], box)
    return [tracker.update(frame) for frame in frames]


def assert_on_target(results, truth, least=0.6):
    assert {result.state for result in results} == {State.TRACKING}
    assert min(result.box.overlap(box) for result, box in zip(results, truth, strict=True)) > least


@pytest.fixture(scope="module")
def walk():
    return filmed((0, 0.3, 0.5, 0.25), (1, 0.5, 0.6, 0.25), (2, 0.6, 0.45, 0.25))


@pytest.mark.parametrize("camera", [np.copy, as_grey])
def test_follows_a_moving_face(tracker, walk, camera):
    frames, truth = walk
    assert_on_target(follow(tracker, [camera(frame) for frame in frames], truth[0]), truth, 0.5)


@pytest.mark.parametrize(("first", "last"), [(0.18, 0.36), (0.36, 0.18)])
def test_follows_a_change_of_size(tracker, first, last):
    frames, truth = filmed((0, 0.5, 0.5, first), (3, 0.55, 0.5, last))
    assert follow(tracker, frames, truth[0])[-1].box.h == pytest.approx(truth[-1].h, rel=0.12)


@pytest.mark.parametrize("camera", [np.copy, as_grey])
def test_a_still_target_neither_creeps_nor_shrinks(tracker, camera):
    frames, truth = filmed((0, 0.4, 0.5, 0.25), (10, 0.4, 0.5, 0.25))
    assert_on_target(follow(tracker, [camera(frame) for frame in frames], truth[0]), truth, 0.9)


@pytest.mark.parametrize("size", [(30, 30), (4, 60)])
def test_follows_an_object_of_one_colour(tracker, size):
    truth = [Box(40 + step, 50 + step, *size) for step in range(40)]
    frames = [cv2.rectangle(np.full((240, 320, 3), 90, np.uint8), box, (40, 200, 240), cv2.FILLED) for box in truth]
    assert_on_target(follow(tracker, frames, truth[0]), truth, 0.5)


@pytest.mark.parametrize("box", [(-20.5, 90.25, 70, 60), (0, 0, 320, 240), (95, 90, 4, 60)])
def test_holds_an_awkward_first_box(tracker, box):
    frames, _ = filmed((0, 0.3, 0.5, 0.25), (1, 0.3, 0.5, 0.25))
    assert_on_target(follow(tracker, frames, box), [Box(*box)] * len(frames))


def test_lets_go_of_a_face_that_leaves_and_finds_it_on_the_other_side(tracker):
    frames, truth = filmed((0, 0.7, 0.5, 0.25), (1.5, 1.4, 0.5, 0.25), (3, 1.4, 0.5, 0.25))
    results = follow(tracker, frames, truth[0])
    assert State.TRACKING not in {result.state for result in results[truth.index(None) + 10 :]}
    assert results[-1].state is State.LOST
    frames, truth = filmed((0, -0.2, 0.55, 0.25), (1.5, 0.25, 0.55, 0.25), (2.5, 0.25, 0.55, 0.25))
    assert_on_target([tracker.update(frame) for frame in frames][-10:], truth[-10:], 0.5)


def test_does_not_claim_a_face_behind_a_pillar(tracker):
    frames, truth = filmed((0, 0.25, 0.5, 0.22), (3, 0.85, 0.5, 0.22), (4, 0.85, 0.5, 0.22), pillars=[(0.42, 0.68)])
    results = follow(tracker, frames, truth[0])
    hidden = [result for result, box in zip(results, truth, strict=True) if box is None]
    assert max(result.confidence for result in hidden) < 0.5
    assert_on_target(results[-10:], truth[-10:], 0.5)


@pytest.mark.parametrize("level", [0, 255])
def test_blank_frames_are_not_claimed_and_leave_no_trace(tracker, walk, level):
    frames, truth = walk
    undisturbed = follow(tracker, frames, truth[0])
    results = follow(tracker, frames[:20] + [np.full_like(frames[0], level)] * 30 + frames[20:], truth[0])
    assert [results[20].state, results[49].state] == [State.OCCLUDED, State.LOST]
    assert all(0 <= result.confidence < 0.5 for result in results[20:50])
    assert results[50:] == undisturbed[20:]


def test_frozen_frames_leave_no_trace(tracker, walk):
    frames, truth = walk
    undisturbed = follow(tracker, frames, truth[0])
    results = follow(tracker, frames[:20] + [frames[19]] * 30 + frames[20:], truth[0])
    assert {result.state for result in results} == {State.TRACKING}
    assert results[50:] == undisturbed[20:]


def test_keeps_the_face_when_the_light_is_halved(tracker, walk):
    frames, truth = walk
    results = follow(tracker, frames[:20] + [frame // 2 for frame in frames[20:]], truth[0])
    assert_on_target(results[-10:], truth[-10:], 0.5)


def test_follows_through_a_change_of_resolution(tracker, walk):
    frames, truth = walk
    results = follow(tracker, frames[:20] + [cv2.resize(frame, (640, 480)) for frame in frames[20:]], truth[0])
    assert_on_target(results[20:], [box.rescaled(2, 2) for box in truth[20:]])


def test_read_only_views_track_like_plain_frames(tracker, walk):
    frames, truth = walk
    views = [frame[:, ::-1, ::-1].copy()[:, ::-1, ::-1] for frame in frames]
    for view in views:
        view.flags.writeable = False
    assert follow(tracker, views, truth[0]) == follow(tracker, frames, truth[0])
