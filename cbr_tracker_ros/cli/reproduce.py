"""`cbr-track reproduce`: rerun the papers' experiments."""

from __future__ import annotations

import argparse
import os
from importlib import import_module
from pathlib import Path

_EXPERIMENTS = {
    "recognition": "names from one photograph, and recognition and size over successive visits",
    "returning": "person keys when footage recurs, and tracking with a learned case base",
    "maintenance": "success and size with and without case-base maintenance (figure 4)",
    "confidence": "confidence before and after updating (figure 5)",
    "drift": "cbr beside two_frame and subspace (figure 6)",
    "speed": "time per frame against the number of cases",
    "labelling": "dbn beside collins and likelihood, and its pixel labels",
}
# These look for their own data; the others need face/.
_SELF_CHECKING = ("recognition", "labelling")


def add_parser(subparsers: argparse._SubParsersAction[argparse.ArgumentParser]) -> None:
    parser = subparsers.add_parser(
        "reproduce",
        help="rerun the papers' experiments",
        description="Write an HTML report with the figures measured here beside the papers' claims.",
    )
    parser.add_argument(
        "experiment",
        choices=["all", *_EXPERIMENTS],
        nargs="?",
        default="all",
        metavar="EXPERIMENT",
        help="; ".join(f"{name}: {about}" for name, about in _EXPERIMENTS.items()) + "; all (the default)",
    )
    parser.add_argument(
        "--data",
        type=Path,
        default=os.environ.get("CBR_TRACKER_DATA") or None,
        metavar="DIR",
        help="the folder that holds face/, photos/, pointing/, people/ and masks/; what has no data is skipped"
        " (default: $CBR_TRACKER_DATA)",
    )
    parser.add_argument(
        "--out", type=Path, default=Path("report.html"), metavar="FILE.html", help="(default: %(default)s)"
    )
    parser.set_defaults(handler=_reproduce)


def _reproduce(arguments: argparse.Namespace) -> None:
    from cbr_tracker_ros.evaluation.report import Claim, Skipped, check_destination, not_measured, write_report

    if arguments.data is None:
        raise ValueError("no videos to run on: give --data DIR or set CBR_TRACKER_DATA")
    check_destination(arguments.out)
    sections = []
    for name in _EXPERIMENTS if arguments.experiment == "all" else [arguments.experiment]:
        run, videos = import_module(f"cbr_tracker_ros.evaluation.experiments.{name}").run, arguments.data / "face"
        for section in (
            run(arguments.data) if name in _SELF_CHECKING or videos.is_dir() else [not_measured(name, videos)]
        ):
            sections.append(section)
            print(section.title, *(block for block in section.blocks if isinstance(block, Claim | Skipped)), sep="\n  ")
        write_report(arguments.out, "The papers' claims, measured", sections)  # kept if a later experiment fails
    if all(isinstance(block, Skipped) for section in sections for block in section.blocks):
        raise ValueError("nothing could be measured, for the reasons above")
    print(f"Report: {arguments.out}")
