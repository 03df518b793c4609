"""Stores of earlier formats and earlier networks."""

import multiprocessing
import os
import shutil
import signal
import sqlite3
import zlib
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from made_up import FACE, held, learned

from cbr_tracker_ros.core.casebase import tables
from cbr_tracker_ros.core.casebase.manager import Manager
from cbr_tracker_ros.core.casebase.photographs import identify, only_face_in
from cbr_tracker_ros.core.casebase.store import Store
from cbr_tracker_ros.core.features.descriptor import describe
from cbr_tracker_ros.core.scenes.portraits import eileen_collins, grace_hopper
from cbr_tracker_ros.core.video.source import open_source

FIXTURES = Path(__file__).with_name("fixtures")
GRACE, EILEEN = grace_hopper(), eileen_collins()


def copy_of(source, folder):
    return Path(shutil.copyfile(source, folder / "cases.db"))


def execute(path, statement, *values):
    with closing(sqlite3.connect(path, isolation_level=None)) as db:
        return db.execute(statement, values).fetchall()


def rows(path):
    cases = execute(path, "SELECT id, cluster, rank, kind, person, utility, patch FROM cases ORDER BY id")
    pool = execute(path, "SELECT cluster, patch FROM pool ORDER BY cluster, rowid")
    return cases, pool, execute(path, "SELECT next_id FROM store")


def photograph(portrait):
    return portrait.picture[..., :3].copy()


def key_for(manager, picture):
    found = identify(manager.snapshot(FACE).galleries, only_face_in(picture).face)
    return found and found.person


def format_1_with(folder, keys):
    """A store of format 1 in which each key is one cluster of these portraits."""
    path = copy_of(FIXTURES / "format-1.db", folder)
    execute(path, "UPDATE store SET next_id = 3000")
    for cluster, (key, portraits) in enumerate(keys.items(), 200):
        for rank, portrait in enumerate(portraits):
            view = describe(photograph(portrait), portrait.face.moved(rank + cluster % 10 / 3, 0), FACE)
            vectors, patch = view.descriptor.tobytes() * 2, view.patch.tobytes()
            row = (10 * cluster + rank, 10 * cluster, rank, key, zlib.crc32(vectors + patch), vectors, patch)
            execute(path, "INSERT INTO cases VALUES (?, ?, ?, 'face', ?, 1, 1, ?, ?, ?)", *row)
    return path


@pytest.mark.parametrize("fixture", ["format-1.db", "format-2.db"])
def test_reads_every_format_without_writing(tmp_path, fixture):
    path = copy_of(FIXTURES / fixture, tmp_path)
    manager = Manager(path=path)
    assert [(case.id, case.cluster, case.key, case.kind, case.person, case.utility) for case in learned(manager)][
        :3
    ] == [
        (1002, 1001, True, "face", "5f1c0a9e77d2", 12),
        (1001, 1001, False, "face", "5f1c0a9e77d2", 3),
        (1004, 1004, True, "object", "b03e6d41c8aa", 1),
    ]
    assert [int(case.view.patch.sum()) for case in learned(manager)][:3] == [324000, 354240, 335200]
    assert manager.snapshot(FACE).galleries.names == (("Zoë",) if fixture == "format-2.db" else ())
    assert path.read_bytes() == (FIXTURES / fixture).read_bytes()


def test_a_released_store_migrates_whole_and_knows_its_people(shared_data, shared_models, tmp_path):
    path = copy_of(shared_data / "stores" / "format-1.db", tmp_path)
    before, manager = rows(path), Manager(path=path)
    manager.update()
    assert (rows(path), execute(path, "PRAGMA user_version")) == (before, [(2,)])
    assert held(Store(path).read()) == held(manager.contents)
    with open_source(str(shared_data / "clips" / "again.mkv")) as clip:
        assert key_for(manager, next(iter(clip))) in {case[4] for case in before[0]}


def test_cases_that_disagree_with_their_key_are_kept_but_identify_nobody(shared_models, tmp_path):
    path = format_1_with(tmp_path, {"mostly": [EILEEN, GRACE, GRACE, GRACE], "even": [GRACE, EILEEN]})
    before, manager = rows(path), Manager(path=path)
    manager.update()
    assert (rows(path), manager.snapshot(FACE).galleries.persons) == (before, ("mostly",))
    assert (key_for(manager, photograph(GRACE)), key_for(manager, photograph(EILEEN))) == ("mostly", None)


def test_forgetting_reaches_a_persons_pictures_under_somebody_elses_key(shared_models, tmp_path):
    manager = Manager(path=format_1_with(tmp_path, {"grace": [GRACE, GRACE, GRACE, EILEEN], "eileen": [EILEEN] * 2}))
    assert manager.forget(person="eileen").removed == 3


def test_a_store_that_migrates_without_the_network_gets_its_embeddings_later(shared_models, tmp_path, monkeypatch):
    path = format_1_with(tmp_path, {"grace": [GRACE] * 2})
    with monkeypatch.context() as patched:
        patched.setenv("CBR_TRACKER_MODELS", str(tmp_path))
        (manager := Manager(path=path)).update()
    assert not manager.snapshot(FACE).galleries.persons
    assert key_for(Manager(path=path), photograph(GRACE)) == "grace"


def test_another_networks_embeddings_are_computed_again_from_the_pictures(shared_models, tmp_path):
    path, view = tmp_path / "cases.db", only_face_in(photograph(GRACE))
    with Manager(path=path).naming() as register:
        key = register.enrol("Grace", replace(view, face=replace(view.face, embedding=np.roll(view.face.embedding, 1))))
    assert key_for(Manager(path=path), photograph(GRACE)) is None
    execute(path, "UPDATE cases SET embedding_version = 99")
    Manager(path=path).update()
    assert execute(path, "SELECT embedding_version FROM cases") == [(1,)]
    assert key_for(Manager(path=path), photograph(GRACE)) == key


def _migrate_and_die(path, fatal):
    """Dies before that statement of the write, with so small a cache that the file has been changed by then."""
    write, statements = tables.write, iter(range(10**6))

    def doomed(db, *versions):
        db.execute("PRAGMA cache_size = 1")
        db.set_trace_callback(lambda _: next(statements) == fatal and os.kill(os.getpid(), signal.SIGKILL))
        return write(db, *versions)

    tables.write = doomed
    Manager(path=path).update()


def test_a_kill_during_the_migration_loses_nothing(tmp_path):
    context, half_written = multiprocessing.get_context("forkserver"), 0
    context.set_forkserver_preload([Manager.__module__])
    for fatal in (3, 7, 16, 20, 24, 150):
        path = copy_of(FIXTURES / "format-1.db", tmp_path)
        before, process = rows(path), context.Process(target=_migrate_and_die, args=(path, fatal))
        process.start()
        process.join()
        assert process.exitcode == -signal.SIGKILL
        half_written += path.read_bytes() != (FIXTURES / "format-1.db").read_bytes()
        Manager(path=path).update()
        assert rows(path) == before
    assert half_written
