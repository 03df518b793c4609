"""Figure 6 of the case-based paper, and its comparison with the two-frame and subspace trackers."""

from collections.abc import Callable
from functools import partial
from itertools import pairwise
from pathlib import Path

import numpy as np

from cbr_tracker_ros.core import TargetKind, Tracker, create_tracker
from cbr_tracker_ros.core.casebase.link import CaseLink
from cbr_tracker_ros.core.casebase.shipped import shipped_case_base
from cbr_tracker_ros.core.frame import Floats, Frame
from cbr_tracker_ros.core.result import CONFIDENT
from cbr_tracker_ros.core.trackers.base import Parts
from cbr_tracker_ros.core.trackers.cbr import CbrTracker
from cbr_tracker_ros.core.trackers.search import Found
from cbr_tracker_ros.evaluation.comparison import Comparison, compare
from cbr_tracker_ros.evaluation.metrics import OFF_TARGET, ON_TARGET
from cbr_tracker_ros.evaluation.report import Claim, Plot, Section, Table, Text
from cbr_tracker_ros.evaluation.sequences import find_sequences

_BASELINES = ("two_frame", "subspace")
_CONTROL = "cbr without reuse"
_CONFIDENCE_EDGES = (0.0, 0.1, 0.3, 0.5, 0.7, 0.9, 1.0)
_USUALLY = 0.8


class _WithoutReuse(CbrTracker):
    """No second search, so equation 1 changes nothing. The cases still give the confidence."""

    def _reuse(self, frame: Frame, case: Floats, located: Found) -> Found:
        return located


def run(data: Path) -> list[Section]:
    parts = Parts(TargetKind.FACE, CaseLink(shipped_case_base(TargetKind.FACE)))
    makers: dict[str, Callable[[], Tracker]] = {name: partial(create_tracker, name) for name in ("cbr", *_BASELINES)}
    comparison = compare(makers | {_CONTROL: partial(_WithoutReuse, parts)}, find_sequences(data / "face"))
    method = Text(
        "The three trackers share their features and their first search. They differ in the model: the previous"
        " view, a subspace of the tracked views, or recent views corrected by cases. The control, cbr without"
        " reuse, shows what the second search and equation 1 add."
    )
    leads = [_lead(comparison, baseline) for baseline in (*_BASELINES, _CONTROL)]
    return [
        Section("Drift, beside the baselines (figure 6)", [method, *leads, *comparison.blocks(), *_errors(comparison)]),
        Section("Noticing failure", [_noticing(comparison), *_calibration(comparison)]),
    ]


def _lead(comparison: Comparison, baseline: str) -> Claim:
    ours, theirs = comparison.scores("cbr").auc, comparison.scores(baseline).auc
    runs = comparison.runs
    wins = sum(run.scores().auc > runs[baseline][name].scores().auc for name, run in runs["cbr"].items())
    return Claim(
        f"The case-based tracker drifts less than {baseline}.",
        f"Success AUC is {ours:.3f} against {theirs:.3f}, and higher on {wins} of {len(runs['cbr'])} videos.",
        ours > theirs,
    )


def _errors(comparison: Comparison) -> list[Plot]:
    plots = []
    for video in comparison.runs["cbr"]:
        errors = {name: comparison.runs[name][video].centre_errors for name in ("cbr", *_BASELINES)}
        lines = {name: (range(len(error)), error) for name, error in errors.items()}
        plots.append(Plot(video, "frame", "position error (pixels)", lines))
    return plots


def _noticing(comparison: Comparison) -> Claim:
    silent = {name: comparison.scores(name).silent for name in ("cbr", *_BASELINES)}
    return Claim(
        "It notices its failures, where the baselines go on as if nothing had happened.",
        "Share of frames that are claimed as tracking while off the target: "
        + ", ".join(f"{name} {share:.3f}" for name, share in silent.items())
        + ".",
        silent["cbr"] < min(silent[name] for name in _BASELINES),
    )


def _calibration(comparison: Comparison) -> tuple[Claim, Table]:
    runs = comparison.runs["cbr"].values()
    confidences = np.concatenate([run.confidences for run in runs])
    overlaps = np.concatenate([run.overlaps for run in runs])
    successful = float((overlaps[confidences > CONFIDENT] >= ON_TARGET).mean())
    bands = np.digitize(confidences, _CONFIDENCE_EDGES[1:-1])
    rows: list[list[str | float]] = [
        [f"{low} to {high}", len(found), float((found >= OFF_TARGET).mean()), float((found >= ON_TARGET).mean())]
        for band, (low, high) in enumerate(pairwise(_CONFIDENCE_EDGES))
        if len(found := overlaps[bands == band])
    ]
    claim = Claim(
        "When confidence is above 0.5, tracking is usually successful.",
        f"On {successful:.0%} of those frames the overlap is at least {ON_TARGET}; we ask for {_USUALLY:.0%}.",
        successful >= _USUALLY,
    )
    header = ["confidence", "frames", f"overlap from {OFF_TARGET}", f"overlap from {ON_TARGET}"]
    return claim, Table("The share of cbr's boxes that are on the target, by confidence", header, rows)
