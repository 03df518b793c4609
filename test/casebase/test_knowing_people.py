"""A crowd and a manager together, on pictures of real faces."""

from dataclasses import replace

import pytest

from cbr_tracker_ros.core import Crowd, TargetKind
from cbr_tracker_ros.core.casebase.link import CaseLink
from cbr_tracker_ros.core.casebase.manager import Manager
from cbr_tracker_ros.core.casebase.photographs import only_face_in
from cbr_tracker_ros.core.crowd.person import Person
from cbr_tracker_ros.core.crowd.settings import CrowdSettings
from cbr_tracker_ros.core.features.matching import unit
from cbr_tracker_ros.core.identity.faces import Face
from cbr_tracker_ros.core.scenes.people import audience
from cbr_tracker_ros.core.scenes.portraits import eileen_collins, grace_hopper
from cbr_tracker_ros.core.scenes.room import room
from cbr_tracker_ros.evaluation.experiments.learning import watch

pytestmark = pytest.mark.usefixtures("shared_models")


def visit(*people, seed=0):
    return audience([[portrait()] for portrait in people], 2, (400, 300), seed)


def results(manager, scene):
    crowd = Crowd(CrowdSettings(), CaseLink(manager.snapshot(TargetKind.FACE)))
    return [target.result for number, frame in enumerate(scene) for target in crowd.track(frame, number / 30)]


def test_a_face_is_followed_by_its_own_cases_and_by_nobody_elses():
    manager = Manager()
    list(watch(manager, visit(grace_hopper), 30))
    assert results(manager, visit(grace_hopper, seed=1))[-1].case_id in manager.contents.learned[0].cases
    assert results(manager, visit(eileen_collins)) == results(Manager(), visit(eileen_collins))


def test_people_who_return_get_their_keys_and_add_none():
    manager, keys = Manager(), []
    for seed in range(3):
        *_, last = watch(manager, visit(grace_hopper, eileen_collins, seed=seed), 30)
        keys.append([target.person for target in sorted(last, key=lambda target: target.result.box.x)])
    assert keys[0] == keys[1] == keys[2]
    assert sorted(keys[0]) == sorted(manager.contents.people)
    assert len(set(keys[0])) == 2


def test_a_face_that_shows_for_one_frame_is_not_stored():
    manager, empty = Manager(), room((400, 300), 0)
    list(watch(manager, [visit(grace_hopper).frame(0), *[empty] * 30], 30))
    assert not manager.contents.people


def look_at(portrait):
    return only_face_in(portrait().picture[..., :3].copy())


def poor(look):
    return replace(look, face=replace(look.face, quality=0.6))


def meeting(name):
    """A new track's person, while the case base knows Grace alone."""
    manager = Manager()
    with manager.naming() as register:
        register.rename(register.enrol("Grace", look_at(grace_hopper)), name)
    return Person(CaseLink(manager.snapshot(TargetKind.FACE)), "track")


@pytest.mark.parametrize("name", ["Grace", ""])
def test_poor_looks_give_a_name_only_if_two_agree_and_never_a_strangers_key(name):
    person, look = meeting(name), look_at(grace_hopper)
    person.see(poor(look), 0.0)
    assert not person.key
    person.see(poor(look), 0.1)
    assert (person.name, bool(person.key)) == (name, bool(name))
    person.see(look, 0.2)
    assert person.key


def test_a_name_is_taken_back_when_better_looks_show_a_stranger():
    person, grace, eileen = meeting("Grace"), look_at(grace_hopper), look_at(eileen_collins)
    between = unit(0.6 * grace.face.embedding + eileen.face.embedding)
    for seconds in (0.0, 0.1):
        person.see(replace(eileen, face=Face(between, 0.6)), seconds)
    assert person.name == "Grace"
    for tenths in range(2, 8):
        person.see(eileen, tenths / 10)
    assert not person.name
