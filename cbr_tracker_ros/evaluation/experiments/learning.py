"""What the learning experiments share: videos tracked with and without a case base that learns."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice, pairwise
from pathlib import Path

import numpy as np

from cbr_tracker_ros.core import TargetKind
from cbr_tracker_ros.core.casebase.link import CaseLink
from cbr_tracker_ros.core.casebase.local import LocalLink
from cbr_tracker_ros.core.casebase.manager import Manager, ManagerSettings
from cbr_tracker_ros.core.casebase.photographs import networks
from cbr_tracker_ros.core.crowd.crowd import Crowd
from cbr_tracker_ros.core.crowd.settings import CrowdSettings
from cbr_tracker_ros.core.crowd.targets import Targets
from cbr_tracker_ros.core.frame import Frame
from cbr_tracker_ros.core.trackers.base import Parts
from cbr_tracker_ros.core.trackers.fused import FusedTracker
from cbr_tracker_ros.evaluation.metrics import ON_TARGET, Run, follow
from cbr_tracker_ros.evaluation.report import Section, Skipped
from cbr_tracker_ros.evaluation.sequences import Sequence, find_sequences

PARTS = 3


@dataclass(frozen=True)
class Trial:
    """`covered` is the share of frames that the case base alone covers: the paper's success rate."""

    run: Run
    covered: float

    @property
    def on_target(self) -> float:
        """Success against ground truth: the share of frames that are `tracking` and overlap the true box."""
        return float((self.run.claims & (self.run.overlaps >= ON_TARGET))[self.run.present].mean())


@dataclass(frozen=True)
class Part:
    """Frames `start` to `stop` of a sequence, to be tracked from the true box at `start`."""

    sequence: Sequence
    number: int
    start: int
    stop: int

    @property
    def name(self) -> str:
        return f"{self.sequence.name} {self.number + 1}/{PARTS}"

    def track(self, manager: Manager) -> Trial:
        """With the manager's cases. It hears of the run at the end, and may learn from it."""
        link = CaseLink(manager.snapshot(TargetKind.FACE), learning=True)
        frames = islice(self.sequence.frames(), self.start, self.stop if self.number < PARTS - 1 else None)
        tracker = _AsInTheNodes(Parts(TargetKind.FACE, link))
        (run,) = follow({"cbr": tracker}, frames, self.sequence.truth[self.start : self.stop]).values()
        manager.absorb(experience := link.take_experience())
        manager.maintain_if_due()
        return Trial(run, experience.successes.total() / max(experience.frames.total(), 1))


class _AsInTheNodes(FusedTracker):
    """`cbr` in a crowd of one, which tells the case base whom it follows."""

    def _start(self, frame: Frame) -> None:
        self.crowd = Crowd(CrowdSettings(tracker="cbr"), self._parts.link)
        self.crowd.follow(frame, self._box, alone=True)


def watch(manager: Manager, frames: Iterable[Frame], rate: float) -> Iterator[Targets]:
    """Follow every face while the manager learns, and update it at the end."""
    link = LocalLink(manager, TargetKind.FACE)
    crowd = Crowd(CrowdSettings(), link)
    for number, frame in enumerate(frames):
        yield crowd.track(frame, number / rate)
        link.exchange(number / rate)
    link.save()


def without_networks(title: str) -> list[Section]:
    """What stands in for an experiment on who is who, if the networks are missing."""
    try:
        networks()
    except ValueError as error:
        return [Section(title, [Skipped(f"Not measured: {error}")])]
    return []


def uncapped_manager() -> Manager:
    """In memory, and with no cap on its size, so that any levelling off is real."""
    return Manager(ManagerSettings(max_cases=0))


def interleaved_parts(folder: Path) -> list[Part]:
    """Every video's first third, then every second, then every last."""
    parts = []
    for sequence in find_sequences(folder):
        shown = np.flatnonzero(~np.isnan(sequence.truth[:, 0]))
        if len(shown) < 2 * PARTS:
            raise ValueError(f"{sequence.name} is too short to be cut into {PARTS} parts")
        edges = [*(int(third[0]) for third in np.array_split(shown, PARTS)), len(sequence.truth)]
        parts += [Part(sequence, number, *span) for number, span in enumerate(pairwise(edges))]
    return sorted(parts, key=lambda part: part.number)
