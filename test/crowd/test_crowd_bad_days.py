"""Learning is safe: a bad stretch makes later tracking no worse, hands on no id, and grows nothing without bound."""

import gc
import tracemalloc
from itertools import islice

import numpy as np
import pytest
from crowd_helpers import COLLINS, HOPPER, SMALL, ids_of, new_crowd, portrait, stay, watch

from cbr_tracker_ros.core import State, TargetKind, create_tracker
from cbr_tracker_ros.core.casebase.link import CaseLink
from cbr_tracker_ros.core.casebase.manager import Manager, ManagerSettings
from cbr_tracker_ros.core.crowd.track import Track
from cbr_tracker_ros.core.detection.choice import create_detector
from cbr_tracker_ros.core.scenes.people import audience, taking_turns
from cbr_tracker_ros.core.scenes.portraits import read_people
from cbr_tracker_ros.core.scenes.scene import Mark, Scene, Visit
from cbr_tracker_ros.evaluation.identities import play, score_ids, tracked_boxes


class Learner:
    """A crowd whose experience goes through case-base maintenance on demand."""

    def __init__(self):
        self._manager = Manager(ManagerSettings(), None)
        self._link = CaseLink(self._manager.snapshot(TargetKind.FACE), learning=True)
        self.crowd = new_crowd(self._link)

    @property
    def people(self):
        return self._manager.status().people

    def learn(self):
        """Returns the number of cases added."""
        before = len(self._link.cases)
        self._manager.absorb(self._link.take_experience())
        self._manager.update()
        self._link.cases = self._manager.snapshot(TargetKind.FACE)
        return len(self._link.cases) - before


def live_tracks():
    gc.collect()
    return sum(type(thing) is Track for thing in gc.get_objects())


def assert_tracks_a_visitor_as_well_as_a_new_crowd(crowd, others=()):
    scene = Scene([*others, stay(HOPPER, 0.5, 2.5, 0.25)], 2.5, SMALL)
    answers = watch(crowd, scene)
    score, fresh = (score_ids(scene, map(tracked_boxes, run)) for run in (answers, watch(new_crowd(), scene)))
    assert score.idf1 >= max(0.85, fresh.idf1 - 0.05)
    return ids_of(HOPPER, scene, answers)


def test_an_empty_room_teaches_nothing():
    learner = Learner()
    assert not any(targets.with_main for targets in watch(learner.crowd, Scene([], 20, SMALL)))
    assert learner.learn() == 0
    assert assert_tracks_a_visitor_as_well_as_a_new_crowd(learner.crowd) == {1}


def test_a_poster_keeps_its_own_id_and_stops_adding_cases():
    learner, added = Learner(), []
    poster = Visit(COLLINS, portrait(COLLINS), [Mark(0, 0.7, 0.3, 0.2), Mark(99, 0.7, 0.3, 0.2)])
    for _ in range(4):
        assert list(tracked_boxes(watch(learner.crowd, Scene([poster], 4, SMALL))[-1])) == [1]
        added.append(learner.learn())
    assert added[2:] == [0, 0]
    assert assert_tracks_a_visitor_as_well_as_a_new_crowd(learner.crowd, [poster]) == {2}


@pytest.mark.parametrize(("walks", "main"), [(False, 2), (True, 1)])
def test_a_visitor_becomes_the_main_target_in_place_of_a_poster_but_not_of_a_person(walks, main):
    first = Visit(COLLINS, portrait(COLLINS), [Mark(0, 0.7, 0.3, 0.2), Mark(99, 0.7 + 0.1 * walks, 0.3, 0.2)])
    crowd, scene = new_crowd(), Scene([first, stay(HOPPER, 90, 92, 0.25)], 92, SMALL)
    watch(crowd, scene, end=1)
    for second in range(1, 90):
        assert crowd.update(scene.frame(30 * second), second).main.id == 1
    assert watch(crowd, scene, start=90)[-1].main.id == main


