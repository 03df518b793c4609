"""The case base's file: one SQLite database, private to its owner and changed only by whole transactions."""

import os
import sqlite3
import stat
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from cbr_tracker_ros.core.casebase import tables
from cbr_tracker_ros.core.casebase.contents import Contents
from cbr_tracker_ros.core.casebase.renewing import renewed

MAX_FILE_BYTES = 2**30
_PAGE_BYTES = 4096
_LOCK_WAIT_SECONDS = 20
_PRAGMAS = (
    "synchronous = EXTRA",  # a commit is the journal's removal, so that is synced too
    f"max_page_count = {MAX_FILE_BYTES // _PAGE_BYTES}",
    "secure_delete = ON",
    "temp_store = MEMORY",  # no picture goes to a temporary file
    "trusted_schema = OFF",
)


def default_path() -> Path:
    return Path(os.environ.get("ROS_HOME") or "~/.ros").expanduser() / "cbr_tracker_ros" / "casebase.db"


@dataclass
class Transaction:
    contents: Contents


class MemoryStore:
    """Stands in for the file where there is none."""

    fault = ""

    def __init__(self) -> None:
        self._contents = Contents.initial()

    def read(self) -> Contents:
        return self._contents

    @contextmanager
    def transaction(self) -> Iterator[Transaction]:
        transaction = Transaction(self._contents)
        yield transaction
        self._contents = transaction.contents

    def scrub(self) -> None:
        """Memory keeps no erased bytes to scrub."""


class Store:
    """A missing or empty file holds the shipped cases alone, and only a write makes the file.

    Nothing stays open between calls. A file that cannot be used raises `ValueError` and is left as it is;
    a disk that cannot be used raises `OSError`.
    """

    def __init__(self, path: Path) -> None:
        self.path = path.expanduser()
        #: Why the last write failed; empty after one that did not.
        self.fault = ""
        self._contents = Contents.initial()
        self._stamp: str | None = None

    def read(self) -> Contents:
        """The file's contents: the same object as before, unless someone else has written since."""
        if self.path.exists():
            with self._connected() as db:
                db.execute("BEGIN")
                self._refresh(db)
        elif self._stamp is not None:
            self._contents, self._stamp = Contents.initial(), None
        return self._contents

    @contextmanager
    def transaction(self) -> Iterator[Transaction]:
        """Write the contents that the block leaves. No other writer comes between the reading and the writing."""
        with self._writing() as db:
            db.execute("BEGIN IMMEDIATE")
            self._refresh(db)
            transaction = Transaction(self._contents)
            yield transaction
            stamp = tables.write(db, self._contents, transaction.contents)
            db.execute("COMMIT")
        self._contents, self._stamp = transaction.contents, stamp

    def scrub(self) -> None:
        """Rebuild the file. `secure_delete` alone misses the copies that rows leave when they move between pages."""
        if self._stamp is not None:
            with self._writing() as db:
                db.execute("VACUUM")

    def _refresh(self, db: sqlite3.Connection) -> None:
        stamp = _checked_stamp(db)
        if stamp != self._stamp:
            self._contents = (
                Contents.initial() if stamp is None else renewed(tables.read(db, self.path.stat().st_mtime))
            )
            self._stamp = stamp

    @contextmanager
    def _writing(self) -> Iterator[sqlite3.Connection]:
        try:
            if not self.path.exists():
                self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
                self.path.touch(0o600)
            self.read()
            if not self.path.stat().st_mode & stat.S_IWUSR:  # the system would let root write it all the same
                raise PermissionError(f"cannot write the case base {self.path}: it is write-protected")
            self.path.chmod(0o600)  # only now that it is known to be ours; SQLite gives the journal the same mode
            with self._connected() as db:
                yield db
        except OSError as error:
            self.fault = str(error)
            raise
        self.fault = ""

    @contextmanager
    def _connected(self) -> Iterator[sqlite3.Connection]:
        """Closing the connection rolls back whatever was not committed."""
        if not self.path.is_file():
            raise ValueError(f"cannot use the case base {self.path}: it is not a file")
        if self.path.stat().st_size > MAX_FILE_BYTES:
            raise ValueError(f"cannot use the case base {self.path}: it is past the limit of {MAX_FILE_BYTES} bytes")
        address = f"{self.path.absolute().as_uri()}?mode=rw"
        try:
            with closing(sqlite3.connect(address, _LOCK_WAIT_SECONDS, isolation_level=None, uri=True)) as db:
                db.text_factory = lambda data: data.decode(errors="surrogateescape")  # for the checks to refuse
                for pragma in _PRAGMAS:
                    db.execute(f"PRAGMA {pragma}")
                yield db
        except sqlite3.OperationalError as error:
            raise OSError(f"cannot use the case base {self.path}: {error}") from None
        except sqlite3.DatabaseError as error:
            raise ValueError(f"cannot use the case base {self.path}: it is damaged ({error})") from None
        except ValueError as error:
            raise ValueError(f"cannot use the case base {self.path}: {error}") from None


def _checked_stamp(db: sqlite3.Connection) -> str | None:
    """The stamp of the last write, or None for a database that has never been written."""
    application, version, schema = (
        db.execute(f"PRAGMA {name}").fetchone()[0] for name in ("application_id", "user_version", "schema_version")
    )
    if application == version == schema == 0:
        return None
    if application != tables.APPLICATION_ID or version < 1:
        raise ValueError("it is some other program's database")
    if version > tables.FORMAT_VERSION:
        raise ValueError(f"its format {version} is from a newer release; this one reads format {tables.FORMAT_VERSION}")
    return tables.read_header(db)[1]


def read_export(path: Path) -> Contents:
    """The contents of a file that has to exist and be a case base."""
    if path.stat().st_size < _PAGE_BYTES:
        raise ValueError(f"cannot use the case base {path}: it is empty or damaged")
    return Store(path).read()


def write_export(path: Path, contents: Contents) -> None:
    """Write a new store. An export never replaces a file, which might be another case base."""
    if path.exists() and path.stat().st_size:
        raise FileExistsError(f"{path} exists already; remove it or choose another name")
    with Store(path).transaction() as transaction:
        transaction.contents = contents
