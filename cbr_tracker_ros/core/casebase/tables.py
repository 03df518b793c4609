"""The store's formats: how a case base's contents lie in SQLite's tables. docs/casebase.md describes them."""

import sqlite3
import uuid
import zlib
from collections import defaultdict
from typing import Any

import numpy as np

from cbr_tracker_ros.core.casebase.contents import (
    FIRST_LEARNED_ID,
    MAX_ALIASES,
    MAX_CASES,
    MAX_POOL,
    Cluster,
    Contents,
    Person,
    is_sound,
    picture,
)
from cbr_tracker_ros.core.casebase.names import is_key, is_name
from cbr_tracker_ros.core.casebase.renewing import UNSEEN
from cbr_tracker_ros.core.features.descriptor import describe_patch
from cbr_tracker_ros.core.features.view import DESCRIPTOR_VERSION, PATCH_SIDE, View
from cbr_tracker_ros.core.identity.embedder import EMBEDDING_VERSION
from cbr_tracker_ros.core.identity.faces import Face
from cbr_tracker_ros.core.result import TargetKind

APPLICATION_ID = int.from_bytes(b"CBRT", "big")
FORMAT_VERSION = 2
_MAX_NUMBER = 2**53
_MAX_TIME = 2**37  # in the year 6325


def _schema(view_columns: str, *more: str) -> tuple[str, ...]:
    return (
        "CREATE TABLE store (next_id INTEGER NOT NULL, stamp TEXT NOT NULL)",
        "CREATE TABLE shipped (id INTEGER PRIMARY KEY, utility INTEGER NOT NULL, erased INTEGER NOT NULL)",
        "CREATE TABLE cases (id INTEGER PRIMARY KEY, cluster INTEGER NOT NULL, rank INTEGER NOT NULL, "
        f"kind TEXT NOT NULL, person TEXT NOT NULL, utility INTEGER NOT NULL, {view_columns})",
        f"CREATE TABLE pool (cluster INTEGER NOT NULL, {view_columns})",
        "CREATE INDEX cases_by_cluster ON cases (cluster, rank)",
        "CREATE INDEX pool_by_cluster ON pool (cluster)",
        *more,
    )


_SCHEMAS = {
    1: _schema(
        "descriptor_version INTEGER NOT NULL, checksum INTEGER NOT NULL, vectors BLOB NOT NULL, patch BLOB NOT NULL"
    ),
    2: _schema(
        "descriptor_version INTEGER NOT NULL, embedding_version INTEGER NOT NULL, quality REAL NOT NULL, "
        "checksum INTEGER NOT NULL, descriptor BLOB NOT NULL, patch BLOB NOT NULL, embedding BLOB NOT NULL, "
        "picture BLOB NOT NULL",
        "CREATE TABLE people (person TEXT NOT NULL, name TEXT NOT NULL, seen REAL NOT NULL, aliases TEXT NOT NULL)",
        "CREATE INDEX people_by_person ON people (person)",
    ),
}
# Each format's columns of a view, as the present format has them.
_VIEW_COLUMNS = {
    1: f"descriptor_version, {UNSEEN}, 0.0, checksum, vectors, patch, x'', x''",
    2: "descriptor_version, embedding_version, quality, checksum, descriptor, patch, embedding, picture",
}
_FORMAT_1_DESCRIPTOR_BYTES = 512  # a second vector follows, which is no longer used


def read_header(db: sqlite3.Connection) -> tuple[int, str]:
    """The next id, and the stamp that every write replaces."""
    schema = {sql for (sql,) in db.execute("SELECT sql FROM sqlite_master")}
    _require(schema == set(_SCHEMAS[_format(db)]), "its tables are wrong")
    rows = db.execute("SELECT next_id, stamp FROM store LIMIT 2").fetchall()
    _require(len(rows) == 1 and _within(rows[0][0], FIRST_LEARNED_ID), "its id counter is wrong")
    return rows[0][0], str(rows[0][1])


