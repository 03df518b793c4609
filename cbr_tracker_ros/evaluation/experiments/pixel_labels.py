"""How well pixels are labelled, against true masks. The box is the true one, so that only the labelling is judged."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from cbr_tracker_ros.core.features.colour import ColourModel
from cbr_tracker_ros.core.frame import Frame
from cbr_tracker_ros.core.labelling.geometry import BOX_SIDE, COLOUR_RATE, INSIDE, KERNEL, OUTSIDE
from cbr_tracker_ros.core.labelling.labeller import Labels
from cbr_tracker_ros.core.labelling.network import THRESHOLD, shipped_network
from cbr_tracker_ros.core.trackers.likelihood import LikelihoodTracker
from cbr_tracker_ros.evaluation.report import Claim, Pictures, Section, Table
from cbr_tracker_ros.training.dbn.samples import window_of
from cbr_tracker_ros.training.dbn.scenes import Shot, masked_folders, masked_shots

Mask = NDArray[np.bool_]

_IN_BOX = INSIDE > 0
_SHOWN = (120, 120)


class _Network(NamedTuple):
    """One way to run the network."""

    threshold: float = THRESHOLD
    labels_move: bool = True


_NETWORKS = {
    "dbn": _Network(),
    "dbn, threshold 0.2": _Network(threshold=0.2),
    "dbn, threshold 0.8": _Network(threshold=0.8),
    "dbn, labels stay in the frame": _Network(labels_move=False),
}


def label_section(folder: Path) -> Section:
    scenes = {path.name: shots for path in masked_folders(folder) if len(shots := list(masked_shots(path))) > 1}
    if not scenes:
        raise ValueError(f"{folder} holds no sequences with img/ and mask/")
    rates: dict[str, list[list[float]]] = {}
    pictures = []
    for scene, shots in scenes.items():
        windows, truth = zip(*(window_of(shot, shot.box) for shot in shots), strict=True)
        labels = {"collins": [_IN_BOX] * (len(shots) - 1), "likelihood": list(_by_vote(windows))}
        labels |= {name: list(_by_network(shots, windows, way)) for name, way in _NETWORKS.items()}
        for name, found in labels.items():
            rates.setdefault(name, []).append(_rates(np.array(found)[:, _IN_BOX], np.array(truth[1:])[:, _IN_BOX]))
        middle = len(shots) // 2
        pictures.append((scene, _dimmed(windows[middle], labels["dbn"][middle - 1] & _IN_BOX)))
    means = {name: np.mean(rows, axis=0).tolist() for name, rows in rates.items()}
    accuracy = {name: means[name][0] for name in ("collins", "likelihood", "dbn")}
    claim = Claim(
        "The network labels pixels better than the rectangle or the likelihood alone (section 4.2).",
        "Accuracy: " + ", ".join(f"{name} {value:.3f}" for name, value in accuracy.items()) + ".",
        accuracy["dbn"] > max(accuracy["collins"], accuracy["likelihood"]),
    )
    header = ["labels", "accuracy", "precision", "recall"]
    table = Table(
        "Labels in the true box, mean over the sequences", header, [[name, *row] for name, row in means.items()]
    )
    return Section("Pixel labels", [claim, table, Pictures("What dbn labels as target, halfway through", pictures)])


def _by_vote(windows: tuple[Frame, ...]) -> Iterator[Mask]:
    colours = ColourModel(windows[0], KERNEL, OUTSIDE, LikelihoodTracker.anchor)
    for window in windows[1:]:
        yield colours.vote(colours.bins(window))
        colours.learn(window, KERNEL, OUTSIDE, COLOUR_RATE)


def _by_network(shots: list[Shot], windows: tuple[Frame, ...], way: _Network) -> Iterator[Mask]:
    labels = Labels(windows[0], INSIDE, ColourModel(windows[0], KERNEL, OUTSIDE), shipped_network())
    for before, shot, window in zip(shots, shots[1:], windows[1:], strict=False):
        if not way.labels_move:
            shift = np.subtract(shot.box.centre, before.box.centre) * BOX_SIDE / before.box[2:]
            labels.posterior = ndimage.shift(labels.posterior, -shift[::-1], order=1, mode="nearest")
        target = labels.label(window) > way.threshold
        yield target
        labels.colours.learn(window, KERNEL * target, OUTSIDE, COLOUR_RATE)


def _rates(labels: Mask, truth: Mask) -> list[float]:
    hits = (labels & truth).sum()
    return [float((labels == truth).mean()), hits / max(labels.sum(), 1), hits / max(truth.sum(), 1)]


def _dimmed(window: Frame, labels: Mask) -> Frame:
    shown = np.where(labels[..., None], window, window // 4)
    return np.asarray(cv2.resize(shown, _SHOWN, interpolation=cv2.INTER_NEAREST), np.uint8)
