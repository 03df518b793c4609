"""`cbr-track models`: the detector's weights."""

from __future__ import annotations

import argparse


def add_parser(subparsers: argparse._SubParsersAction[argparse.ArgumentParser]) -> None:
    actions = subparsers.add_parser("models", help="get the face detector's weights").add_subparsers(required=True)
    actions.add_parser("fetch", help="download YuNet and check its hash").set_defaults(handler=_fetch)


def _fetch(_: argparse.Namespace) -> None:
    from cbr_tracker_ros.core.detection.models import fetch_yunet

    print(f"YuNet is at {fetch_yunet()}")
