"""What only the default tracker does. What it shares with the others is in test_gabor_trackers."""

import cv2
import numpy as np
import pytest

from cbr_tracker_ros.core import State, TargetKind, create_tracker
from cbr_tracker_ros.core.casebase.link import CaseLink
from cbr_tracker_ros.core.casebase.manager import Manager
from cbr_tracker_ros.core.casebase.settings import ManagerSettings
from cbr_tracker_ros.core.casebase.shipped import shipped_cases
from cbr_tracker_ros.core.scenes.demo import demo_scene
from cbr_tracker_ros.core.scenes.portraits import eileen_collins, grace_hopper
from cbr_tracker_ros.core.scenes.scene import Mark, Scene, Visit
from cbr_tracker_ros.evaluation.metrics import follow

SMALL = (320, 240)


@pytest.fixture
def tracker(with_and_without_models):
    return create_tracker(target="face")


def run_on(tracker, scene):
    truth = np.array([scene.truth(index).get(0, [np.nan] * 4) for index in range(len(scene))])
    return follow({"": tracker}, scene, truth)[""]


def sitting(person, portrait, start, end, x=0.5):
    return Visit(person, portrait, [Mark(start, x, 0.5, 0.3), Mark(end, x + 0.02, 0.51, 0.31)])


def test_accuracy_gate_on_the_built_in_scene(tracker):
    scene = demo_scene()
    hidden = [not scene.truth(index, visible=0.2) for index in range(len(scene))]

    run = run_on(tracker, scene)

    assert run.scores().auc > 0.85
    assert run.scores().f > 0.85
    assert not run.claims[hidden].any()


def test_accuracy_gate_on_a_shaking_turning_dim_camera(tracker):
    scene = Scene([Visit(0, grace_hopper(), [Mark(0, 0.4, 0.5, 0.2), Mark(4, 0.6, 0.5, 0.32)])], 4, SMALL)
    random, overlaps = np.random.default_rng(0), []
    tracker.init(scene.frame(0), scene.truth(0)[0])
    for index in range(1, len(scene)):
        face = scene.truth(index)[0]
        warp = cv2.getRotationMatrix2D(face.centre, 25 * np.sin(index / 15), 1)
        warp[:, 2] += (shake := random.normal(0, 9, 2))
        frame = cv2.warpAffine(scene.frame(index), warp, SMALL, borderMode=cv2.BORDER_REFLECT)
        result = tracker.update(cv2.convertScaleAbs(cv2.blur(frame, random.integers(1, 5, 2)), alpha=1 - index / 180))
        overlaps.append(result.box.overlap(face.moved(*shake)) * (result.state is State.TRACKING))

    assert np.mean(overlaps) > 0.8


def test_does_not_follow_a_stranger_who_takes_the_seat(tracker):
    pytest.importorskip("skimage", reason="the second built-in portrait comes with scikit-image")
    own, stranger = grace_hopper(), eileen_collins()
    scene = Scene([sitting(0, own, 0, 1), sitting(1, stranger, 1.3, 3), sitting(0, own, 3.3, 4)], 4, SMALL)

    run = run_on(tracker, scene)

    assert not run.claims[~run.present].any()
    assert run.claims[-10:].all()
    assert run.overlaps[-1] > 0.7


def test_lets_go_of_a_target_that_leaves_and_finds_it_on_the_other_side(tracker):
    leaves = Visit(0, grace_hopper(), [Mark(0, 0.6, 0.5, 0.3), Mark(0.5, 0.6, 0.5, 0.3), Mark(2, 1.3, 0.5, 0.3)])
    scene = Scene([leaves, sitting(0, grace_hopper(), 3.5, 5, x=0.2)], 5, SMALL)

    run = run_on(tracker, scene)

    assert not run.claims[np.flatnonzero(~run.present)[10:]].any()
    assert run.results[100].state is State.LOST
    assert run.claims[-15:].all()
    assert run.overlaps[-1] > 0.7


def test_keeps_the_framing_of_the_first_box(tracker):
    scene = Scene([sitting(0, grace_hopper(), 0, 1)], 1, SMALL)
    frame, loose = scene.frame(0), scene.truth(0)[0].grown(1.3).moved(6, -8)
    tracker.init(frame, loose)

    for _ in range(200):
        result = tracker.update(frame)

    assert result.box == pytest.approx(loose, abs=2)


def visit_after_an_update(kind):
    """The results of one scene, before and after the case base has learned from another."""
    manager, later = Manager(ManagerSettings(), None), Scene([sitting(0, grace_hopper(), 0, 1)], 1, SMALL, seed=1)

    def visit():
        return run_on(create_tracker(target=kind, link=CaseLink(manager.snapshot(kind))), later).results[1:]

    before, link = visit(), CaseLink(manager.snapshot(kind), learning=True)
    run_on(create_tracker(target=kind, link=link), demo_scene(SMALL))
    manager.absorb(link.take_experience())
    manager.update()
    return before, visit()


def test_on_a_later_visit_a_face_is_followed_by_its_own_cases(shared_models):
    before, after = visit_after_an_update(TargetKind.FACE)
    shipped = {case.id for case in shipped_cases(TargetKind.FACE)}

    assert before[-1].case_id in shipped
    assert after[-1].case_id not in {*shipped, None}
