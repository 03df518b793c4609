"""What all the trackers on Gabor magnitudes do."""

from functools import cache

import cv2
import numpy as np
import pytest

from cbr_tracker_ros.core import Box, State, create_tracker
from cbr_tracker_ros.core.scenes.portraits import grace_hopper
from cbr_tracker_ros.core.scenes.scene import Mark, Scene, Visit


@cache
def approach():
    scene = Scene([Visit(0, grace_hopper(), [Mark(0, 0.3, 0.5, 0.22), Mark(2, 0.6, 0.45, 0.3)])], 2, (320, 240))
    return list(scene), [scene.truth(index)[0] for index in range(len(scene))]


@pytest.fixture(params=["fused", "cbr", "two_frame", "subspace"])
def name(request):
    return request.param


def started(name, box=None, target="face"):
    frames, truth = approach()
    tracker = create_tracker(name, target)
    tracker.init(frames[0], box or truth[0])
    return tracker


@pytest.mark.parametrize("target", ["face", "object"])
@pytest.mark.parametrize("grey", [False, True])
def test_follows_place_and_size(name, target, grey):
    frames, truth = approach()
    tracker = started(name, target=target)
    results = [tracker.update(frame[..., 1] if grey else frame) for frame in frames[1:]]
    assert {result.state for result in results} == {State.TRACKING}
    assert results[-1].box.overlap(truth[-1]) > 0.6
    assert results[-1].box.h > 1.08 * truth[0].h


def test_a_still_target_neither_creeps_nor_shrinks(name):
    frames, truth = approach()
    tracker, random = started(name), np.random.default_rng(0)
    for _ in range(300):
        result = tracker.update(cv2.add(frames[0], random.integers(0, 4, frames[0].shape, np.uint8)))
    assert result.state == "tracking"
    assert result.box == pytest.approx(truth[0], abs=1.5)


@pytest.mark.parametrize("box", [(-15.5, 20.25, 60, 70), (90, 90, 4, 60), (0, 0, 320, 240)])
def test_tracks_an_awkward_first_box(name, box):
    tracker = started(name, box)
    for _ in range(20):
        result = tracker.update(approach()[0][0])
    assert result.state == "tracking"
    assert result.box.overlap(Box(*box)) > 0.8


@pytest.mark.parametrize("level", [0, 255])
def test_waits_out_blank_frames(name, level):
    frames, truth = approach()
    tracker = started(name)
    blank = [tracker.update(np.full_like(frames[0], level)) for _ in range(40)]
    assert (blank[0].state, blank[-1].state) == ("occluded", "lost")
    assert all(result.box == truth[0] and 0 <= result.confidence < 0.1 for result in blank)
    result = [tracker.update(frame) for frame in frames[1:4]][-1]
    assert result.state == "tracking"
    assert result.box.overlap(truth[3]) > 0.8


def test_survives_a_tiny_frame_and_a_change_of_resolution(name):
    frames, truth = approach()
    tracker = started(name)
    assert tracker.update(np.zeros((1, 1), np.uint8)).state != "tracking"
    result = [tracker.update(cv2.resize(frames[1], (640, 480))) for _ in range(3)][-1]
    assert result.state == "tracking"
    assert result.box.overlap(truth[1].rescaled(2, 2)) > 0.8


def test_a_read_only_strided_view_gives_the_same_answer(name):
    frame = approach()[0][1]
    view = np.repeat(frame, 2, axis=1)[:, ::2]
    view.flags.writeable = False
    assert started(name).update(view) == started(name).update(frame)


def test_a_new_start_is_as_good_as_the_first_and_a_bad_one_changes_nothing(name):
    frames, truth = approach()
    used = started(name, (200, 30, 40, 40))
    for frame in frames[:20]:
        used.update(frame)
    used.init(frames[0], truth[0])
    with pytest.raises(ValueError, match="box"):
        used.init(frames[0], (5, 5, 0, 10))
    fresh = started(name)
    assert [used.update(frame) for frame in frames[:12]] == [fresh.update(frame) for frame in frames[:12]]


def test_says_what_is_wrong(name):
    with pytest.raises(ValueError, match="before init"):
        create_tracker(name).update(approach()[0][0])
    with pytest.raises(ValueError, match="uint8"):
        started(name).update(None)


def test_does_not_claim_an_empty_room(name):
    tracker, room = started(name), Scene([], 1, (320, 240))
    assert State.TRACKING not in {tracker.update(frame).state for frame in room}
