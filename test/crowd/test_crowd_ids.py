"""Ids stay with people, and the main target stays who it was."""

from dataclasses import replace

import numpy as np
import pytest
from crowd_helpers import COLLINS, HOPPER, SMALL, ids_of, new_crowd, portrait, stay, watch

from cbr_tracker_ros.core import State, create_tracker
from cbr_tracker_ros.core.scenes.people import audience, comings_and_goings, crossing, taking_turns
from cbr_tracker_ros.core.scenes.scene import Scene
from cbr_tracker_ros.evaluation.identities import score_ids, tracked_boxes


def both():
    return [[portrait(HOPPER)], [portrait(COLLINS)]]


def hopper_steps_out():
    """Hopper is alone, Collins joins her, Hopper leaves from 1.5 s to 3 s."""
    return Scene([stay(HOPPER, 0, 1.5, 0.25), stay(COLLINS, 0.5, 4, 0.7, 0.3), stay(HOPPER, 3, 4, 0.2)], 4, SMALL)


@pytest.mark.parametrize("stage", [crossing, comings_and_goings, lambda people: taking_turns(people, [0, 1, 0, 1])])
def test_ids_last_through_crossings_returns_and_a_stranger_in_the_seat(stage, shared_models):
    scene = stage(both())
    score = score_ids(scene, map(tracked_boxes, watch(new_crowd(), scene)))
    assert (score.swaps, score.splits) == (0, 0)
    assert score.idf1 > 0.85


def test_keeps_the_id_over_an_absence_of_an_hour(shared_models):
    crowd, scene = new_crowd(), Scene([stay(HOPPER, 0, 1, 0.3), stay(HOPPER, 2, 3, 0.7, 0.35)], 3, SMALL)
    watch(crowd, scene, end=1)
    empty = scene.frame(45)
    for second in range(3600):
        crowd.update(empty, second)
    assert list(tracked_boxes(watch(crowd, scene, start=2)[-1])) == [1]


def test_the_main_target_changes_only_when_it_has_left():
    mains = [targets.main.id for targets in watch(new_crowd(), hopper_steps_out())[12:]]
    assert set(mains[:33]) == {1}
    assert set(mains[70:]) == {2}


def test_a_selected_target_stays_the_main_one_while_it_is_lost():
    crowd, scene = new_crowd(), hopper_steps_out()
    watch(crowd, scene, end=1.2)
    crowd.select(1)
    away, back = watch(crowd, scene, 1.2, 3)[-1], watch(crowd, scene, 3)[-1]
    assert (away.main.id, away.main.result.state) == (1, State.LOST)
    assert [target.id for target in away.all] == [2]
    assert [target.id for target in away.with_main] == [2, 1]
    assert (back.main.id, back.main.result.state) == (1, State.TRACKING)


def test_selecting_nobody_returns_to_the_automatic_choice():
    crowd, scene = new_crowd(), hopper_steps_out()
    watch(crowd, scene, end=1.2)
    crowd.select(1)
    watch(crowd, scene, 1.2, 2.8)
    crowd.select(0)
    assert watch(crowd, scene, 2.8, 2.9)[-1].main.id == 2


def test_a_bad_id_or_box_is_refused_and_tracking_goes_on():
    crowd, scene = new_crowd(), hopper_steps_out()
    crowd.follow(scene.frame(0), scene.truth(0)[HOPPER])
    with pytest.raises(ValueError, match="id 7"):
        crowd.select(7)
    with pytest.raises(ValueError, match="outside"):
        crowd.follow(scene.frame(0), (900, 0, 20, 20))
    assert tracked_boxes(watch(crowd, scene, end=0.2)[-1]).keys() == {1}


