"""The store's format: how a case base's contents lie in SQLite's tables. docs/casebase.md describes it."""

import sqlite3
import uuid
import zlib
from collections import defaultdict
from typing import Any

import numpy as np

from cbr_tracker_ros.core.casebase.contents import (
    FIRST_LEARNED_ID,
    MAX_CASES,
    MAX_POOL,
    Cluster,
    Contents,
    is_sound,
    picture,
)
from cbr_tracker_ros.core.features.descriptor import describe_patch
from cbr_tracker_ros.core.features.view import DESCRIPTOR_SIZE, DESCRIPTOR_VERSION, PATCH_SIDE, View
from cbr_tracker_ros.core.result import TargetKind

APPLICATION_ID = int.from_bytes(b"CBRT", "big")
FORMAT_VERSION = 1
MAX_PERSON_LENGTH = 64
_MAX_NUMBER = 2**53

_VIEW_COLUMNS = (
    "descriptor_version INTEGER NOT NULL, checksum INTEGER NOT NULL, vectors BLOB NOT NULL, patch BLOB NOT NULL"
)
SCHEMA = (
    "CREATE TABLE store (next_id INTEGER NOT NULL, stamp TEXT NOT NULL)",
    "CREATE TABLE shipped (id INTEGER PRIMARY KEY, utility INTEGER NOT NULL, erased INTEGER NOT NULL)",
    "CREATE TABLE cases (id INTEGER PRIMARY KEY, cluster INTEGER NOT NULL, rank INTEGER NOT NULL, "
    f"kind TEXT NOT NULL, person TEXT NOT NULL, utility INTEGER NOT NULL, {_VIEW_COLUMNS})",
    f"CREATE TABLE pool (cluster INTEGER NOT NULL, {_VIEW_COLUMNS})",
    "CREATE INDEX cases_by_cluster ON cases (cluster, rank)",
    "CREATE INDEX pool_by_cluster ON pool (cluster)",
)


def create(db: sqlite3.Connection) -> None:
    for statement in SCHEMA:
        db.execute(statement)
    db.execute(f"PRAGMA application_id = {APPLICATION_ID}")
    db.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
    db.execute("INSERT INTO store VALUES (?, '')", (FIRST_LEARNED_ID,))


def read_header(db: sqlite3.Connection) -> tuple[int, str]:
    """The next id, and the stamp that every write replaces."""
    _require({sql for (sql,) in db.execute("SELECT sql FROM sqlite_master")} == set(SCHEMA), "its tables are wrong")
    rows = db.execute("SELECT next_id, stamp FROM store LIMIT 2").fetchall()
    _require(len(rows) == 1 and _within(rows[0][0], FIRST_LEARNED_ID), "its id counter is wrong")
    return rows[0][0], str(rows[0][1])


def read(db: sqlite3.Connection) -> Contents:
    """Everything, checked, with the shipped cases taken from the package."""
    next_id, _ = read_header(db)
    (size,) = db.execute("SELECT count(*) FROM cases").fetchone()
    if size > MAX_CASES:
        raise ValueError(f"it holds {size} cases; the limit is {MAX_CASES}")
    _require(db.execute("PRAGMA integrity_check(1)").fetchone() == ("ok",), "SQLite's integrity check fails")

    shipped, utility = dict(Contents.initial().clusters), {}
    for case, uses, erased in db.execute("SELECT id, utility, erased FROM shipped"):
        _require(_within(case, 0, FIRST_LEARNED_ID) and _within(uses, 0), f"shipped case {case} is wrong")
        utility[case] = uses
        if erased:
            shipped.pop(case, None)

    owners: dict[int, tuple[TargetKind, str]] = {}
    cases: dict[int, dict[int, View]] = defaultdict(dict)
    for case, cluster, _, kind, person, uses, *view in db.execute("SELECT * FROM cases ORDER BY cluster, rank"):
        numbers = _within(case, FIRST_LEARNED_ID, next_id) and _within(cluster, FIRST_LEARNED_ID, next_id)
        _require(numbers and _within(uses, 0), f"case {case} has a wrong id, cluster or utility")
        _require(kind in tuple(TargetKind) and _is_person(person), f"case {case} has a wrong kind or person")
        owner = TargetKind(kind), person
        _require(owners.setdefault(cluster, owner) == owner, f"cluster {cluster} mixes people")
        cases[cluster][case], utility[case] = _view(owner[0], *view), uses

    pools: dict[int, list[View]] = defaultdict(list)
    for cluster, *view in db.execute("SELECT * FROM pool ORDER BY rowid"):
        _require(cluster in owners and len(pools[cluster]) < MAX_POOL, "a pool has no cluster or is too large")
        pools[cluster].append(_view(owners[cluster][0], *view))

    learned = [Cluster(number, *owner, cases[number], tuple(pools[number])) for number, owner in owners.items()]
    return Contents.of([*shipped.values(), *learned], utility, next_id)


