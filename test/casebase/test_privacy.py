"""When pictures reach the disk, who can read them, and how they leave it."""

import os
import sqlite3
import stat
import tempfile
import time
from contextlib import closing
from pathlib import Path

import pytest
from made_up import FACE, SHIPPED, enrol, experience, learned, look, meet, on_disk, teach, teach_unasked, views

from cbr_tracker_ros.core.casebase import tables
from cbr_tracker_ros.core.casebase.link import CaseLink, DoubtfulView, Experience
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
    manager.absorb(experience(views(0, [9]), "track of 0"))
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
    running.absorb(experience(views(0, [1, 2]), "back again"))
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


def test_enrolling_saves_that_person_and_nobody_else(path):
    manager = Manager(path=path)
    guest, bystander = meet(manager, "a", 0, range(3)), meet(manager, "b", 1, range(3))
    enrol(manager, "Ada", 0, 9)
    assert (on_disk(path.parent, guest), on_disk(path.parent, bystander)) == (3, 0)


def test_forgetting_a_name_erases_their_other_keys_and_pending_looks(path, tmp_path_factory):
    manager, other, export = Manager(path=path), Manager(), tmp_path_factory.mktemp("other") / "export.db"
    key, kept = enrol(manager, "Ada", 0), meet(manager, "b", 1, range(3))
    erased = meet(other, "second key", 0, range(1, 4))
    other.export_to(export)
    manager.import_from(export)
    manager.update()
    manager.absorb(Experience([DoubtfulView(look(0, 7), FACE, "now", True, "third key")]))
    manager.forget(person="Ada")
    manager.update()
    assert (list(manager.contents.people), manager.take_forgotten()) == (["b"], {key, "second key"})
    assert (on_disk(path.parent, erased), on_disk(path.parent, kept)) == (0, 3)
    assert b"Ada" not in path.read_bytes()


def test_trackers_hear_of_people_whom_another_writer_erased_but_not_of_those_it_merged(path):
    running = Manager(path=path)
    keys = [enrol(running, name, person) for person, name in enumerate("ABC")]
    Manager(path=path).forget(person="A")
    with Manager(path=path).naming() as register:
        register.merge("B", "C")
    running.maintain_if_due()
    assert (running.take_forgotten(), running.contents.names) == ({keys[0]}, {keys[2]: "C"})


def test_without_learning_of_strangers_only_enrolled_people_are_sent_learned_or_saved(path):
    manager = Manager(path=path)
    key, strangers = enrol(manager, "Ada", 0), meet(manager, "earlier", 1, range(3))
    manager.settings = ManagerSettings(learn_strangers=False)
    link = CaseLink(manager.snapshot(FACE), learning=True)
    for person, who in ((0, key), (1, "earlier"), (2, "new"), (3, "")):
        link.note_doubt(DoubtfulView(look(person, 5), FACE, who, True, who))
    assert [sent.person for sent in link.take_experience().views] == [key] == list(link.cases.galleries.persons)
    strangers += meet(manager, "new", 2, range(3))
    own = meet(manager, key, 0, range(1, 3))
    manager.update()
    assert (on_disk(path.parent, strangers), on_disk(path.parent, own), manager.status().people) == (0, 2, 1)


@pytest.mark.parametrize(("days", "left"), [(0, {"gone", "regular"}), (7, {"regular"})])
def test_strangers_are_erased_so_many_days_after_they_were_last_seen(path, monkeypatch, days, left):
    manager, start = Manager(path=path), time.time()
    key, seen = enrol(manager, "Ada", 0), meet(manager, "gone", 1, range(3))
    meet(manager, "regular", 2, range(3))
    monkeypatch.setattr(time, "time", lambda: start + 6 * 86_400)
    meet(manager, "regular", 2, range(3))
    manager.update()
    monkeypatch.setattr(time, "time", lambda: start + 8 * 86_400)
    Manager(ManagerSettings(forget_after_days=days), path).maintain_if_due()
    assert set(Manager(path=path).contents.people) == {key, *left}
    assert on_disk(path.parent, seen) == 3 * ("gone" in left)


@pytest.fixture(params=["file", "folder"])
def locked(request):
    """A store and what to write-protect. Root may write in any folder, so it plays another user."""
    user = os.geteuid()
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "cases.db")
        enrol(Manager(path=path), "Ada", 0)
        if user == 0 and request.param == "folder":
            for each in (folder, path):
                os.chown(each, 65534, -1)
            os.seteuid(65534)
        yield path, path if request.param == "file" else path.parent
        os.seteuid(user)


@pytest.mark.parametrize("erase", [Manager.reset, lambda manager: manager.forget(person="Ada")])
def test_a_store_that_cannot_be_written_is_left_alone_while_memory_is_cleared(locked, erase):
    path, protected = locked
    manager, before = Manager(path=path), path.read_bytes()
    protected.chmod(0o500)
    with pytest.raises(OSError, match="erased from memory, but not from the disk"):
        erase(manager)
    with pytest.raises(OSError, match=str(path)):
        manager.maintain_if_due()
    assert (manager.snapshot(FACE).galleries.persons, len(manager.take_forgotten())) == ((), 1)
    assert (path.read_bytes(), stat.S_IMODE(protected.stat().st_mode)) == (before, 0o500)
    assert manager.fault

    protected.chmod(0o700)
    manager.maintain_if_due()
    assert not manager.fault
    assert b"Ada" not in path.read_bytes()


def test_a_failed_write_is_a_fault_until_one_succeeds_and_enrols_nobody(locked):
    path, protected = locked
    manager = Manager(path=path)
    protected.chmod(0o500)
    with pytest.raises(OSError, match=str(path)):
        enrol(manager, "Bo", 1)
    manager.maintain_if_due()
    assert (str(path) in manager.fault, manager.status().people) == (True, 1)
    protected.chmod(0o700)
    manager.update()
    assert not manager.fault