def read(db: sqlite3.Connection, written: float) -> Contents:
    """Everything, checked, with the shipped cases taken from the package. `written` is the file's time."""
    (next_id, _), version = read_header(db), _format(db)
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

    kinds, columns = {kind.value: kind for kind in TargetKind}, _VIEW_COLUMNS[version]
    owners: dict[int, tuple[TargetKind, str, int]] = {}
    cases: dict[int, dict[int, View]] = defaultdict(dict)
    rows = db.execute(f"SELECT id, cluster, kind, person, utility, {columns} FROM cases ORDER BY cluster, rank")
    for case, cluster, kind, person, uses, *view in rows:
        numbers = _within(case, FIRST_LEARNED_ID, next_id) and _within(cluster, FIRST_LEARNED_ID, next_id)
        _require(numbers and _within(uses, 0), f"case {case} has a wrong id, cluster or utility")
        _require(kind in kinds and is_key(person) and _within(view[1], 0), f"case {case} has a wrong kind or person")
        owner = kinds[kind], person, view[1] if kind == TargetKind.FACE else EMBEDDING_VERSION
        _require(owners.setdefault(cluster, owner) == owner, f"cluster {cluster} mixes people")
        cases[cluster][case], utility[case] = _view(version, owner[0], view), uses

    pools: dict[int, list[View]] = defaultdict(list)
    for cluster, *view in db.execute(f"SELECT cluster, {columns} FROM pool ORDER BY rowid"):
        _require(cluster in owners and len(pools[cluster]) < MAX_POOL, "a pool has no cluster or is too large")
        pools[cluster].append(_view(version, owners[cluster][0], view))

    learned = [
        Cluster(number, kind, person, cases[number], tuple(pools[number]), embedding_version=embedding_version)
        for number, (kind, person, embedding_version) in owners.items()
    ]
    people = _people(db) if version > 1 else {cluster.person: Person(seen=written) for cluster in learned}
    _require(all(cluster.person in people for cluster in learned), "a case's person is missing")
    return Contents.of([*shipped.values(), *learned], utility, next_id, people)


def write(db: sqlite3.Connection, old: Contents, new: Contents) -> str:
    """Turn tables that hold `old` into the present format's, holding `new`, and return the new stamp."""
    if len(new) > MAX_CASES:
        raise ValueError(f"it would hold {len(new)} cases; the limit is {MAX_CASES}")
    if _format(db) != FORMAT_VERSION:
        _start_afresh(db, old.next_id)
        old = Contents.initial()
    kept = {cluster.id for cluster in new.learned if old.clusters.get(cluster.id) is cluster} - _outdated(db, old)
    for table in ("cases", "pool"):
        gone = ((cluster.id,) for cluster in old.learned if cluster.id not in kept)
        db.executemany(f"DELETE FROM {table} WHERE cluster = ?", gone)
    for cluster in new.learned:
        if cluster.id not in kept:
            _insert(db, cluster, new)
    staying = (case for number in kept for case in new.clusters[number].cases)
    used = ((new.utility[case], case) for case in staying if new.utility[case] != old.utility[case])
    db.executemany("UPDATE cases SET utility = ? WHERE id = ?", used)

    db.executemany(
        "DELETE FROM people WHERE person = ?", ((key,) for key, _ in old.people.items() - new.people.items())
    )
    people = ((key, *each[:2], "\n".join(each.aliases)) for key, each in new.people.items() - old.people.items())
    db.executemany("INSERT INTO people VALUES (?, ?, ?, ?)", people)
    db.execute("DELETE FROM shipped")
    shipped = ((case, new.utility.get(case, 1), case not in new.utility) for case in Contents.initial().utility)
    db.executemany("INSERT INTO shipped VALUES (?, ?, ?)", shipped)
    stamp = uuid.uuid4().hex
    db.execute("UPDATE store SET next_id = max(next_id, ?), stamp = ?", (new.next_id, stamp))
    return stamp


def _format(db: sqlite3.Connection) -> int:
    return int(db.execute("PRAGMA user_version").fetchone()[0])


