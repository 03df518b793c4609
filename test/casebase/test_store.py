"""The SQLite store: round trips, old and bad files, imports, two writers, and bad days."""

import multiprocessing
import resource
import shutil
import sqlite3
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from made_up import SHIPPED, enrol, experience, held, learned, meet, teach, teach_unasked, views

from benchmarks.casebase import survives_kills
from cbr_tracker_ros.core.casebase import contents, tables
from cbr_tracker_ros.core.casebase.link import Experience
from cbr_tracker_ros.core.casebase.manager import Manager, ManagerSettings
from cbr_tracker_ros.core.casebase.names import MAX_KEY_LENGTH
from cbr_tracker_ros.core.casebase.store import MAX_FILE_BYTES, Store
from cbr_tracker_ros.core.features.descriptor import describe_patch

FIXTURES = Path(__file__).with_name("fixtures")


@pytest.fixture
def path(tmp_path):
    return tmp_path / "a café? 100%.db"


def execute(path, statement):
    with closing(sqlite3.connect(path, isolation_level=None)) as db:
        return db.execute(statement).fetchall()


_steps = st.tuples(
    st.integers(0, 1),
    st.sampled_from(
        ["teach", "teach", "teach unasked", "meet", "meet", "enrol", "forget case", "forget person", "prune", "reset"]
    ),
    st.integers(0, 2),
    st.sets(st.integers(0, 6), min_size=1, max_size=3),
)


@settings(max_examples=80)
@given(st.lists(_steps, max_size=8))
def test_after_any_history_of_two_managers_both_hold_what_the_file_holds(steps):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "cases.db")
        managers = [Manager(ManagerSettings(max_cases=SHIPPED + 8), path) for _ in range(2)]
        for who, action, person, poses in steps:
            manager = managers[who]
            manager.maintain_if_due()
            cases = learned(manager, person)
            manager.absorb(Experience(uses=Counter(case.id for case in cases)))
            if action.startswith("teach"):
                (teach if action == "teach" else teach_unasked)(manager, person, poses)
            elif action == "meet":
                meet(manager, f"key {person} of {who}", person, poses)
            elif action == "enrol":
                enrol(manager, f"name of {person}", person, min(poses))
            elif action in ("prune", "reset"):
                getattr(manager, action)()
            elif cases:
                manager.forget(**{"case": cases[0].id} if action == "forget case" else {"person": cases[0].person})
        for manager in managers:
            manager.update()
            assert held(Store(path).read()) == held(manager.contents)
            assert len(manager.cases()) == len({case.id for case in manager.cases()})


@given(st.text(st.characters(categories=["L", "N", "P", "S"]), min_size=1, max_size=MAX_KEY_LENGTH))
@settings(max_examples=15)
def test_any_printable_person_key_comes_back_as_text(person):
    manager = Manager()
    teach(manager, 0, [0])
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "cases.db")
        with Store(path).transaction() as transaction:
            transaction.contents = manager.contents.holding([replace(manager.contents.learned[0], person=person)])
        assert Manager(path=path).forget(person=person).removed == 1


def test_an_id_is_not_used_again_after_a_reset_and_a_restart(path):
    manager = Manager(path=path)
    teach(manager, 0, [0])
    teach_unasked(manager, 1, [0])
    highest = max(case.id for case in manager.cases())
    manager.reset()
    manager = Manager(path=path)
    teach(manager, 0, [0])
    assert learned(manager)[0].id > highest


def test_another_descriptor_version_is_recomputed_from_the_patches(path, monkeypatch):
    shutil.copy(FIXTURES / "format-1.db", path)
    monkeypatch.setattr(tables, "DESCRIPTOR_VERSION", 99)
    manager = Manager(path=path)
    for cluster in manager.contents.learned:
        for view in cluster.views:
            assert np.array_equal(view.descriptor, describe_patch(view.patch.copy(), cluster.kind).descriptor)
    manager.update()
    assert execute(path, "SELECT descriptor_version FROM cases UNION SELECT descriptor_version FROM pool") == [(99,)]