def test_a_followed_face_is_tracked_as_by_the_tracker_alone():
    scene = taking_turns(both(), [HOPPER, COLLINS, HOPPER])
    crowd, alone = new_crowd(), create_tracker()
    crowd.follow(scene.frame(0), scene.truth(0)[HOPPER])
    alone.init(scene.frame(0), scene.truth(0)[HOPPER])
    pairs = zip(watch(crowd, scene), map(alone.update, scene), strict=True)
    differing = [
        (targets.main.result.state is State.TRACKING) != (own.state is State.TRACKING) for targets, own in pairs
    ]
    assert np.mean(differing) < 0.04


def test_a_box_on_a_known_face_keeps_its_id():
    crowd, scene = new_crowd(), hopper_steps_out()
    watch(crowd, scene, end=1.2)
    assert crowd.follow(scene.frame(36), scene.truth(36)[COLLINS].grown(1.1)) == 2
    last = watch(crowd, scene, 1.2, 1.5)[-1]
    assert (last.main.id, list(tracked_boxes(last))) == (2, [1, 2])


def test_a_followed_face_is_not_taken_by_its_own_earlier_id():
    crowd, scene = new_crowd(), Scene([stay(HOPPER, 0, 1, 0.3), stay(HOPPER, 2, 4, 0.3)], 4, SMALL)
    watch(crowd, scene, end=2)
    followed = crowd.follow(scene.frame(60), scene.truth(60)[HOPPER].grown(1.2))
    assert all(list(tracked_boxes(targets)) == [followed] for targets in watch(crowd, scene, start=2))


def test_an_object_is_followed_from_its_latest_box_and_never_scanned_for():
    crowd, scene = new_crowd(target="object"), Scene([stay(HOPPER, 0, 1, 0.3)], 1, SMALL)
    for box in [(230, 30, 60, 40)] * 50 + [scene.truth(0)[HOPPER]]:
        latest = crowd.follow(scene.frame(0), box)
    for index, frame in enumerate(scene):
        targets = crowd.update(frame, index / 30)
        assert not crowd.wants_detection()
    assert [target.id for target in targets.all] == [latest]
    assert targets.main.result.box.overlap(scene.truth(index)[HOPPER]) > 0.7


def test_follows_32_faces_and_no_more_than_the_limit():
    crowd, scene = new_crowd(), audience([[portrait(COLLINS)]] * 36, 0.8)
    full = watch(crowd, scene, end=0.5)[-1]
    assert len(tracked_boxes(full)) == 32
    crowd.settings = replace(crowd.settings, max_targets=3)
    few = watch(crowd, scene, start=0.5)
    assert {len(targets.all) for targets in few} == {3}
    assert few[-1].main.id == full.main.id


def test_ids_are_not_used_again_after_a_reset():
    crowd, scene = new_crowd(), Scene([stay(HOPPER, 0, 1, 0.3)], 0.4, SMALL)
    watch(crowd, scene)
    crowd.reset()
    assert ids_of(HOPPER, scene, watch(crowd, scene)) == {2}


@pytest.mark.parametrize(("forgotten", "ids"), [(1, [2, 3]), (2, [1, 3])])
def test_a_forgotten_person_gets_a_new_id_whether_absent_or_in_view(forgotten, ids, shared_models):
    scene, crowd = hopper_steps_out(), new_crowd()
    keys = {target.id: target.person for targets in watch(crowd, scene, end=2.9) for target in targets if target.person}
    crowd.forget(keys[forgotten])
    assert list(tracked_boxes(watch(crowd, scene, start=2.9)[-1])) == ids


def test_without_the_network_everybody_may_be_the_forgotten_person(no_models):
    scene, crowd = hopper_steps_out(), new_crowd()
    watch(crowd, scene, end=1)
    crowd.forget("anybody")
    assert list(tracked_boxes(watch(crowd, scene, 1, 1.5)[-1])) == [3, 4]


@pytest.mark.parametrize("seed", [10, 11, 12])
def test_a_hidden_face_is_not_claimed_on_the_face_that_passes_in_front(seed):
    for targets in watch(new_crowd(), crossing(both(), seed)):
        boxes = list(tracked_boxes(targets).values())
        assert len(boxes) < 2 or boxes[0].overlap(boxes[1]) <= 0.3
