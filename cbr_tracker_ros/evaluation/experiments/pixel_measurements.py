"""Why intensity and flow are measured relative to the target: a table learned from one video, tried on others."""

import itertools
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from cbr_tracker_ros.core.features.window import as_grey
from cbr_tracker_ros.core.labelling.geometry import INSIDE
from cbr_tracker_ros.core.labelling.measurements import LEVELS, Gauge
from cbr_tracker_ros.evaluation.report import Section, Table, Text
from cbr_tracker_ros.training.dbn.composites import composite_scenes
from cbr_tracker_ros.training.dbn.samples import window_of
from cbr_tracker_ros.training.dbn.scenes import Shot, masked_folders, masked_shots

Densities = NDArray[np.float64]

_MEASUREMENTS = ("absolute intensity", "relative intensity", "raw flow", "relative flow")
_SCENES = 20
_TITLE = "What carries over from one video to another"


def measurement_section(data: Path) -> Section:
    if not (data / "portraits").is_dir() or not (data / "clips").is_dir():
        return Section(_TITLE, [Text("Not measured: this needs portraits/ and clips/ beside masks/.")])
    still, panning = (_densities(composite_scenes(data, _SCENES, share)) for share in (0.0, 1.0))
    real = _densities(map(masked_shots, masked_folders(data / "masks")))
    same = np.eye(_SCENES, dtype=bool)
    columns = {
        "same video": _accuracies(still, still)[same],
        "others, still camera": _accuracies(still, still)[~same],
        "others, moving camera": _accuracies(still, panning)[~same],
        "masks/": _accuracies(still, real).reshape(-1, len(_MEASUREMENTS)),
    }
    rows: list[list[str | float]] = [
        [name, *(float(column[:, index].mean()) for column in columns.values())]
        for index, name in enumerate(_MEASUREMENTS)
    ]
    explanation = Text(
        "The paper learns its tables from one video, with absolute intensity and raw flow. Here each measurement "
        f"labels pixels alone, with a table from one video: in turn, each of {_SCENES} portraits moved over a clip "
        "before a still camera."
    )
    table = Table("Balanced accuracy of the labels; 0.5 is chance", ["measurement", *columns], rows)
    return Section(_TITLE, [explanation, table])


def _densities(scenes: Iterable[Iterable[Shot]]) -> Densities:
    """(scene, measurement, label, level): P(level | label)."""
    counts = np.array([_counts(scene) for scene in scenes])
    return np.asarray(counts / counts.sum(axis=-1, keepdims=True))


def _counts(scene: Iterable[Shot]) -> Densities:
    counts, gauge = np.ones((len(_MEASUREMENTS), 2, LEVELS)), None
    for before, shot in itertools.pairwise(scene):
        gauge = gauge or Gauge(window_of(before, before.box)[0], INSIDE)
        window, truth = window_of(shot, shot.box)
        relative = gauge.measure(window, truth)
        raw = Gauge(window_of(before, shot.box)[0], INSIDE).measure(window, truth)
        absolute = as_grey(window).astype(int) * LEVELS // 256
        for table, levels in zip(counts, (absolute, relative.intensity, raw.flow, relative.flow), strict=True):
            table += np.bincount((truth * LEVELS + levels).ravel(), minlength=2 * LEVELS).reshape(2, LEVELS)
    return counts


def _accuracies(learned: Densities, tried: Densities) -> Densities:
    """(learned scene, tried scene, measurement), when each level takes the label under which it was more likely."""
    decisions = np.stack([learned[:, :, 0] >= learned[:, :, 1], learned[:, :, 0] < learned[:, :, 1]], axis=2)
    return np.asarray(np.einsum("amlv,bmlv->abm", decisions, tried) / 2)