def test_shipped_cases_come_from_the_package_and_only_their_use_from_the_store(path, monkeypatch):
    manager = Manager(path=path)
    manager.absorb(Experience(uses=Counter({1: 5})))
    manager.forget(case=2)
    manager.update()
    shipped = contents.shipped_cases
    monkeypatch.setattr(contents, "shipped_cases", lambda kind: shipped(kind)[:3])
    assert [(case.id, case.utility) for case in Manager(path=path).cases()] == [(1, 6), (3, 1)]


def _flip_a_picture(path):
    data = bytearray(path.read_bytes())
    data[data.index(execute(path, "SELECT patch FROM cases")[-1][0][-50:])] ^= 1
    path.write_bytes(data)


def _grow_past_the_limit(path):
    with path.open("ab") as file:
        file.truncate(MAX_FILE_BYTES + 1)


@pytest.mark.parametrize(
    ("harm", "message"),
    [
        (lambda path: path.write_text("frame,x,y\n" * 100), "damaged"),
        (lambda path: path.write_bytes(path.read_bytes()[:-5000]), "damaged"),
        (_flip_a_picture, "damaged"),
        ("PRAGMA user_version = 3", "newer release"),
        ("PRAGMA application_id = 0", "other program"),
        ("DROP TABLE pool", "damaged"),
        ("CREATE TRIGGER t AFTER UPDATE ON store BEGIN DELETE FROM cases; END", "damaged"),
        ("DELETE FROM store", "damaged"),
        ("UPDATE store SET next_id = 1001", "damaged"),
        ("UPDATE cases SET kind = 'cat'", "damaged"),
        ("UPDATE cases SET person = ''", "damaged"),
        ("UPDATE cases SET person = CAST(x'ff' AS TEXT)", "damaged"),
        ("UPDATE cases SET person = id", "damaged"),
        ("UPDATE cases SET utility = 'many'", "damaged"),
        ("UPDATE pool SET cluster = 7", "damaged"),
        ("DELETE FROM people", "damaged"),
        ("UPDATE people SET name = 'two' || char(10) || 'lines'", "damaged"),
        ("UPDATE people SET seen = 1e300", "damaged"),
    ],
)
def test_a_bad_file_is_refused_as_a_store_and_as_an_import_and_left_as_it_is(path, tmp_path, harm, message):
    teach(Manager(path=path), 0, [0, 1])
    harm(path) if callable(harm) else execute(path, harm)
    before = path.read_bytes()
    with pytest.raises(ValueError, match=message):
        Manager(path=path)
    importer = Manager(path=tmp_path / "importer.db")
    with pytest.raises(ValueError, match=message):
        importer.import_from(path)
    assert path.read_bytes() == before
    assert (learned(importer), list(tmp_path.iterdir())) == ([], [path])


@pytest.mark.parametrize("fault", [{"descriptor": np.full(128, np.nan)}, {"patch": np.eye(32, dtype=np.uint8) * 255}])
def test_a_malformed_view_does_not_spoil_the_store(path, fault):
    manager = Manager(path=path)
    manager.absorb(experience([replace(each, **fault) for each in views(0, [0])]))
    assert manager.update().rejected == 4
    assert learned(Manager(path=path)) == []


def test_a_store_that_is_swapped_under_a_running_manager_gets_nobody_elses_cases(path, tmp_path):
    manager = Manager(path=path)
    teach(manager, 0, [0])
    teach_unasked(manager, 0, [1])
    teach(Manager(path=tmp_path / "other.db"), 1, [0])
    (tmp_path / "other.db").replace(path)
    manager.update()
    assert len(learned(manager)) == len(learned(manager, 1)) == 1


def test_a_file_that_is_damaged_under_a_running_manager_is_not_written(path):
    manager = Manager(path=path)
    teach(manager, 0, [0])
    path.write_text("something else")
    with pytest.raises(ValueError, match="damaged"):
        manager.update()
    assert path.read_text() == "something else"


def test_imports_past_a_limit_are_refused_by_its_name(path, tmp_path, monkeypatch):
    teach(Manager(path=path), 0, [0, 1, 2])
    importer = Manager(path=tmp_path / "importer.db")
    for limit in (2, SHIPPED + 2):
        monkeypatch.setattr(tables, "MAX_CASES", limit)
        with pytest.raises(ValueError, match=f"the limit is {limit}"):
            importer.import_from(path)
    _grow_past_the_limit(path)
    with pytest.raises(ValueError, match=f"limit of {MAX_FILE_BYTES} bytes"):
        importer.import_from(path)
    assert learned(importer) == []


