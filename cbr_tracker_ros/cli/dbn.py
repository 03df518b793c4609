"""`cbr-track dbn`: the network that labels pixels."""

from __future__ import annotations

import argparse
from pathlib import Path


def add_parser(subparsers: argparse._SubParsersAction[argparse.ArgumentParser]) -> None:
    actions = subparsers.add_parser("dbn", help="learn the network that labels pixels").add_subparsers(required=True)
    learn = actions.add_parser("learn", help="score the 25 structures by BIC and fit the best one's tables")
    learn.add_argument(
        "folder", metavar="DIR", type=Path, help="holds portraits/ and clips/, or sequences with img/ and mask/"
    )
    learn.add_argument("--out", metavar="FILE", type=Path, default=Path("dbn.json"), help="default: %(default)s")
    learn.set_defaults(handler=_learn)


def _learn(arguments: argparse.Namespace) -> None:
    from tqdm import tqdm

    from cbr_tracker_ros.training.dbn.samples import sample, training_scenes

    scenes = training_scenes(arguments.folder)
    try:
        from cbr_tracker_ros.training.dbn.learning import fit, rank_structures
    except ImportError as error:
        raise OSError(f"learning needs pgmpy 1.1 or later: pip install 'pgmpy>=1.1' ({error})") from None

    samples = sample(tqdm(scenes, "measuring", unit="scene", leave=False, disable=None))
    ranking = rank_structures(samples)
    print(f"{'BIC':>12}  links beside those from the label L, on {len(samples)} pixels")
    for links, bic in ranking:
        print(f"{bic:12.1f}  {', '.join(map(' -> '.join, links)) or 'none'}")
    fit(samples, ranking[0].links).save(arguments.out)
    print(f"Wrote the first structure's tables to {arguments.out}")