def write(db: sqlite3.Connection, old: Contents, new: Contents) -> str:
    """Turn tables that hold `old` into tables that hold `new`, and return the new stamp."""
    if len(new) > MAX_CASES:
        raise ValueError(f"it would hold {len(new)} cases; the limit is {MAX_CASES}")
    outdated = db.execute("SELECT cluster FROM cases WHERE descriptor_version != ?", (DESCRIPTOR_VERSION,))
    kept = {cluster.id for cluster in new.learned if old.clusters.get(cluster.id) is cluster}
    kept -= {cluster for (cluster,) in outdated}
    for table in ("cases", "pool"):
        gone = ((cluster.id,) for cluster in old.learned if cluster.id not in kept)
        db.executemany(f"DELETE FROM {table} WHERE cluster = ?", gone)
    for cluster in new.learned:
        if cluster.id in kept:
            used = ((new.utility[case], case) for case in cluster.cases if new.utility[case] != old.utility[case])
            db.executemany("UPDATE cases SET utility = ? WHERE id = ?", used)
        else:
            _insert(db, cluster, new)
    db.execute("DELETE FROM shipped")
    shipped = ((case, new.utility.get(case, 1), case not in new.utility) for case in Contents.initial().utility)
    db.executemany("INSERT INTO shipped VALUES (?, ?, ?)", shipped)
    stamp = uuid.uuid4().hex
    db.execute("UPDATE store SET next_id = max(next_id, ?), stamp = ?", (new.next_id, stamp))
    return stamp


def _insert(db: sqlite3.Connection, cluster: Cluster, contents: Contents) -> None:
    cases = (
        (case, cluster.id, rank, cluster.kind.value, cluster.person, contents.utility[case], *_columns(view))
        for rank, (case, view) in enumerate(cluster.cases.items())
    )
    db.executemany("INSERT INTO cases VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", cases)
    db.executemany("INSERT INTO pool VALUES (?, ?, ?, ?, ?)", ((cluster.id, *_columns(view)) for view in cluster.pool))


def _columns(view: View) -> tuple[int, int, bytes, bytes]:
    vectors, patch = np.array([view.descriptor, view.identity], "<f4").tobytes(), picture(view)
    return DESCRIPTOR_VERSION, zlib.crc32(vectors + patch), vectors, patch


def _view(kind: TargetKind, version: Any, checksum: Any, vectors: Any, patch: Any) -> View:
    blobs = isinstance(vectors, bytes) and isinstance(patch, bytes)
    _require(blobs and len(patch) == PATCH_SIDE**2 and zlib.crc32(vectors + patch) == checksum, "a picture is corrupt")
    pixels = np.frombuffer(patch, np.uint8).reshape(PATCH_SIDE, PATCH_SIDE)
    if version != DESCRIPTOR_VERSION:
        return describe_patch(pixels.copy(), kind)
    _require(len(vectors) == 2 * 4 * DESCRIPTOR_SIZE, "a descriptor has the wrong size")
    descriptor, identity = np.frombuffer(vectors, "<f4").reshape(2, -1)
    view = View(descriptor, identity, pixels)
    _require(is_sound(view), "a descriptor is not of unit length")
    return view


def _within(value: object, low: int, high: int = _MAX_NUMBER) -> bool:
    return isinstance(value, int) and low <= value < high


def _is_person(value: object) -> bool:
    return isinstance(value, str) and 0 < len(value) <= MAX_PERSON_LENGTH and value.isprintable()


def _require(condition: object, fault: str) -> None:
    if not condition:
        raise ValueError(f"it is damaged ({fault})")