def _start_afresh(db: sqlite3.Connection, next_id: int) -> None:
    """Empty tables in place of none or of an earlier format's. The caller's transaction makes this a migration."""
    for table in ("store", "shipped", "cases", "pool", "people"):
        db.execute(f"DROP TABLE IF EXISTS {table}")
    for statement in _SCHEMAS[FORMAT_VERSION]:
        db.execute(statement)
    db.execute(f"PRAGMA application_id = {APPLICATION_ID}")
    db.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
    db.execute("INSERT INTO store VALUES (?, '')", (next_id,))


def _outdated(db: sqlite3.Connection, contents: Contents) -> set[int]:
    """The clusters whose vectors were computed again on reading."""
    return {
        cluster
        for cluster, *versions in db.execute("SELECT cluster, descriptor_version, embedding_version FROM cases")
        if versions != [DESCRIPTOR_VERSION, contents.clusters[cluster].embedding_version]
    }


def _people(db: sqlite3.Connection) -> dict[str, Person]:
    people = {}
    for key, name, seen, aliases in db.execute("SELECT * FROM people LIMIT ?", (MAX_CASES,)):
        merged = tuple(str(aliases).splitlines())
        _require(len(merged) <= MAX_ALIASES and all(map(is_key, merged)), "a merged key is wrong")
        _require(name == "" or is_name(name), "a name is wrong")
        _require(isinstance(seen, float) and 0 <= seen < _MAX_TIME, "a time is wrong")
        people[key] = Person(name, seen, merged)
    return people


def _insert(db: sqlite3.Connection, cluster: Cluster, contents: Contents) -> None:
    cases = (
        (case, cluster.id, rank, cluster.kind.value, cluster.person, contents.utility[case], *_columns(cluster, view))
        for rank, (case, view) in enumerate(cluster.cases.items())
    )
    db.executemany(f"INSERT INTO cases VALUES (?{', ?' * 13})", cases)
    pool = ((cluster.id, *_columns(cluster, view)) for view in cluster.pool)
    db.executemany(f"INSERT INTO pool VALUES (?{', ?' * 8})", pool)


def _columns(cluster: Cluster, view: View) -> tuple[object, ...]:
    embedding, quality = (view.face.embedding.astype("<f4").tobytes(), view.face.quality) if view.face else (b"", 0)
    blobs = view.descriptor.astype("<f4").tobytes(), picture(view), embedding, view.jpeg
    return DESCRIPTOR_VERSION, cluster.embedding_version, float(quality), zlib.crc32(b"".join(blobs)), *blobs


def _view(version: int, kind: TargetKind, columns: list[Any]) -> View:
    descriptor_version, embedding_version, quality, checksum, *blobs = columns
    _require(set(map(type, blobs)) == {bytes} and zlib.crc32(b"".join(blobs)) == checksum, "a picture is corrupt")
    descriptor, patch, embedding, jpeg = blobs
    _require(len(patch) == PATCH_SIDE**2 and isinstance(quality, float), "a picture has the wrong size or quality")
    pixels = np.frombuffer(patch, np.uint8).reshape(PATCH_SIDE, PATCH_SIDE)
    if descriptor_version == DESCRIPTOR_VERSION:
        vector = np.frombuffer(descriptor[:_FORMAT_1_DESCRIPTOR_BYTES] if version == 1 else descriptor, "<f4")
    else:
        vector = describe_patch(pixels.copy(), kind).descriptor
    view = View(vector, pixels, Face(np.frombuffer(embedding, "<f4"), quality) if embedding else None, jpeg)
    _require(is_sound(view if embedding_version == EMBEDDING_VERSION else View(vector, pixels)), "a vector is wrong")
    return view


def _within(value: object, low: int, high: int = _MAX_NUMBER) -> bool:
    return isinstance(value, int) and low <= value < high


def _require(condition: object, fault: str) -> None:
    if not condition:
        raise ValueError(f"it is damaged ({fault})")
