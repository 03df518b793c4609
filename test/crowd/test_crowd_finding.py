"""Finding faces at the start, after a loss and as they arrive."""

import numpy as np
import pytest
from crowd_helpers import COLLINS, HOPPER, SMALL, ids_of, new_crowd, portrait, stay, watch

from cbr_tracker_ros.core import TRACKER_NAMES, Box, State
from cbr_tracker_ros.core.crowd.scan import scan
from cbr_tracker_ros.core.detection.base import Detection
from cbr_tracker_ros.core.detection.choice import create_detector
from cbr_tracker_ros.core.detection.haar import Haar
from cbr_tracker_ros.core.identity.embedder import create_embedder
from cbr_tracker_ros.core.scenes.demo import demo_scene
from cbr_tracker_ros.core.scenes.scene import Mark, Scene, Visit
from cbr_tracker_ros.evaluation.identities import play, score_ids, tracked_boxes
from cbr_tracker_ros.evaluation.sequences import find_sequences


def on_face(target, face):
    return target is not None and target.result.state is State.TRACKING and target.result.box.overlap(face) > 0.4


@pytest.mark.parametrize("detector", [create_detector, Haar])
@pytest.mark.parametrize("tracker", TRACKER_NAMES)
def test_finds_the_face_at_the_start_and_after_a_loss_and_with_the_network_knows_it(tracker, detector):
    scene = Scene([stay(HOPPER, 0, 0.8, 0.25), stay(HOPPER, 1.2, 2.2, 0.7)], 2.2, SMALL)
    answers = list(play(new_crowd(tracker=tracker), detector(), scene, lag=2))
    for index in (15, len(scene) - 1):
        assert on_face(answers[index].main, scene.truth(index)[HOPPER])
        assert len(answers[index]) == 1
    assert answers[-1].main.id == 1 or not create_embedder()


@pytest.mark.parametrize("lag", [0, 2])
def test_follows_the_demo_scene_under_one_id(lag, shared_models):
    scene = demo_scene(SMALL)
    answers = watch(new_crowd(), scene, lag=lag)
    score = score_ids(scene, map(tracked_boxes, answers))
    assert score.idf1 > 0.85
    assert {target.id for targets in answers for target in targets.all} == {1}
    assert not any(tracked_boxes(answers[round(seconds * scene.fps)]) for seconds in (4.3, 7.3))


def test_a_late_detection_of_a_moving_face_makes_no_second_target():
    walk = [Mark(0, 0.15, 0.5, 0.25), Mark(0.8, 0.15, 0.5, 0.25), Mark(2, 0.85, 0.5, 0.25)]
    scene = Scene([Visit(HOPPER, portrait(HOPPER), walk)], 2, SMALL)
    answers = watch(new_crowd(), scene, lag=8)
    assert {target.id for targets in answers for target in targets.all} == {1}
    assert on_face(answers[-1].main, scene.truth(len(scene) - 1)[HOPPER])


@pytest.mark.parametrize("arrival", range(30, 37, 2))
def test_picks_up_a_newcomer_of_a_twentieth_of_the_height_within_half_a_second(arrival):
    if not create_detector().precise:
        pytest.skip("needs YuNet")
    scene = Scene([stay(HOPPER, 0, 0.7, 0.2), stay(COLLINS, arrival / 30, 9, 0.55, 0.05)], (arrival + 15) / 30)
    assert ids_of(COLLINS, scene, watch(new_crowd(), scene)) == {2}


@pytest.mark.parametrize("size", [(160, 120), (1280, 720), (3840, 2160)])
def test_a_scan_answers_in_the_frames_own_pixels(size):
    scene = Scene([stay(HOPPER, 0, 1, 0.6, 0.35)], 1, size)
    face, truth = scan(create_detector(), scene.frame(0))[0], scene.truth(0)[HOPPER]
    assert face.box.overlap(truth) > 0.6
    assert face.landmarks is None or np.abs(face.landmarks - truth.centre).max() < truth.w / 2


def test_landmarks_move_with_the_box():
    if not create_detector().precise:
        pytest.skip("needs YuNet")
    scene = Scene([Visit(HOPPER, portrait(HOPPER), [Mark(0, 0.2, 0.5, 0.3), Mark(2, 0.8, 0.5, 0.3)])], 1.5, SMALL)
    for index, targets in list(enumerate(watch(new_crowd(), scene, lag=4)))[20:]:
        seen = scan(create_detector(), scene.frame(index))[0]
        assert np.abs(targets.main.landmarks - seen.landmarks).mean() < 0.1 * seen.box.w


@pytest.mark.parametrize("tracker", ["fused", "cbr"])
def test_a_false_detection_gets_no_id(tracker):
    crowd, scene = new_crowd(tracker=tracker), Scene([], 1, SMALL)
    crowd.offer(scene.frame(0), [Detection(Box(240, 30, 50, 50), 0.95)])
    assert not any(targets.with_main for targets in watch(crowd, scene))


def test_detections_that_are_not_in_the_image_are_ignored():
    crowd, scene = new_crowd(), Scene([stay(HOPPER, 0, 1, 0.4)], 0.4, SMALL)
    boxes = [Box(400, 0, 20, 20), Box(10, 10, 0, 0), Box(np.nan, 10, 20, 20), Box(0, 0, np.inf, 20)]
    crowd.offer(scene.frame(0), [Detection(box, 0.9) for box in boxes])
    assert ids_of(HOPPER, scene, watch(crowd, scene)) == {1}


def test_keeps_the_id_over_a_change_of_resolution():
    crowd, visits = new_crowd(), [stay(HOPPER, 0, 2, 0.4)]
    watch(crowd, Scene(visits, 1, SMALL))
    large = Scene(visits, 2, (800, 450))
    last = watch(crowd, large, start=1)[-1]
    assert [target.id for target in last.all] == [1]
    assert on_face(last.main, large.truth(len(large) - 1)[HOPPER])


def scans_asked(frames, stamps):
    crowd, asked = new_crowd(), 0
    for frame, stamp in zip(frames, stamps, strict=True):
        crowd.update(frame, stamp)
        if crowd.wants_detection():
            asked += 1
            crowd.offer(frame, [])
    return asked


def test_a_still_room_is_seldom_scanned():
    assert scans_asked(Scene([], 5, SMALL), np.arange(150) / 30) == 3


@pytest.mark.parametrize("stamps", [np.arange(150) / 30, np.zeros(150), np.arange(150) % 20 / 30, [np.nan] * 150])
def test_a_changing_picture_is_scanned_steadily_whatever_the_stamps(stamps):
    frames = np.random.default_rng(0).integers(0, 256, (150, 48, 64), np.uint8)
    assert 21 <= scans_asked(frames, stamps) <= 25


@pytest.mark.parametrize("name", ["David", "FaceOcc1", "FaceOcc2"])
def test_the_main_target_is_the_face_in_real_video(name, shared_data):
    (sequence,) = find_sequences(shared_data / "face" / name)
    answers = play(new_crowd(), create_detector(), sequence.frames(), lag=2)
    hits = [
        targets.main is not None
        and targets.main.result.state is State.TRACKING
        and Box.around(*targets.main.result.box.centre, 1, 1).share_inside(Box(*truth)) > 0
        for targets, truth in zip(answers, sequence.truth, strict=True)
    ]
    assert np.mean(hits) >= 0.85
