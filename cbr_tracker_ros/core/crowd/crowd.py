"""Follows every face in one camera's frames, each under a lasting id."""

import itertools
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from cbr_tracker_ros.core.box import Box, checked_box
from cbr_tracker_ros.core.casebase.link import CaseLink
from cbr_tracker_ros.core.crowd.member import Member
from cbr_tracker_ros.core.crowd.pace import Clock, Pace
from cbr_tracker_ros.core.crowd.targets import Targets
from cbr_tracker_ros.core.detection.base import Detection
from cbr_tracker_ros.core.features.descriptor import describe
from cbr_tracker_ros.core.frame import Frame, checked_frame
from cbr_tracker_ros.core.result import TargetKind
from cbr_tracker_ros.core.settings import Settings, setting
from cbr_tracker_ros.core.trackers.base import Parts
from cbr_tracker_ros.core.trackers.registry import DEFAULT_TRACKER, TRACKER_NAMES, tracker_class


@dataclass(frozen=True)
class CrowdSettings(Settings):
    tracker: str = setting(DEFAULT_TRACKER, "The tracker that follows each target.", choices=TRACKER_NAMES)
    target: str = setting(
        "face", "Faces are found by the detector; an object needs a first box.", choices=tuple(map(str, TargetKind))
    )
    max_targets: int = setting(32, "Targets followed at once. Each costs processor time.", (1, 128), live=True)
    max_absent: int = setting(
        128, "People out of view who keep their id for a return. Each costs memory.", (0, 1024), live=True
    )
    scan_interval: float = setting(
        0.25, "Seconds between searches for new faces. Longer is cheaper, and finds them later.", (0.0, 10.0), live=True
    )


class Crowd:
    """Not thread-safe. Assign `settings` to change the live ones."""

    def __init__(self, settings: CrowdSettings, link: CaseLink) -> None:
        self.settings = settings
        self._make = tracker_class(settings.tracker)
        kind, detector = TargetKind(settings.target), None
        if self._make.detects and kind is TargetKind.FACE:
            from cbr_tracker_ros.core.detection.choice import create_detector

            detector = create_detector()
        self._parts = Parts(kind, link, detector, searches=False)
        self._ids = itertools.count(1)
        self._clock = Clock()
        self.reset()

    def reset(self) -> None:
        self._members: list[Member] = []
        self._main: Member | None = None
        self._chosen = False
        self._pace = Pace()

    def warm_up(self) -> None:
        frame = np.random.default_rng(0).integers(0, 256, (120, 160, 3), np.uint8)
        tracker = self._make(Parts(self._parts.kind, CaseLink(self._parts.link.cases), self._parts.detector, False))
        tracker.init(frame, (60, 40, 40, 40))
        tracker.update(frame)

    def update(self, frame: Frame, seconds: float) -> Targets:
        frame = checked_frame(frame)
        self._clock.advance(seconds)
        now = self._clock.now
        for member in self._members:
            member.update(frame, now, keep_awake=self._chosen and member is self._main)
        self._members = [m for m in self._members if m.in_view or m is self._main]
        seen = [m for m in self._members if m.in_view]
        if seen and not self._chosen and self._main not in seen:
            self._main = seen[0]
        if self._parts.kind is TargetKind.FACE:
            self._pace.consider(frame, now, self.settings.scan_interval, False)
        targets = {m: m.target(now) for m in self._members}
        return Targets([targets[m] for m in seen], targets[self._main] if self._main else None)

    def wants_detection(self) -> bool:
        return self._pace.due

    def offer(self, frame: Frame, detections: Sequence[Detection]) -> None:
        self._pace.note_answer()
        for face in detections:
            if not any(m.in_view and m.result.box.overlap(face.box) > 0.2 for m in self._members):
                self._add(frame, face.box)

    def follow(self, frame: Frame, box: Iterable[float]) -> int:
        frame = checked_frame(frame)
        self._main, self._chosen = self._add(frame, checked_box(box, frame)), True
        return self._main.id

    def select(self, target_id: int) -> None:
        found = [m for m in self._members if m.id == target_id]
        if target_id and not found:
            raise ValueError(f"there is no target with the id {target_id}")
        self._main, self._chosen = found[0] if found else self._main, bool(found)

    def forget(self, person: str) -> None:
        self.reset()

    def _add(self, frame: Frame, box: Box) -> Member:
        identity = describe(frame, box, self._parts.kind).identity
        member = Member(self._make(self._parts), frame, box, identity, self._clock.now)
        member.id = next(self._ids)
        self._members.append(member)
        return member
