"""Figure 4 of the case-based paper: success and case-base size over successive sequences."""

from collections.abc import Sequence
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import numpy as np
from tqdm import tqdm

from cbr_tracker_ros.evaluation.experiments.learning import PARTS, Part, Trial, interleaved_parts, uncapped_manager
from cbr_tracker_ros.evaluation.report import Block, Claim, Plot, Section, Table, Text

# The paper's figures.
_WITHOUT_MAINTENANCE, _WITH_MAINTENANCE = 0.6, 0.95
_PASSES = 3


class _Step(NamedTuple):
    part: Part
    fixed: Trial
    maintained: Trial
    cases_before: int
    cases_after: int


def run(data: Path) -> list[Section]:
    parts, manager, steps = interleaved_parts(data / "face"), uncapped_manager(), []
    fixed = {part: part.track(uncapped_manager()) for part in parts}
    for part in tqdm(parts * _PASSES, "maintenance", leave=False, disable=None):
        before = manager.status().cases
        steps.append(_Step(part, fixed[part], part.track(manager), before, manager.status().cases))
    new = steps[: len(parts)]
    method = Text(
        "Each face video is cut into thirds, and the thirds are interleaved. The cbr tracker follows each from its"
        " first true box, as in the nodes: once with the shipped cases, and once with a case base that is maintained"
        " after every sequence and has no cap. Ground truth is never learned from. No frame is seen twice in the first"
        f" {len(parts)} sequences, on which success is judged; the later ones repeat them, to show where the size ends."
        " Success by confidence is the share of frames that the case base alone covers, as in the paper. Success"
        " against ground truth is the share on which the state is tracking and the overlap is at least 0.5."
    )
    blocks: list[Block] = [method, *_success_claims(new), *_size_claims(new, steps), *_plots(steps), _table(new)]
    return [Section("Case-base maintenance (figure 4)", blocks)]


def _success_claims(steps: Sequence[_Step]) -> list[Claim]:
    known = [step for step in steps if step.part.number > 0]
    before, after = fmean(step.fixed.covered for step in known), fmean(step.maintained.covered for step in known)
    fixed, maintained = fmean(s.fixed.on_target for s in known), fmean(s.maintained.on_target for s in known)
    gains = [step.maintained.on_target - step.fixed.on_target for step in known]
    return [
        Claim(
            "Maintenance raises success by confidence once the subjects are known.",
            f"After each person's first third it averages {after:.3f}, against {before:.3f} without. On the paper's"
            f" own videos it rose from below {_WITHOUT_MAINTENANCE} to above {_WITH_MAINTENANCE}; that level is"
            f" {'reached' if after > _WITH_MAINTENANCE else 'not reached'} here.",
            after > before,
        ),
        Claim(
            "Maintenance improves tracking.",
            f"On those {len(known)} sequences, success against ground truth is {maintained:.3f} with it and"
            f" {fixed:.3f} without. It rises by over 0.01 on {sum(gain > 0.01 for gain in gains)} and falls by as much"
            f" on {sum(gain < -0.01 for gain in gains)}.",
            maintained > fixed,
        ),
    ]


def _size_claims(new: Sequence[_Step], steps: Sequence[_Step]) -> list[Claim]:
    def added(stretches: int, steps: Sequence[_Step]) -> list[int]:
        gains = np.array([step.cases_after - step.cases_before for step in steps])
        return [int(stretch.sum()) for stretch in np.array_split(gains, stretches)]

    by_third, by_pass = added(PARTS, new), added(_PASSES, steps)
    rule = "We call it level if the last adds at most half as many as the first."
    return [
        Claim(
            "The size of the case base converges, while each sequence is new footage.",
            f"It goes from {new[0].cases_before} to {new[-1].cases_after} cases. The thirds add {by_third}. {rule}",
            2 * by_third[-1] <= by_third[0],
        ),
        Claim(
            "It becomes stable once it is competent for the pool of subjects.",
            f"When the same footage recurs it ends at {steps[-1].cases_after} cases. The passes add {by_pass}. {rule}",
            2 * by_pass[-1] <= by_pass[0],
        ),
    ]


def _plots(steps: Sequence[_Step]) -> list[Plot]:
    order = range(1, len(steps) + 1)
    arms = {"without maintenance": [s.fixed for s in steps], "with maintenance": [s.maintained for s in steps]}
    covered = {name: (order, [trial.covered for trial in trials]) for name, trials in arms.items()}
    on_target = {name: (order, [trial.on_target for trial in trials]) for name, trials in arms.items()}
    sizes = [steps[0].cases_before, *(step.cases_after for step in steps)]
    return [
        Plot("Success by confidence", "sequence", "share of frames", covered, (0, 1.05), markers=True),
        Plot("Success against ground truth", "sequence", "share of frames", on_target, (0, 1.05), markers=True),
        Plot("Size", "sequence", "cases", {"with maintenance": (range(len(sizes)), sizes)}, markers=True),
    ]


def _table(steps: Sequence[_Step]) -> Table:
    return Table(
        "Success without and with maintenance, in the first pass",
        ["sequence", "confidence, without", "with", "ground truth, without", "with", "cases after"],
        [
            [part.name, fixed.covered, maintained.covered, fixed.on_target, maintained.on_target, cases]
            for part, fixed, maintained, _, cases in steps
        ],
    )
