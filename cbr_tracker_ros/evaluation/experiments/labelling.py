"""Chen and Ji's section 5: drift and occlusion, and then the quality of the labels themselves."""

from collections.abc import Iterable
from functools import partial
from pathlib import Path

import numpy as np

from cbr_tracker_ros.core import TargetKind
from cbr_tracker_ros.core.casebase.cases import CaseBase
from cbr_tracker_ros.core.casebase.link import CaseLink
from cbr_tracker_ros.core.trackers.base import Parts
from cbr_tracker_ros.core.trackers.collins import CollinsTracker
from cbr_tracker_ros.core.trackers.dbn import DbnTracker
from cbr_tracker_ros.core.trackers.likelihood import LikelihoodTracker
from cbr_tracker_ros.evaluation.comparison import Comparison, compare
from cbr_tracker_ros.evaluation.experiments.pixel_labels import label_section
from cbr_tracker_ros.evaluation.experiments.pixel_measurements import measurement_section
from cbr_tracker_ros.evaluation.metrics import Run, Scores, Values
from cbr_tracker_ros.evaluation.report import Claim, Plot, Section, Text, not_measured
from cbr_tracker_ros.evaluation.sequences import find_sequences

# Mirroring or reversing the videos moves a mean AUC by about this much.
_CLEAR_MARGIN = 0.03
_STRETCHES = 10


class _LabelsOnly(DbnTracker):
    """The paper to the letter: the network's labels, and the box where mean-shift leaves it."""

    _locate = CollinsTracker._locate


class _SearchOnly(CollinsTracker):
    """Collins's labels and anchor, with the search of `dbn`."""

    _locate = DbnTracker._locate


_PUBLISHED = {"collins": CollinsTracker, "likelihood": LikelihoodTracker, "dbn": DbnTracker}
_HALVES = {"dbn, labels only": _LabelsOnly, "dbn, search only": _SearchOnly}


def run(data: Path) -> list[Section]:
    masks = data / "masks"  # first, as they are quick to fail
    pixels = [label_section(masks), measurement_section(data)] if masks.is_dir() else [not_measured("Pixels", masks)]
    if not (data / "face").is_dir():
        return [not_measured("Colour trackers", data / "face"), *pixels]
    parts = Parts(TargetKind.FACE, CaseLink(CaseBase.of([])))
    makers = {name: partial(make, parts) for name, make in (_PUBLISHED | _HALVES).items()}
    comparison = compare(makers, find_sequences(data / "face"))
    return [_drift(comparison), *_occlusion(comparison), _source_of_the_gain(comparison), *pixels]


def _drift(comparison: Comparison) -> Section:
    published = Comparison({name: comparison.runs[name] for name in _PUBLISHED})
    shares = (np.arange(_STRETCHES) + 0.5) / _STRETCHES
    lines = {name: (shares, _overlap_over_time(runs.values())) for name, runs in published.runs.items()}
    claim = _lead(
        "The DBN tracker stays on a target whose appearance changes, where Collins's drifts (figure 6).",
        {name: published.scores(name) for name in _PUBLISHED},
    )
    plot = Plot("Drift", "share of the video gone by", "mean overlap", lines, (0, 1), markers=True)
    note = Text("Our dbn adds a search step to the paper's. 'Where the gain comes from' shows it without that step.")
    return Section("Drift of the colour trackers", [note, claim, plot, *published.plots()])


def _overlap_over_time(runs: Iterable[Run]) -> Values:
    spans = [np.array_split(run.overlaps[run.present], _STRETCHES) for run in runs if run.present.sum() >= _STRETCHES]
    means = np.array([[span.mean() for span in video] for video in spans]).reshape(-1, _STRETCHES)
    return np.asarray(means.mean(axis=0))


def _occlusion(comparison: Comparison) -> list[Section]:
    """On the sequences whose name says that they are about occlusion, as OTB's FaceOcc1 and FaceOcc2."""
    sequences = [name for name in comparison.runs["dbn"] if "Occ" in name]
    if not sequences:
        return []
    claim = _lead(
        "Under partial occlusion the DBN tracker keeps the face, while the other two follow the book (figure 8).",
        {name: Scores.mean(comparison.runs[name][sequence] for sequence in sequences) for name in _PUBLISHED},
    )
    plots = []
    for sequence in sequences:
        errors = {name: comparison.runs[name][sequence].centre_errors for name in _PUBLISHED}
        lines = {name: (np.arange(len(error)), error) for name, error in errors.items()}
        plots.append(Plot(sequence, "frame", "centre error (pixels)", lines))
    return [Section("Partial occlusion", [claim, *plots])]


def _source_of_the_gain(comparison: Comparison) -> Section:
    explanation = Text(
        "dbn differs from collins in two ways: it learns from the network's labels, and it moves the box to where "
        "the labelled pixels have gone, which the paper does not do. Here each is also tried alone."
    )
    scores = {name: comparison.scores(name) for name in ("collins", "likelihood", "dbn, labels only")}
    claim = _lead("Better labels alone improve tracking significantly (section 6).", scores)
    return Section("Where the gain comes from", [explanation, claim, *comparison.tables()])


def _lead(paper: str, scores: dict[str, Scores]) -> Claim:
    """The claim holds when the last tracker is clearly ahead of all the others."""
    *others, last = (score.auc for score in scores.values())
    figures = "; ".join(f"{name} {score.auc:.3f}" for name, score in scores.items())
    return Claim(
        paper, f"Success AUC: {figures}. A lead counts from {_CLEAR_MARGIN}.", last >= max(others) + _CLEAR_MARGIN
    )
