"""Keys, names and each person's cases, on made-up faces whose similarities are known."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from made_up import FACE, SHIPPED, enrol, learned, look, meet, whose

from cbr_tracker_ros.core.casebase import deleting
from cbr_tracker_ros.core.casebase.manager import Manager, ManagerSettings
from cbr_tracker_ros.core.identity.gallery import MOST_CASES


def recognised(manager, person):
    found = manager.snapshot(FACE).galleries.retrieve(look(person, 199).face)
    return (found.person, found.name) if found and found.chance > 0.9 else None


def test_a_new_person_is_known_at_once_under_the_trackers_key():
    manager = Manager()
    meet(manager, "a", 0, range(3))
    assert (recognised(manager, 0), recognised(manager, 1)) == (("a", ""), None)


def test_with_automatic_learning_off_people_wait_for_an_update():
    manager = Manager(ManagerSettings(min_success_rate=0))
    meet(manager, "a", 0, range(3))
    assert (recognised(manager, 0), manager.update().added) == (None, 3)


def test_cases_level_off_and_keep_the_first_and_looks_that_are_covered_change_nothing():
    manager = Manager()
    enrol(manager, "Ada", 0)
    (first,) = learned(manager)
    for visit in range(5):
        meet(manager, first.person, 0, range(8 * visit, 8 * visit + 8))
    revision = manager.revision
    meet(manager, first.person, 0, range(40))
    assert (len(learned(manager)), learned(manager)[0].id, manager.revision) == (MOST_CASES, first.id, revision)


def test_somebody_elses_looks_under_a_key_are_not_learned():
    manager = Manager()
    meet(manager, "a", 0, range(3))
    meet(manager, "a", 1, range(9))
    assert {whose(case.view) for case in learned(manager)} == {0}


def test_keys_that_prove_to_be_one_person_merge_into_the_older_which_answers_for_both(tmp_path):
    manager = Manager(path=tmp_path / "cases.db")
    for key, person, poses in (("left", 0, range(10)), ("other", 1, range(3)), ("right", 0, range(10, 20))):
        meet(manager, key, person, poses)
    assert (list(manager.contents.people), len(learned(manager, 0))) == (["left", "other"], MOST_CASES)
    manager.update()
    assert Manager(path=tmp_path / "cases.db").forget(person="right").removed == MOST_CASES


def test_twins_with_two_names_are_never_merged_unasked(tmp_path):
    manager, other = Manager(), Manager()
    key = enrol(manager, "Ada", 0)
    enrol(other, "Twin", 0, 1)
    other.export_to(tmp_path / "export.db")
    manager.import_from(tmp_path / "export.db")
    meet(manager, key, 0, range(2, 5))
    assert sorted(manager.contents.names.values()) == ["Ada", "Twin"]


def test_enrolling_a_known_stranger_names_their_key():
    manager = Manager()
    meet(manager, "a", 0, range(3))
    assert enrol(manager, "Ada", 0, 9) == enrol(manager, "Ada", 0, 10) == "a"
    assert (recognised(manager, 0), len(learned(manager))) == (("a", "Ada"), 5)


@pytest.mark.parametrize(
    ("name", "seen", "message"),
    [
        ("Bo", look(0, 1), "belongs to another name, 'Ada'"),
        ("Ada", look(1, 1), "unlike that of 'Ada'"),
        ("Bo", look(1, 1, quality=0.3), "too small"),
        ("stranger", look(1, 1), "is a person's key"),
        *(
            (name, look(1, 1), "a name is one line")
            for name in ("", " ", "a\nb", "\x1b[2J", "a\u202eb", "\udcff", "a" * 129)
        ),
    ],
)
def test_a_refused_enrolment_says_why_and_changes_nothing(name, seen, message):
    manager = Manager()
    enrol(manager, "Ada", 0)
    meet(manager, "stranger", 2, [0])
    with manager.naming() as register, pytest.raises(ValueError, match=message):
        register.enrol(name, seen)
    assert len(learned(manager)) == 2


@pytest.mark.parametrize("name", ["山田 太郎", "مهر\u200cنوش", "O'Neil; DROP TABLE people", "Zoe\u0308"])
def test_a_name_in_any_script_outlasts_a_restart_and_finds_its_person(tmp_path, name):
    key = enrol(Manager(path=tmp_path / "cases.db"), name, 0)
    manager = Manager(path=tmp_path / "cases.db")
    assert recognised(manager, 0) == (key, name.replace("e\u0308", "ë"))
    assert manager.forget(person=name).removed == 1


def test_rename_and_merge_by_key_or_name_are_saved_and_reach_a_running_manager(tmp_path):
    running = Manager(path=tmp_path / "cases.db")
    meet(running, "a", 0, range(3))
    enrol(running, "Bo", 1)
    with running.naming() as register:
        register.rename("a", "Ada")
    with Manager(path=tmp_path / "cases.db").naming() as register:
        with pytest.raises(ValueError, match="merge them"):
            register.rename("Ada", "Bo")
        register.rename("Ada", "Ada L.")
    revision = running.revision
    running.maintain_if_due()
    assert (recognised(running, 0), running.revision != revision) == (("a", "Ada L."), True)
    with running.naming() as register:
        register.merge("Bo", "a")
    reopened = Manager(path=tmp_path / "cases.db")
    assert (reopened.contents.names, len(learned(reopened))) == ({"a": "Ada L."}, 4)


def test_the_cap_never_costs_a_named_person_a_case():
    manager = Manager(ManagerSettings(max_cases=10))
    for person in range(4):
        meet(manager, enrol(manager, f"name {person}", person), person, range(5))
    for person in range(4, 8):
        meet(manager, f"key {person}", person, range(5))
    manager.prune()
    assert [len(learned(manager, person)) for person in range(8)] == [5] * 4 + [0, 0, 1, 1]
    assert all(recognised(manager, person) for person in range(4))


def test_at_the_stores_limit_named_people_give_up_cases_but_stay(monkeypatch):
    monkeypatch.setattr(deleting, "MAX_CASES", SHIPPED + 8)
    manager = Manager()
    for person in range(4):
        meet(manager, enrol(manager, f"name {person}", person), person, range(5))
    assert (len(learned(manager)), len(manager.contents.names)) == (8, 4)


@pytest.mark.parametrize("person", [0, 1])
def test_an_import_joins_a_name_only_if_it_is_the_same_person(tmp_path, person):
    here, there = Manager(), Manager()
    key = enrol(here, "Ada", 0)
    enrol(there, "Ada", person, 1)
    there.export_to(tmp_path / "export.db")
    if person:
        with pytest.raises(ValueError, match="somebody else here"):
            here.import_from(tmp_path / "export.db")
    else:
        assert here.import_from(tmp_path / "export.db").added == 1
    assert here.contents.names == {key: "Ada"}


@settings(max_examples=30)
@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 2), st.sets(st.integers(0, 30), min_size=1, max_size=9))))
def test_any_history_ends_with_one_key_and_few_cases_for_each_person(visits):
    manager = Manager()
    for person, camera, poses in visits:
        meet(manager, f"{person} at {camera}", person, poses)
    people = {person for person, _, _ in visits}
    assert len({(case.person, whose(case.view)) for case in learned(manager)}) == manager.status().people == len(people)
    assert all(len(learned(manager, person)) <= MOST_CASES for person in people)
