"""Several trackers on several sequences, as tables and plots."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np
from tqdm import tqdm

from cbr_tracker_ros.core import Tracker
from cbr_tracker_ros.evaluation.metrics import DISTANCE_THRESHOLDS, OVERLAP_THRESHOLDS, Run, Scores, follow
from cbr_tracker_ros.evaluation.report import Block, Plot, Table
from cbr_tracker_ros.evaluation.sequences import Sequence


@dataclass(frozen=True)
class Comparison:
    """`runs[tracker][sequence]`."""

    runs: dict[str, dict[str, Run]]

    def scores(self, tracker: str) -> Scores:
        return Scores.mean(self.runs[tracker].values())

    def tables(self) -> list[Table]:
        names = list(self.runs)
        by_sequence: list[list[str | float]] = [
            [sequence, *(self.runs[name][sequence].scores().auc for name in names)] for sequence in self.runs[names[0]]
        ]
        header = ["tracker", "success AUC", "precision", "long-term F", "silent", "ms a frame"]
        return [
            Table("Success AUC of each sequence", ["sequence", *names], by_sequence),
            Table("Means over the sequences", header, [[name, *self.scores(name)] for name in names]),
        ]

    def plots(self) -> list[Plot]:
        success, precision = {}, {}
        for name, runs in self.runs.items():
            success[name] = OVERLAP_THRESHOLDS, np.mean([run.success_curve() for run in runs.values()], axis=0)
            precision[name] = DISTANCE_THRESHOLDS, np.mean([run.precision_curve() for run in runs.values()], axis=0)
        return [
            Plot("Success", "overlap above", "share of frames", success, (0, 1)),
            Plot("Precision", "centre within (pixels)", "share of frames", precision, (0, 1)),
        ]

    def blocks(self) -> list[Block]:
        return [*self.plots(), *self.tables()]


def compare(makers: Mapping[str, Callable[[], Tracker]], sequences: list[Sequence]) -> Comparison:
    """Run a new tracker from each maker on each sequence. A terminal shows the progress."""
    runs: dict[str, dict[str, Run]] = {name: {} for name in makers}
    for sequence in sequences:
        trackers = {name: make() for name, make in makers.items()}
        with tqdm(sequence.frames(), sequence.name, len(sequence.truth), leave=False, disable=None) as frames:
            for name, run in follow(trackers, frames, sequence.truth).items():
                runs[name][sequence.name] = run
    return Comparison(runs)
