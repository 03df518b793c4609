"""`cbr-track people`: give people names, and find them in photographs."""

from __future__ import annotations

import argparse
import csv
import logging
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from cbr_tracker_ros.cli.casebase import add_store_option, open_manager
from cbr_tracker_ros.cli.rows import as_cell

# Photographs that cannot be read. They are reported, while files of other kinds are passed over.
_UNREADABLE = {".avif", ".dng", ".gif", ".heic", ".heif", ".jxl"}
_SYSTEM_FOLDERS = ("__MACOSX", "@eaDir")


def add_parser(subparsers: argparse._SubParsersAction[argparse.ArgumentParser]) -> None:
    summary = "give people names, and find them in photographs"
    actions = subparsers.add_parser("people", help=summary, description=summary).add_subparsers(
        title="actions", metavar="ACTION", required=True
    )

    def action(name: str, handler: Callable[[argparse.Namespace], None], text: str) -> argparse.ArgumentParser:
        parser = actions.add_parser(name, help=text, description=text)
        parser.set_defaults(handler=handler)
        add_store_option(parser)
        return parser

    add = action("add", _add, "enrol somebody from photographs, or everybody in a folder")
    add.add_argument("name", nargs="?", metavar="NAME")
    add.add_argument("photos", nargs="*", type=Path, metavar="PHOTO", help="each with one face")
    add.add_argument("--folder", type=Path, metavar="DIR", help="it has a folder of photographs for each name")
    identify = action("identify", _identify, "print a CSV row for each face, with its name")
    identify.add_argument("photos", nargs="+", metavar="PHOTO")
    action("list", _list, "print a CSV row for each person")
    rename = action("rename", _rename, "give somebody a name, or another one")
    rename.add_argument("person", metavar="KEY|NAME")
    rename.add_argument("name", metavar="NEW_NAME", help='"" takes the name away')
    merge = action("merge", _merge, "make two people one")
    merge.add_argument("person", metavar="KEY|NAME")
    merge.add_argument("into", metavar="INTO", help="keeps its key, and its name if it has one")
    action("forget", _forget, "erase somebody").add_argument("person", metavar="KEY|NAME")


class _Failures:
    """One bad photograph is reported and does not stop the others."""

    def __init__(self) -> None:
        self._count = 0

    @contextmanager
    def noted(self, photo: object) -> Iterator[None]:
        try:
            yield
        except BrokenPipeError:
            raise
        except (OSError, ValueError) as error:
            self._count += 1
            logging.getLogger(__name__).error("%r: %s", str(photo), error)

    def finish(self, total: int) -> None:
        if self._count:
            raise ValueError(f"{self._count} of {total} photographs could not be used")


def _add(arguments: argparse.Namespace) -> None:
    from tqdm import tqdm

    from cbr_tracker_ros.core.casebase.photographs import networks, only_face_in
    from cbr_tracker_ros.core.video.pictures import read_picture

    photos, manager, failures, views = _photos_of(arguments), open_manager(arguments, creates=True), _Failures(), []
    networks()
    for name, photo in tqdm(photos, unit=" photographs", leave=False, disable=None):
        with failures.noted(photo):
            if not name:
                raise ValueError("it has no name; put it in a folder with the person's name")
            if photo.is_dir():
                raise ValueError("it is a folder" + " with no photograph" * bool(arguments.folder))
            views.append((name, photo, only_face_in(read_picture(photo)).packed()))
    enrolled = {}
    if views:
        with manager.naming() as register:
            for name, photo, view in views:
                with failures.noted(photo):
                    enrolled[name] = register.enrol(name, view)
    for key in enrolled.values():
        print(f"Enrolled {manager.contents.people[key].name} as person {key}")
    failures.finish(len(photos))


def _photos_of(arguments: argparse.Namespace) -> list[tuple[str, Path]]:
    from cbr_tracker_ros.core.casebase.names import checked_name

    if arguments.folder is None and arguments.photos:
        return [(checked_name(arguments.name), photo) for photo in arguments.photos]
    if arguments.folder is None or arguments.name is not None:
        raise ValueError("give either a NAME and photographs, or --folder DIR")
    entries = _entries(arguments.folder)
    if not any(entry.is_dir() for entry in entries):
        raise ValueError(f"{arguments.folder} must have a folder of photographs for each name, and has none")
    return [(entry.name * entry.is_dir(), photo) for entry in entries for photo in _photos_in(entry) or [entry]]


def _photos_in(path: Path) -> list[Path]:
    return [photo for entry in _entries(path) for photo in _photos_in(entry)] if path.is_dir() else [path]


def _entries(folder: Path) -> list[Path]:
    """Its photographs and folders."""
    from cbr_tracker_ros.core.video.pictures import PICTURE_SUFFIXES

    shown = (path for path in folder.iterdir() if not path.name.startswith(".") and path.name not in _SYSTEM_FOLDERS)
    return sorted(path for path in shown if path.is_dir() or path.suffix.lower() in PICTURE_SUFFIXES | _UNREADABLE)


def _identify(arguments: argparse.Namespace) -> None:
    from cbr_tracker_ros.core.casebase.photographs import faces_in, identify, networks
    from cbr_tracker_ros.core.result import TargetKind
    from cbr_tracker_ros.core.video.pictures import read_picture

    galleries, failures = open_manager(arguments).snapshot(TargetKind.FACE).galleries, _Failures()
    networks()
    _print_row("file", "x", "y", "w", "h", "person", "name", "confidence")
    for photo in arguments.photos:
        with failures.noted(photo):
            if not (faces := faces_in(read_picture(Path(photo)))):
                logging.getLogger(__name__).warning("%r: it shows no face", photo)
            for portrayed in faces:
                found = identify(galleries, portrayed.face)
                who = (found.person, found.name, round(found.chance, 4)) if found else ("", "", 0.0)
                _print_row(photo, *(round(float(value), 2) for value in portrayed.box), *who)
    failures.finish(len(arguments.photos))


def _list(arguments: argparse.Namespace) -> None:
    from cbr_tracker_ros.core.casebase.report import entries

    people = [entry for entry in entries(open_manager(arguments).contents) if entry.kind == "face"]
    _print_row("person", "name", "cases", "last_seen")
    for entry in people:
        _print_row(entry.person, entry.name, entry.cases, time.strftime("%FT%T%z", time.localtime(entry.seen)))


def _rename(arguments: argparse.Namespace) -> None:
    with open_manager(arguments).naming() as register:
        key = register.rename(arguments.person, arguments.name)
    print(f"Person {key} now has", f"the name {register.name_of(key)}" if arguments.name else "no name")


def _merge(arguments: argparse.Namespace) -> None:
    with open_manager(arguments).naming() as register:
        key = register.merge(arguments.person, arguments.into)
    print(f"They are now person {key}")


def _forget(arguments: argparse.Namespace) -> None:
    print(open_manager(arguments).forget(person=arguments.person))


def _print_row(*cells: object) -> None:
    csv.writer(sys.stdout, lineterminator="\n").writerow(map(as_cell, cells))
