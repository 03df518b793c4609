"""`cbr-track casebase`: see, change and erase what the trackers remember."""

from __future__ import annotations

import argparse
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from cbr_tracker_ros.cli.options import add_topic

if TYPE_CHECKING:
    from cbr_tracker_ros.core.casebase.manager import Manager

_LIST_ROW = "{:>8} {:>8}  {:<4} {:<7} {:>8}  {}"


def add_parser(subparsers: argparse._SubParsersAction[argparse.ArgumentParser]) -> None:
    summary = "see, change and erase what the trackers remember"
    actions = subparsers.add_parser("casebase", help=summary, description=summary).add_subparsers(
        title="actions", metavar="ACTION", required=True
    )

    def action(name: str, handler: Callable[[argparse.Namespace], None], text: str) -> argparse.ArgumentParser:
        parser = actions.add_parser(name, help=text, description=text)
        parser.set_defaults(handler=handler)
        if handler is not _build:
            add_store_option(parser)
        return parser

    show = action("show", _show, "write one HTML page with a card for each person")
    show.add_argument(
        "--out", type=Path, default=Path("casebase.html"), metavar="FILE.html", help="(default: %(default)s)"
    )
    action("list", _list, "print every case, without pictures")

    update = action("update", _update, "learn the faces in videos, and save them")
    update.add_argument(
        "sources",
        nargs="*",
        metavar="SOURCE",
        help="a video, a folder of frames or a bag; with none, only outdated descriptors are rewritten",
    )
    add_topic(update)
    prune = action("prune", _prune, "delete the least used cases, sparing key cases and named people")
    for parser in (update, prune):
        parser.add_argument("--max-cases", type=int, metavar="N", help="the size cap; 0 lifts it")

    forget = action("forget", _forget, "erase a case, a cluster or a person").add_mutually_exclusive_group(
        required=True
    )
    forget.add_argument("--case", type=int, metavar="ID")
    forget.add_argument("--cluster", type=int, metavar="ID")
    forget.add_argument("--person", metavar="KEY|NAME")
    action("reset", _reset, "erase all that was learned")

    action("export", _export, "copy the case base to a new file").add_argument("file", type=Path, metavar="FILE")
    action("import", _import, "add the cases of an export").add_argument("file", type=Path, metavar="FILE")

    build = action("build", _build, "choose the cases that the package ships")
    build.add_argument("portraits", type=Path, metavar="DIR", help="folders of portraits, one face in each picture")
    build.add_argument(
        "--out",
        type=Path,
        default=Path("cases.npz"),
        metavar="FILE.npz",
        help="to ship it, put it in cbr_tracker_ros/core/data/ (default: %(default)s)",
    )


def add_store_option(parser: argparse.ArgumentParser) -> None:
    text = "(default: $ROS_HOME/cbr_tracker_ros/casebase.db)"
    parser.add_argument("--casebase", type=lambda name: Path(name).expanduser(), metavar="FILE", help=text)


def _show(arguments: argparse.Namespace) -> None:
    from cbr_tracker_ros.cli.viewer import write_page

    write_page(arguments.out, open_manager(arguments).contents, _path(arguments))
    print(f"Wrote {arguments.out}")


def _list(arguments: argparse.Namespace) -> None:
    cases = open_manager(arguments).cases()
    print(_LIST_ROW.format("case", "cluster", "key", "kind", "utility", "person"))
    for case in cases:
        key = "yes" if case.key else "no"
        print(_LIST_ROW.format(case.id, case.cluster, key, case.kind, case.utility, case.person or "(shipped)"))


def _update(arguments: argparse.Namespace) -> None:
    manager = open_manager(arguments, creates=True)
    for name in arguments.sources:
        _watch(name, arguments.topic, manager)
    if not arguments.sources:
        print(manager.update())


def _watch(name: str, topic: str, manager: Manager) -> None:
    from tqdm import tqdm

    from cbr_tracker_ros.cli.pipeline import Pipeline
    from cbr_tracker_ros.core.crowd.settings import CrowdSettings
    from cbr_tracker_ros.core.video.source import open_source

    with open_source(name, topic) as source:
        if source.live:
            raise ValueError(f"{source.name} has no end; learn from it with: cbr-track run CAMERA --casebase FILE")
        pipeline = Pipeline(CrowdSettings(), None, manager)
        for number, timed in enumerate(tqdm(source.timed(), name, source.count, unit=" frames", disable=None)):
            pipeline.step(number, timed.frame, timed.seconds)
        print(f"{name}: {pipeline.save()}")


def _prune(arguments: argparse.Namespace) -> None:
    print(open_manager(arguments).prune())


def _forget(arguments: argparse.Namespace) -> None:
    print(open_manager(arguments).forget(case=arguments.case, cluster=arguments.cluster, person=arguments.person))


def _reset(arguments: argparse.Namespace) -> None:
    print(open_manager(arguments).reset())


def _export(arguments: argparse.Namespace) -> None:
    print(f"Wrote {open_manager(arguments).export_to(arguments.file)} learned cases to {arguments.file}")


def _import(arguments: argparse.Namespace) -> None:
    print(open_manager(arguments, creates=True).import_from(arguments.file))


def _build(arguments: argparse.Namespace) -> None:
    from cbr_tracker_ros.training.cases import build_cases

    if arguments.out.suffix != ".npz":
        raise ValueError(f"the name of the cases' file must end in .npz; got {arguments.out}")
    print(f"Wrote {build_cases(arguments.portraits, arguments.out)} cases to {arguments.out}")


def _path(arguments: argparse.Namespace) -> Path:
    from cbr_tracker_ros.core.casebase.store import default_path

    return Path(arguments.casebase or default_path())


def open_manager(arguments: argparse.Namespace, *, creates: bool = False) -> Manager:
    """A misspelt file must not pass for an empty case base."""
    from cbr_tracker_ros.core.casebase.manager import Manager, ManagerSettings

    if arguments.casebase and not creates and not arguments.casebase.exists():
        raise FileNotFoundError(f"there is no case base at {arguments.casebase}")
    cap = getattr(arguments, "max_cases", None)
    return Manager(ManagerSettings() if cap is None else ManagerSettings(max_cases=cap), _path(arguments))
