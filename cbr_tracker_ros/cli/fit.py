"""`cbr-track fit`: the calibration weights in core/data/weights/."""

from __future__ import annotations

import argparse
import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from cbr_tracker_ros.training.labelled import Labelled


def add_parser(subparsers: argparse._SubParsersAction[argparse.ArgumentParser]) -> None:
    actions = subparsers.add_parser("fit", help="fit the calibration weights").add_subparsers(required=True)
    verifier = actions.add_parser("verifier", help="a face's quality, and whether two faces are one person's")
    verifier.add_argument("--photos", type=Path, metavar="DIR", help="a folder of cropped photographs for each person")
    verifier.set_defaults(handler=_fit_verifier)
    presence = actions.add_parser("presence", help="the confidence of `fused`, with the networks that are at hand")
    presence.add_argument("--target", choices=("face", "object"), default="face")
    presence.set_defaults(handler=_fit_presence)
    photographs = actions.add_parser("photographs", help="whether two photographs show one person")
    photographs.add_argument("photos", type=Path, metavar="DIR", help="PERSON/frontal*.jpg; the first half is used")
    photographs.set_defaults(handler=_fit_photographs)
    for parser in (verifier, presence):
        parser.add_argument("sequences", nargs="+", type=Path, metavar="DIR", help="as for `evaluate`")
        parser.add_argument("--crowds", type=Path, metavar="DIR", help="folders with a video.mp4 and a truth.csv")
    for parser in (verifier, presence, photographs):
        parser.add_argument("--out", type=Path, default=Path(), metavar="DIR", help="for the weights (default: here)")


def _fit_verifier(arguments: argparse.Namespace) -> None:
    from cbr_tracker_ros.core.detection.choice import create_detector
    from cbr_tracker_ros.core.identity.embedder import create_embedder
    from cbr_tracker_ros.training import verifier

    if (embedder := create_embedder()) is None:
        raise ValueError("the verifier cannot be fitted without the identity network")
    looks = list(verifier.looks_in(_videos(arguments), create_detector(), embedder))
    quality = verifier.fit_quality(looks)
    _write(arguments.out, "quality", quality)
    _write(arguments.out, "verifier", verifier.fit_verifier(*verifier.trials_of(looks, quality)[1:]))
    print("Left out of the fit, the shares of true and of false pairs that get a log-likelihood ratio above 3:")
    for video, true, false in verifier.held_out_rates(looks, 3.0):
        print(f"{video:12} {true:.2f} {false:.4f}")


def _fit_presence(arguments: argparse.Namespace) -> None:
    from cbr_tracker_ros.training.presence import calibration, fit_presence
    from cbr_tracker_ros.training.recording import recordings_of

    passes = [each for video in _videos(arguments) for each in recordings_of(video, arguments.target)]
    recordings = [recording for _, recording in passes if len(recording.steps)]
    _write(arguments.out, passes[0][0], fit_presence(recordings))
    print("With each video left out of the fit: mean confidence, share of boxes on the target, frames")
    for confidence, right, frames in calibration(recordings):
        print(f"{confidence:.2f} {right:.2f} {frames:6}")


def _fit_photographs(arguments: argparse.Namespace) -> None:
    from cbr_tracker_ros.training.photographs import fit_photographs

    _write(arguments.out, "photographs", fit_photographs(arguments.photos))


def _videos(arguments: argparse.Namespace) -> Iterator[Labelled]:
    from cbr_tracker_ros.evaluation.sequences import find_sequences
    from cbr_tracker_ros.training.labelled import of_one_target, read_crowds, read_photographs

    for sequence in [sequence for folder in arguments.sequences for sequence in find_sequences(folder)]:
        yield of_one_target(sequence.name, sequence.frames(), sequence.truth)
    if arguments.crowds:
        yield from read_crowds(arguments.crowds)
    if getattr(arguments, "photos", None):
        yield read_photographs(arguments.photos)


def _write(folder: Path, model: str, weights: Iterable[float]) -> None:
    path = folder / f"{model}.json"
    path.write_text(json.dumps([round(float(weight), 3) for weight in weights]) + "\n")
    print(f"Wrote {path}")
