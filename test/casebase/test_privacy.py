"""When pictures reach the disk, who can read them, and how they leave it."""

import os
import sqlite3
import stat
from contextlib import closing

import pytest
from made_up import SHIPPED, experience, learned, on_disk, teach, teach_unasked, views

from cbr_tracker_ros.core.casebase import tables
from cbr_tracker_ros.core.casebase.manager import Manager, ManagerSettings


@pytest.fixture
def path(tmp_path):
    return tmp_path / "cases.db"


def test_automatic_maintenance_writes_nothing(path):
    manager = Manager(path=path)
    teach_unasked(manager, 0, [0])
    manager.close()
    assert len(learned(manager)) == 1
    assert not path.exists()


def test_autosave_writes_after_maintenance_and_on_closing(path):
    manager = Manager(ManagerSettings(autosave=True), path)
    teach_unasked(manager, 0, [0])
    assert len(learned(Manager(path=path))) == 1
    manager.absorb(experience(views(1, [0])))
    manager.close()
    assert len(learned(Manager(path=path))) == 2


def test_only_an_update_writes_unsaved_pictures(path, tmp_path_factory):
    export, source = tmp_path_factory.mktemp("other") / "export.db", Manager()
    teach(source, 3, [0])
    source.export_to(export)
    manager = Manager(path=path)
    teach(manager, 0, [0, 1, 2])
    teach(manager, 1, [0])
    unsaved = teach_unasked(manager, 0, [3]) + teach_unasked(manager, 2, [0])
    manager.forget(case=learned(manager, 0)[0].id)
    manager.forget(person=learned(manager, 1)[0].person)
    manager.import_from(export)
    manager.settings = ManagerSettings(max_cases=SHIPPED + 4)
    assert manager.prune().removed == 1
    assert on_disk(path.parent, unsaved) == 0
    manager.update()
    assert on_disk(path.parent, unsaved) >= 7


def test_the_file_its_journal_and_exports_are_the_owners_alone(tmp_path, monkeypatch):
    folder, modes, write = tmp_path / "new", {}, tables.write

    def write_and_look(*arguments):
        stamp = write(*arguments)
        modes.update({file.name: stat.S_IMODE(file.stat().st_mode) for file in folder.iterdir()})
        return stamp

    monkeypatch.setattr(tables, "write", write_and_look)
    umask = os.umask(0)
    try:
        manager = Manager(path=folder / "cases.db")
        teach(manager, 0, [0])
        (folder / "export.db").touch(0o666)
        manager.export_to(folder / "export.db")
    finally:
        os.umask(umask)
    assert modes == dict.fromkeys(["cases.db", "cases.db-journal", "export.db", "export.db-journal"], 0o600)


@pytest.mark.parametrize("what", ["cluster", "person"])
def test_forgetting_erases_cases_pools_and_pending_views_and_spares_others(path, what):
    manager = Manager(path=path)
    erased, kept = [], []
    for pose in range(4):
        erased += teach(manager, 0, [pose])
        kept += teach(manager, 1, [pose])
    manager.absorb(experience(views(0, [9]), "back again"))
    manager.absorb(experience(views(1, [9]), "somebody else"))
    case = learned(manager, 0)[0]
    assert on_disk(path.parent, erased) == len(erased)
    assert manager.forget(**{what: getattr(case, what)}).removed == 4
    assert (on_disk(path.parent, erased), on_disk(path.parent, kept)) == (0, len(kept))
    assert case.person.encode() not in path.read_bytes()
    manager.update()
    assert (len(learned(manager, 0)), len(learned(manager, 1))) == (0, 5)


def test_a_forgotten_key_case_leaves_a_key_and_is_not_learned_again_from_the_pool(path):
    manager = Manager(path=path)
    erased = teach(manager, 0, [0], each=8)
    teach(manager, 0, [1])
    manager.forget(case=learned(manager)[0].id)
    assert [case.key for case in learned(Manager(path=path))] == [True]
    teach(manager, 0, [2])
    assert on_disk(path.parent, erased) == 0


def test_a_running_manager_does_not_write_back_a_person_whom_another_erased(path):
    running = Manager(path=path)
    seen = teach(running, 0, [0]) + teach_unasked(running, 0, [1])
    running.absorb(experience(views(0, [2]), "back again"))
    Manager(path=path).forget(person=learned(running)[0].person)
    running.update()
    assert (learned(running), on_disk(path.parent, seen)) == ([], 0)


def test_a_second_forget_erases_the_bytes_that_an_interrupted_one_left(path):
    seen = teach(manager := Manager(path=path), 0, [0, 1])
    person = learned(manager)[0].person
    with closing(sqlite3.connect(path)) as db:
        db.executescript("PRAGMA secure_delete = OFF; DELETE FROM cases; DELETE FROM pool")
    assert on_disk(path.parent, seen)
    with pytest.raises(ValueError, match="has no person"):
        Manager(path=path).forget(person=person)
    assert not on_disk(path.parent, seen)


def test_reset_erases_everything_and_restores_the_shipped_cases(path):
    manager = Manager(path=path)
    seen = teach(manager, 0, [0, 1])
    manager.forget(case=1)
    manager.absorb(experience(views(1, [0])))
    manager.reset()
    assert (manager.status().cases, manager.status().pending, on_disk(path.parent, seen)) == (SHIPPED, 0, 0)


@pytest.mark.parametrize(
    ("names", "message"),
    [
        ({}, "exactly one"),
        ({"person": ""}, "exactly one"),
        ({"case": 1, "cluster": 1}, "exactly one"),
        ({"case": 10**30}, "no case 1000"),
        ({"person": "' OR ''='"}, "no person"),
    ],
)
def test_forget_refuses_what_names_no_single_thing(names, message):
    manager = Manager()
    teach(manager, 0, [0])
    with pytest.raises(ValueError, match=message):
        manager.forget(**names)
    assert manager.status().cases == SHIPPED + 1
