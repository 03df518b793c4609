"""`cbr-track models`: the published networks."""

from __future__ import annotations

import argparse


def add_parser(subparsers: argparse._SubParsersAction[argparse.ArgumentParser]) -> None:
    actions = subparsers.add_parser("models", help="get the published networks").add_subparsers(required=True)
    actions.add_parser("fetch", help="download them and check their hashes").set_defaults(handler=_fetch)


def _fetch(_: argparse.Namespace) -> None:
    """A publisher that cannot be reached does not keep the others' files away."""
    from cbr_tracker_ros.core.models import MODEL_FILES

    faults = []
    for file in MODEL_FILES:
        try:
            print(f"{file.fetch()} is in place")
        except (OSError, ValueError) as error:
            faults.append(str(error))
    if faults:
        raise OSError("; ".join(faults))