def test_imported_cases_get_new_ids_once(path, tmp_path):
    source, target = Manager(), Manager(path=path)
    teach(source, 0, [0, 1])
    teach(target, 1, [0, 1])
    assert source.export_to(tmp_path / "export.db") == 2
    assert target.import_from(tmp_path / "export.db").added == 2
    assert target.import_from(tmp_path / "export.db").added == 0
    reopened = Manager(path=path)
    assert min(case.id for case in learned(reopened, 0)) > max(case.id for case in learned(reopened, 1))
    assert [len(cluster.pool) for cluster in reopened.contents.learned] == [6, 6]


def test_an_export_does_not_replace_a_file(path):
    teach(Manager(path=path), 0, [0])
    with pytest.raises(FileExistsError):
        Manager().export_to(path)
    assert len(learned(Manager(path=path))) == 1


def test_two_managers_keep_each_others_cases_in_one_cluster(path):
    first = Manager(path=path)
    teach(first, 0, [0])
    second = Manager(path=path)
    teach_unasked(first, 0, [1])
    teach(second, 0, [2])
    first.update()
    cases = learned(Manager(path=path))
    assert (len(cases), len({case.cluster for case in cases}), sum(case.key for case in cases)) == (3, 1, 1)


def test_managers_that_write_at_the_same_time_lose_nothing(path):
    def work(person):
        manager = Manager(path=path)
        for pose in range(6):
            manager.absorb(Experience(uses=Counter({1: 1})))
            teach(manager, person, [pose])

    with ThreadPoolExecutor() as pool:
        list(pool.map(work, range(4)))
    manager = Manager(path=path)
    assert [len(learned(manager, person)) for person in range(4)] == [6] * 4
    assert manager.cases()[0].utility == 1 + 24


def _update_on_a_full_disk(path, room):
    manager = Manager(path=path)
    before = held(manager.contents)
    manager.absorb(experience(views(1, range(5), each=8)))
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (room, limits[1]))
    with pytest.raises(OSError, match="cannot use the case base"):
        manager.update()
    resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert held(Store(path).read()) == before
    return manager.update().added


def test_a_full_disk_leaves_the_store_as_it_was_and_the_next_update_saves_everything(tmp_path):
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        for room in (0, 6_000, 60_000, 150_000):
            path = tmp_path / f"{room}.db"
            teach(Manager(path=path), 0, [0])
            assert pool.apply_async(_update_on_a_full_disk, (path, room)).get(60) == 5
            assert len(learned(Manager(path=path))) == 6


def _update_as_the_disk_fills(folder):
    path, ballast, outcomes = Path(folder, "cases.db"), Path(folder, "ballast"), set()
    for spare in range(0, 400_000, 8192):
        teach(manager := Manager(path=path), 0, [0])
        before = held(manager.contents)
        ballast.write_bytes(bytes(shutil.disk_usage(folder).free - spare))
        try:
            teach(manager, 1, range(5), each=8)
        except OSError as error:
            outcomes.add("refused")
            assert "disk" in str(error)
            assert held(Store(path).read()) == before
            ballast.unlink()
            manager.update()
        else:
            outcomes.add("saved")
            ballast.unlink()
        assert len(learned(Manager(path=path))) == 6
        path.unlink()
    assert outcomes == {"refused", "saved"}


def test_a_small_disk_that_really_fills_loses_nothing(tmp_path):
    mounted = ["unshare", "-rm", "sh", "-c", 'mount -t tmpfs -o size=1m none "$0" && exec "$@"', tmp_path]
    if not shutil.which("unshare") or subprocess.run([*mounted, "true"]).returncode:
        pytest.skip("this user may not mount a file system in a private namespace")
    job = f"import sys; sys.path = {sys.path!r}\nimport test_store\ntest_store._update_as_the_disk_fills(sys.argv[1])"
    subprocess.run([*mounted, sys.executable, "-c", job, tmp_path], check=True)


def test_kills_during_updates_lose_nothing_that_was_acknowledged(path):
    assert survives_kills(path, rounds=8).intact == 8
