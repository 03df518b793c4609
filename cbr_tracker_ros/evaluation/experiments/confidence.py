"""Figure 5 of the case-based paper: one video's confidence before and after case updating."""

from collections import Counter
from pathlib import Path

import numpy as np

from cbr_tracker_ros.core import TargetKind, create_tracker
from cbr_tracker_ros.core.casebase.cases import CaseBase
from cbr_tracker_ros.core.casebase.link import CaseLink
from cbr_tracker_ros.core.casebase.manager import Manager, ManagerSettings
from cbr_tracker_ros.core.features.descriptor import case_confidence, describe
from cbr_tracker_ros.core.features.view import View
from cbr_tracker_ros.core.result import CONFIDENT
from cbr_tracker_ros.evaluation.metrics import Run, Values, follow
from cbr_tracker_ros.evaluation.report import Block, Claim, Pictures, Plot, Section, Table, Text
from cbr_tracker_ros.evaluation.sequences import Sequence, find_sequences

_PREFERRED_VIDEO = "David"
_MOMENTS = "abcde"
_MOST_USED = 3
_NEARLY_ALL = 0.95


def run(data: Path) -> list[Section]:
    sequences = find_sequences(data / "face")
    sequence = next((sequence for sequence in sequences if sequence.name == _PREFERRED_VIDEO), sequences[0])
    manager = Manager(ManagerSettings(max_cases=0))
    before, views, confidence_before = _track(sequence, manager)
    shipped, report = manager.snapshot(TargetKind.FACE), manager.update()
    learned = [(f"case {case.id}", case.view.patch) for case in manager.cases() if case.view.patch is not None]
    after, _, confidence_after = _track(sequence, manager)

    frames = range(len(views))
    stretches = np.array_split(frames, min(len(_MOMENTS), len(views)))
    worst = [int(stretch[confidence_before[stretch].argmin()]) for stretch in stretches]
    moments = {f"{letter}: frame {index}": index for letter, index in zip(_MOMENTS, worst, strict=False)}
    shares = [float((confidence > CONFIDENT).mean()) for confidence in (confidence_before, confidence_after)]
    lines = {"before updating": (frames, confidence_before), "after updating": (frames, confidence_after)}
    blocks: list[Block] = [
        Text(
            f"{sequence.name} is tracked, the case base is updated from its doubtful views, and it is tracked again."
            " As in the paper, confidence here comes from the case base alone. The second pass sees the same frames;"
            " the maintenance experiment uses new ones. Shipped cases have no pictures, so they are named by id."
        ),
        Claim(
            "Cases of other people give a confidence above 0.5 on most frames of a new person.",
            f"They do on {shares[0]:.0%}.",
            shares[0] > 0.5,
        ),
        Claim(
            "After a few of the doubtful views are added, all the faces are tracked well.",
            f"With {report.added} new cases, confidence is above 0.5 on {shares[1]:.0%} of the frames; we ask for"
            f" {_NEARLY_ALL:.0%}. Success AUC goes from {before.scores().auc:.3f} to {after.scores().auc:.3f}.",
            shares[1] >= _NEARLY_ALL,
        ),
        Plot("(I) Confidence", "frame", "confidence", lines, (0, 1.02)),
        Pictures(
            "(II) The least confident view in each fifth of the video",
            [(label, patch) for label, index in moments.items() if (patch := views[index].patch) is not None],
        ),
        Table(
            "(III) Their most similar cases before updating",
            ["view", "case", "similarity", "confidence before", "after"],
            [
                [label, *match[:2], confidence_before[index], confidence_after[index]]
                for label, index in moments.items()
                if (match := shipped.retrieve(views[index]))
            ],
        ),
        _most_retrieved(before, after),
        Pictures("The cases that updating added", learned),
    ]
    return [Section("Confidence before and after updating (figure 5)", blocks)]


def _track(sequence: Sequence, manager: Manager) -> tuple[Run, list[View], Values]:
    """The run, its final views, and the confidence that the manager's cases give to each."""
    link = CaseLink(manager.snapshot(TargetKind.FACE), learning=True)
    (tracked,) = follow({"cbr": create_tracker("cbr", link=link)}, sequence.frames(), sequence.truth).values()
    manager.absorb(link.take_experience())
    pairs = zip(sequence.frames(), tracked.results, strict=True)
    views = [describe(frame, result.box, TargetKind.FACE) for frame, result in pairs]
    return tracked, views, np.array([_confidence(link.cases, view) for view in views])


def _confidence(cases: CaseBase, view: View) -> float:
    match = cases.retrieve(view)
    return case_confidence(match.similarity) if match else 0.0


def _most_retrieved(before: Run, after: Run) -> Table:
    rows: list[list[str | float]] = []
    for name, tracked in (("before updating", before), ("after updating", after)):
        uses = Counter(result.case_id for result in tracked.results if result.case_id is not None)
        rows += [[name, case, count] for case, count in uses.most_common(_MOST_USED)]
    return Table("(IV) The most often retrieved cases", ["pass", "case", "frames"], rows)
