"""Measure labelled scenes as a tracker would, to get the rows from which the network is learned."""

import itertools
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from cbr_tracker_ros.core.box import Box
from cbr_tracker_ros.core.features.colour import ColourModel
from cbr_tracker_ros.core.features.window import cut
from cbr_tracker_ros.core.frame import Frame
from cbr_tracker_ros.core.labelling.geometry import COLOUR_RATE, CONTEXT, INSIDE, KERNEL, OUTSIDE, SIZE
from cbr_tracker_ros.core.labelling.measurements import Gauge
from cbr_tracker_ros.training.dbn.composites import composite_scenes
from cbr_tracker_ros.training.dbn.scenes import Shot, masked_folders, masked_shots

# The most that a tracker's box strays from frame to frame, as a share of its size.
_JITTER = 0.012
# Neighbouring pixels say nearly the same, and BIC takes its rows to be independent.
_SHARE_KEPT = 0.05


def window_of(shot: Shot, box: Box) -> tuple[Frame, NDArray[np.bool_]]:
    """The window around `box`, and its true labels."""
    view = box.grown(CONTEXT)
    return cut(shot.frame, view, SIZE), cut(shot.mask * np.uint8(255), view, SIZE) > 127


def training_scenes(folder: Path) -> Iterable[Iterable[Shot]]:
    """Portraits moved over clips, or else videos with masks, according to what `folder` holds."""
    if (folder / "portraits").is_dir() and (folder / "clips").is_dir():
        return composite_scenes(folder)
    if folders := masked_folders(folder):
        return map(masked_shots, folders)
    raise ValueError(f"{folder} holds neither portraits/ and clips/, nor sequences with img/ and mask/")


def sample(scenes: Iterable[Iterable[Shot]]) -> NDArray[np.uint8]:
    """(N, 4) rows of L, Z, I, OF."""
    random = np.random.default_rng(0)
    rows = [
        pixels[random.random(INSIDE.shape) < _SHARE_KEPT] for scene in scenes for pixels in _measured(scene, random)
    ]
    if not rows:
        raise ValueError("no sequence shows its target in two frames or more")
    return np.concatenate(rows)


def _measured(scene: Iterable[Shot], random: np.random.Generator) -> Iterator[NDArray[np.uint8]]:
    """(H, W, 4) for each frame after the first. The vote's colours come from the box, so no network is needed yet."""
    jitter = random.uniform(0, _JITTER)
    windows = (window_of(shot, shot.box.moved(*random.normal(0, jitter, 2) * shot.box[2:])) for shot in scene)
    for first, _ in itertools.islice(windows, 1):
        colours, gauge = ColourModel(first, KERNEL, OUTSIDE), Gauge(first, INSIDE)
        for window, truth in windows:
            yield np.dstack([truth, *gauge.measure(window, colours.vote(colours.bins(window)))])
            colours.learn(window, KERNEL, OUTSIDE, COLOUR_RATE)
