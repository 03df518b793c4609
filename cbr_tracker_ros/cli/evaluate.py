"""`cbr-track evaluate`: score trackers against ground truth."""

from __future__ import annotations

import argparse
import json
from functools import partial
from pathlib import Path

from cbr_tracker_ros.core import DEFAULT_TRACKER, TRACKER_NAMES, TargetKind, create_tracker


def add_parser(subparsers: argparse._SubParsersAction[argparse.ArgumentParser]) -> None:
    parser = subparsers.add_parser(
        "evaluate",
        help="score trackers against ground truth",
        description="Track from each sequence's first true box, and give success, precision, long-term F and time.",
    )
    parser.add_argument(
        "folder",
        type=Path,
        metavar="DIR",
        help="a sequence (groundtruth_rect.txt beside a video or img/), or a folder of them",
    )
    parser.add_argument(
        "--tracker",
        action="append",
        choices=TRACKER_NAMES,
        help=f"repeat it to compare several (default: {DEFAULT_TRACKER})",
    )
    parser.add_argument("--target", choices=list(map(str, TargetKind)), default="face", help="(default: face)")
    parser.add_argument(
        "--out",
        type=Path,
        default=Path("evaluation.html"),
        metavar="FILE.html",
        help="the report, with the plots (default: %(default)s)",
    )
    parser.add_argument("--json", action="store_true", help="print the scores as JSON instead of tables")
    parser.set_defaults(handler=_evaluate)


def _evaluate(arguments: argparse.Namespace) -> None:
    from cbr_tracker_ros.evaluation.comparison import compare
    from cbr_tracker_ros.evaluation.report import Section, check_destination, write_report
    from cbr_tracker_ros.evaluation.sequences import find_sequences

    check_destination(arguments.out)
    makers = {name: partial(create_tracker, name, arguments.target) for name in arguments.tracker or [DEFAULT_TRACKER]}
    comparison = compare(makers, find_sequences(arguments.folder))
    if arguments.json:
        print(json.dumps({name: comparison.scores(name)._asdict() for name in comparison.runs}))
    else:
        print(*comparison.tables(), f"Plots: {arguments.out}", sep="\n\n")
    write_report(arguments.out, "Evaluation", [Section(arguments.folder.resolve().name, comparison.blocks())])
