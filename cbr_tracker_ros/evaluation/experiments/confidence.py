"""Figure 5 of the case-based paper: confidence before and after case updating."""

from collections import Counter
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import numpy as np
from tqdm import tqdm

from cbr_tracker_ros.core import TargetKind, create_tracker
from cbr_tracker_ros.core.casebase.cases import Case, CaseBase
from cbr_tracker_ros.core.casebase.link import CaseLink
from cbr_tracker_ros.core.casebase.manager import Manager
from cbr_tracker_ros.core.casebase.shipped import shipped_case_base
from cbr_tracker_ros.core.features.descriptor import case_confidence, describe
from cbr_tracker_ros.core.features.view import View
from cbr_tracker_ros.core.result import CONFIDENT
from cbr_tracker_ros.evaluation.experiments.learning import uncapped_manager
from cbr_tracker_ros.evaluation.metrics import Run, Values, follow
from cbr_tracker_ros.evaluation.report import Block, Claim, Pictures, Plot, Section, Table, Text
from cbr_tracker_ros.evaluation.sequences import Sequence, find_sequences

_MOMENTS = "abcde"
_MOST_USED = 3


class _Pass(NamedTuple):
    """A run, its final views, and the confidence that the case base gives to each."""

    run: Run
    views: list[View]
    confidence: Values

    @property
    def covered(self) -> float:
        return float((self.confidence > CONFIDENT).mean())


class _Update(NamedTuple):
    name: str
    before: _Pass
    after: _Pass
    learned: list[Case]


def run(data: Path) -> list[Section]:
    updates = [_update(each) for each in tqdm(find_sequences(data / "face"), "confidence", leave=False, disable=None)]
    typical = sorted(updates, key=lambda each: each.after.covered - each.before.covered)[len(updates) // 2]
    before, after = fmean(each.before.covered for each in updates), fmean(each.after.covered for each in updates)
    blocks: list[Block] = [
        Text(
            "Each video is tracked by cbr alone, the case base is updated from its doubtful views by the paper's"
            " Table 1, and it is tracked again. As in the paper, confidence here comes from the case base alone. The"
            " second pass sees the same frames; the maintenance experiment uses new ones. The figures show"
            f" {typical.name}, whose gain is the median. Shipped cases have no pictures, so they are named by id."
        ),
        Claim(
            "A few cases from the doubtful views raise the confidence.",
            f"With {fmean(len(each.learned) for each in updates):.1f} new cases for a video, it is above 0.5 on"
            f" {after:.0%} of the frames, against {before:.0%} before. The paper, on one video, reports all.",
            after > before,
        ),
        Table(
            "The share of frames with a confidence above 0.5, and success AUC",
            ["video", "new cases", "share before", "after", "AUC before", "after"],
            [
                [name, len(learned), old.covered, new.covered, old.run.scores().auc, new.run.scores().auc]
                for name, old, new, learned in updates
            ],
        ),
    ]
    return [Section("Confidence before and after updating (figure 5)", [*blocks, *_figures(typical)])]


def _update(sequence: Sequence) -> _Update:
    manager = uncapped_manager()
    before = _track(sequence, manager)
    manager.update()
    learned = [case for case in manager.cases() if case.person]
    return _Update(sequence.name, before, _track(sequence, manager)._replace(views=[]), learned)


def _figures(update: _Update) -> list[Block]:
    (before, views, confidence_before), (after, _, confidence_after) = update.before, update.after
    frames, shipped = range(len(views)), shipped_case_base(TargetKind.FACE)
    stretches = np.array_split(frames, min(len(_MOMENTS), len(views)))
    worst = [int(stretch[confidence_before[stretch].argmin()]) for stretch in stretches]
    moments = {f"{letter}: frame {index}": index for letter, index in zip(_MOMENTS, worst, strict=False)}
    lines = {"before updating": (frames, confidence_before), "after updating": (frames, confidence_after)}
    learned = [(f"case {case.id}", case.view.patch) for case in update.learned if case.view.patch is not None]
    return [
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


def _track(sequence: Sequence, manager: Manager) -> _Pass:
    link = CaseLink(manager.snapshot(TargetKind.FACE), learning=True)
    (tracked,) = follow({"cbr": create_tracker("cbr", link=link)}, sequence.frames(), sequence.truth).values()
    manager.absorb(link.take_experience())
    pairs = zip(sequence.frames(), tracked.results, strict=True)
    views = [describe(frame, result.box, TargetKind.FACE) for frame, result in pairs]
    return _Pass(tracked, views, np.array([_confidence(link.cases, view) for view in views]))


def _confidence(cases: CaseBase, view: View) -> float:
    match = cases.retrieve(view)
    return case_confidence(match.similarity) if match else 0.0


def _most_retrieved(before: Run, after: Run) -> Table:
    rows: list[list[str | float]] = []
    for name, tracked in (("before updating", before), ("after updating", after)):
        uses = Counter(result.case_id for result in tracked.results if result.case_id is not None)
        rows += [[name, case, count] for case, count in uses.most_common(_MOST_USED)]
    return Table("(IV) The most often retrieved cases", ["pass", "case", "frames"], rows)
