"""`cbr-track descriptor`: learn the projection that turns Gabor magnitudes into descriptors."""

from __future__ import annotations

import argparse
from pathlib import Path


def add_parser(subparsers: argparse._SubParsersAction[argparse.ArgumentParser]) -> None:
    parser = subparsers.add_parser("descriptor", help="learn the descriptor's projection")
    learn = parser.add_subparsers(required=True, metavar="ACTION").add_parser("learn", help="learn it from pictures")
    learn.add_argument("data", type=Path, metavar="DIR", help="holds portraits/EXPRESSION_POSE/PERSON.jpg and clips/")
    learn.add_argument("--out", type=Path, default=Path("projection.npz"), help="default: %(default)s")
    learn.set_defaults(handler=_learn)


def _learn(arguments: argparse.Namespace) -> None:
    from cbr_tracker_ros.training.projection import learn_projection

    learn_projection(arguments.data / "portraits", arguments.data / "clips").save(arguments.out)
    print(f"Wrote {arguments.out}")
