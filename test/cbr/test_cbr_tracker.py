"""What the cases give cbr: no drift, an honest state, a way back, and something to learn."""

from functools import cache

import cv2
import numpy as np
import pytest

from cbr_tracker_ros.core import TargetKind, create_tracker
from cbr_tracker_ros.core.casebase.link import CaseLink
from cbr_tracker_ros.core.casebase.manager import Manager
from cbr_tracker_ros.core.features.descriptor import describe
from cbr_tracker_ros.core.scenes.demo import demo_scene
from cbr_tracker_ros.core.scenes.people import taking_turns
from cbr_tracker_ros.core.scenes.portraits import eileen_collins, grace_hopper
from cbr_tracker_ros.core.scenes.scene import Mark, Scene, Visit
from cbr_tracker_ros.core.trackers import own_views
from cbr_tracker_ros.evaluation.metrics import follow


def truth_of(scene, visible=0.5):
    return np.array([scene.truth(index, visible).get(0, [np.nan] * 4) for index in range(len(scene))])


def run_on(scene, name="cbr", target="face"):
    return follow({name: create_tracker(name, target)}, scene, truth_of(scene, visible=0.01))[name]


@cache
def tilting():
    """A face that tilts by 40 degrees, one degree a frame."""
    scene = Scene([Visit(0, grace_hopper(), [Mark(0, 0.5, 0.5, 0.3), Mark(1, 0.5, 0.5, 0.3)])], 1, (320, 240))
    turns = [cv2.getRotationMatrix2D((160, 120), angle, 1) for angle in range(40)]
    return [cv2.warpAffine(scene.frame(0), turn, scene.size) for turn in turns], scene.truth(0)[0]


def learning_tracker(manager, target):
    link = CaseLink(manager.snapshot(TargetKind(target)), learning=True)
    tracker = create_tracker("cbr", target, link=link)
    tracker.init(tilting()[0][0], tilting()[1])
    return tracker, link


@pytest.mark.parametrize("target", ["face", "object"])
def test_is_found_again_after_hiding_and_after_leaving_and_says_so_meanwhile(target):
    run = run_on(demo_scene((320, 240)), target=target)
    gone_for_three_frames = np.convolve(~run.present, np.ones(3))[:-2] == 3
    assert gone_for_three_frames.sum() > 40
    assert not run.claims[gone_for_three_frames].any()
    assert run.scores().silent < 0.01
    for back_in_view in (slice(165, 185), slice(-30, None)):
        assert run.claims[back_in_view].all()
        assert run.overlaps[back_in_view].min() > 0.6


def test_finds_a_target_that_returns_on_the_other_side_and_closer():
    marks = [Mark(0, 0.2, 0.5, 0.2), Mark(0.5, 0.2, 0.5, 0.2)], [Mark(1, 0.8, 0.6, 0.26), Mark(3, 0.8, 0.6, 0.26)]
    run = run_on(Scene([Visit(0, grace_hopper(), visit) for visit in marks], 3))
    assert run.claims[-15:].all()
    assert run.overlaps[-1] > 0.7


def test_does_not_follow_a_stranger_who_takes_the_seat(shared_models):
    run = run_on(taking_turns([[grace_hopper()], [eileen_collins()]], [0, 1, 0], stay=1))
    assert not run.claims[~run.present].any()
    assert run.claims[-15:].all()


def test_keeps_to_a_target_where_the_two_frame_tracker_drifts():
    scene = demo_scene((320, 240))
    assert run_on(scene).scores().auc > run_on(scene, "two_frame").scores().auc + 0.1


def test_names_the_most_similar_case_if_there_are_cases():
    frame, manager = tilting()[0][1], Manager()
    tracker, link = learning_tracker(manager, "face")
    result = tracker.update(frame)
    assert result.case_id == link.cases.retrieve(describe(frame, result.box, TargetKind.FACE)).case_id
    assert learning_tracker(manager, "object")[0].update(frame).case_id is None


def test_an_objects_verified_views_become_cases_that_cover_the_next_track():
    manager, successes = Manager(), []
    for _ in range(2):
        tracker, link = learning_tracker(manager, "object")
        for frame in tilting()[0]:
            tracker.update(frame)
        experience = link.take_experience()
        successes.append(experience.successes[tracker.track] / experience.frames[tracker.track])
        manager.absorb(experience)
        manager.update()
    assert successes[0] == 0
    assert successes[1] > 0.8


def test_reports_nothing_from_blank_frames_and_a_frozen_one_at_most_once():
    frame = tilting()[0][6]
    tracker, link = learning_tracker(Manager(), "object")
    for shown in [np.zeros_like(frame)] * 20 + [frame] * 50:
        tracker.update(shown)
    assert len(link.take_experience().views) <= 1


def test_a_view_that_has_slipped_off_the_target_does_not_track_back():
    frames, box = tilting()
    views = own_views.OwnViews(frames[0], box, describe(frames[0], box, TargetKind.OBJECT))
    assert views.verifies(describe(frames[8], box, TargetKind.OBJECT))
    assert not views.verifies(describe(frames[8], box.moved(0.25 * box.w, 0), TargetKind.OBJECT))


def test_own_views_are_bounded_and_keep_the_first(monkeypatch):
    monkeypatch.setattr(own_views, "CAPACITY", 3)
    frames, box = tilting()
    seen = [describe(frame, box, TargetKind.FACE) for frame in frames[::6]]
    views = own_views.OwnViews(frames[0], box, seen[0])
    for frame, view in zip(frames[6::6], seen[1:], strict=True):
        views.add(frame, box, view)
    kept = [views.similarity(view) > 0.999 for view in seen]
    assert kept[0]
    assert sum(kept) == 3