def test_a_wrong_first_box_teaches_nothing_and_a_face_is_still_found():
    learner, room = Learner(), Scene([], 4, SMALL)
    wrong = learner.crowd.follow(room.frame(0), (55, 90, 50, 60))
    watch(learner.crowd, room)
    assert learner.learn() == 0
    scene = Scene([stay(HOPPER, 0.5, 2.5, 0.6)], 2.5, SMALL)
    assert ids_of(HOPPER, scene, watch(learner.crowd, scene)) == {wrong + 1}


@pytest.mark.parametrize("level", [0, 252])
def test_ids_survive_the_lights_going_out_and_nothing_is_learned_meanwhile(level, shared_models):
    learner, scene = Learner(), Scene([stay(HOPPER, 0, 1, 0.25), stay(COLLINS, 0, 1, 0.7)], 1, SMALL)
    before = watch(learner.crowd, scene)
    learner.learn()
    blank = level + np.random.default_rng(0).integers(0, 4, (120, 240, 320, 3), np.uint8)
    assert not any(map(tracked_boxes, islice(play(learner.crowd, create_detector(), blank), 10, None)))
    assert learner.learn() == 0
    after = watch(learner.crowd, scene)
    for person in (HOPPER, COLLINS):
        assert ids_of(person, scene, after) == ids_of(person, scene, before) != set()


def test_only_the_most_recently_seen_of_the_absent_are_kept():
    crowd, before = new_crowd(max_absent=0), live_tracks()
    scene = Scene([stay(turn % 2, turn * 1.5, turn * 1.5 + 1, 0.25 + turn % 2 / 2) for turn in range(4)], 7, SMALL)
    assert ids_of(HOPPER, scene, watch(crowd, scene)) == {1, 3}
    assert live_tracks() - before <= 2


def test_those_long_gone_hold_no_tracker_state_and_still_get_their_id_back(shared_models):
    crowd = new_crowd()
    watch(crowd, Scene([stay(HOPPER, 0, 0.5, 0.3)], 2, SMALL))
    many = audience([[portrait(COLLINS)]] * 24, 0.5)
    tracemalloc.start()
    watch(crowd, many)
    in_view = tracemalloc.get_traced_memory()[0]
    watch(crowd, Scene([], 1.2, SMALL))
    gone = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert gone < 0.6 * in_view
    back = Scene([stay(HOPPER, 0, 1, 0.6)], 1, SMALL)
    assert ids_of(HOPPER, back, watch(crowd, back)) == {1}


@pytest.fixture
def hundred_people(shared_data, shared_models):
    folders = [shared_data / "portraits" / name for name in ("neutral_front", "smiling_front")]
    return list(islice(read_people(folders, create_detector()), 100))


def test_a_hundred_people_in_turn_get_ids_and_case_base_keys_of_their_own(hundred_people):
    learner, scene, answers = Learner(), taking_turns(hundred_people, range(100), stay=5 / 3), []
    for turn in range(100):
        answers += watch(learner.crowd, scene, 2 * turn, min(2 * turn + 2, len(scene) / scene.fps))
        learner.learn()
    score = score_ids(scene, map(tracked_boxes, answers))
    assert (score.swaps, score.splits) == (0, 0)
    assert score.idf1 > 0.8
    assert learner.people == 100


def test_a_followed_person_is_told_from_the_99_who_take_the_seat(hundred_people):
    scene, tracker = taking_turns(hundred_people, [*range(100), 0], stay=0.5), create_tracker()
    tracker.init(scene.frame(0), scene.truth(0)[0])
    claims = [(index, tracker.update(frame).state is State.TRACKING) for index, frame in enumerate(scene)]
    assert {person for index, claim in claims if claim for person in scene.truth(index)} == {0}
    assert claims[-1][1]


@pytest.mark.parametrize("pair", [(82, 1), (1, 82), (58, 89)])
def test_the_closest_lookalikes_of_the_hundred_do_not_share_an_id_in_a_busy_seat(hundred_people, pair):
    smiling = [person[1:] for person in hundred_people]
    scene = taking_turns(smiling, [*range(2, 18), *pair], stay=1, size=SMALL)
    assert score_ids(scene, map(tracked_boxes, watch(new_crowd(), scene))).swaps == 0
