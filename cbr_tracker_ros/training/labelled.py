"""Videos with a box and a name for each labelled target."""

import csv
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cbr_tracker_ros.core.box import Box
from cbr_tracker_ros.core.frame import Frame
from cbr_tracker_ros.core.video.pictures import read_picture
from cbr_tracker_ros.core.video.source import open_source


class Labelled(NamedTuple):
    """`truth` has the boxes in each frame, by target. `step` is the seconds between frames."""

    name: str
    frames: Sequence[Frame]
    truth: Sequence[Mapping[str, Box]]
    step: float = 1 / 30


def of_one_target(name: str, frames: Iterable[Frame], truth: NDArray[np.float64]) -> Labelled:
    return Labelled(name, list(frames), [{name: Box(*row)} if np.isfinite(row[0]) else {} for row in truth.tolist()])


def read_crowds(folder: Path) -> Iterator[Labelled]:
    """Each folder inside has a video.mp4, and a truth.csv with the columns frame,id,x,y,w,h."""
    for inner in sorted(folder.iterdir()):
        with open_source(str(inner / "video.mp4")) as source:
            frames, step = list(source), 1 / source.fps
        truth: list[dict[str, Box]] = [{} for _ in frames]
        for row in csv.DictReader((inner / "truth.csv").read_text(encoding="utf-8-sig").splitlines()):
            truth[int(row["frame"])][f"{inner.name} {row['id']}"] = Box(*(float(row[key]) for key in "xywh"))
        yield Labelled(inner.name, frames, truth, step)


def read_photographs(folder: Path) -> Labelled:
    """A folder of tightly cropped photographs for each person, as frames that lie far apart."""
    paths = sorted(folder.glob("*/*.jpg"))
    frames = list(map(read_picture, paths))
    truth = [{path.parent.name: Box.of_frame(frame).grown(0.8)} for path, frame in zip(paths, frames, strict=True)]
    return Labelled(folder.name, frames, truth, 60.0)
