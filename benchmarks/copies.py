"""Score trackers by the yardstick on altered copies of its videos, and print one line of JSON for each pass.

One pass over a video can turn on one frame, so it says little about a tracker. This file imports nothing of the
product, since the peers' interpreter runs it too.
"""

import argparse
import json
import sys
from collections.abc import Callable, Iterator
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

Frames = list[NDArray[Any]]
Truth = NDArray[np.float64]
Video = tuple[Frames, Truth]

#: Every third video. No design is chosen by its figures on these.
SET_ASIDE = frozenset(
    (
        "Couple",
        "Lemming",
        "Sylvester",
        "Car1",
        "blackswan",
        "dance-twirl",
        "libby",
        "Panda",
        "Boy",
        "FaceOcc2",
        "Soccer",
    )
)
_SHAKE, _BOX_ERROR = 0.01, 0.1  # at most; of the frame's width, and of the box


def mirrored(frames: Frames, truth: Truth) -> Video:
    x, y, w, h = truth.T
    return [cv2.flip(frame, 1) for frame in frames], np.c_[frames[0].shape[1] - x - w, y, w, h]


def jittered(frames: Frames, truth: Truth) -> Video:
    """The camera shakes, and the first box is drawn carelessly."""
    random, (height, width) = np.random.default_rng(0), frames[0].shape[:2]
    reach = int(_SHAKE * width)
    shifts = random.integers(-reach, reach + 1, (len(frames), 2))
    padded = (cv2.copyMakeBorder(frame, reach, reach, reach, reach, cv2.BORDER_REPLICATE) for frame in frames)
    shaken = [frame[y : y + height, x : x + width].copy() for frame, (x, y) in zip(padded, reach - shifts, strict=True)]
    truth = truth + np.c_[shifts, 0 * shifts]
    truth[0] += np.tile(truth[0, 2:], 2) * random.uniform(-_BOX_ERROR, _BOX_ERROR, 4)
    return shaken, truth


def played(frames: Frames, truth: Truth, start: float = 0.0, stride: int = 1) -> Video:
    """Every `stride`th frame, from the first that shows the target once the share `start` has passed."""
    order = np.arange(len(frames))[::stride]
    order = order[int(start * len(order)) :]
    order = order[np.isfinite(truth[order, 0]).argmax() :]
    return [frames[index] for index in order], truth[order]


COPIES: dict[str, Callable[[Frames, Truth], Video]] = {
    "original": played,
    "mirrored": mirrored,
    "reversed": partial(played, stride=-1),
    "skipped": partial(played, stride=2),
    "jittered": jittered,
    "from 1/4": partial(played, start=0.25),
    "from 1/2": partial(played, start=0.5),
}


def masked_videos(folder: Path) -> Iterator[tuple[str, Frames, Truth]]:
    """Videos with a mask for each frame; the truth is the box around it."""
    for video in sorted(folder.iterdir()):
        frames: list[Any] = [cv2.imread(str(path)) for path in sorted((video / "img").iterdir())]
        masks: list[Any] = [cv2.imread(str(path), cv2.IMREAD_GRAYSCALE) for path in sorted((video / "mask").iterdir())]
        yield video.name, frames, np.array([cv2.boundingRect(m) if m.any() else [np.nan] * 4 for m in masks], float)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("yardstick", type=Path)
    parser.add_argument("group")
    parser.add_argument("trackers", nargs="+", help="as the yardstick's measure.py names them")
    parser.add_argument("--copy", action="append", choices=COPIES, help="only these copies")
    parser.add_argument("--data", type=Path)
    arguments = parser.parse_args()
    sys.path.insert(0, str(arguments.yardstick))
    measure, scoring = import_module("measure"), import_module("scoring")
    group, data = arguments.group, arguments.data or scoring.DATA
    videos = masked_videos(data / group) if group == "masks" else scoring.sequences(group, data)
    for index, (video, frames, truth) in enumerate(videos):
        for name in arguments.trackers if index == 0 else ():  # compile and load outside the timed passes
            scoring.score(measure.maker(name, group)(), frames[:30], truth[:30])
        for copy in arguments.copy or COPIES:
            altered = COPIES[copy](frames, truth)
            for name in arguments.trackers:
                scores = scoring.score(measure.maker(name, group)(), *altered)
                print(json.dumps({"tracker": name, "video": video, "copy": copy, **scores}), flush=True)


if __name__ == "__main__":
    main()
