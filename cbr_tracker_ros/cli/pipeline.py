"""The work of the tracker, detector and case-base nodes as one loop, for `cbr-track run`."""

from cbr_tracker_ros.core import Box, State, TargetKind
from cbr_tracker_ros.core.casebase.link import CaseLink
from cbr_tracker_ros.core.casebase.manager import Manager, Report
from cbr_tracker_ros.core.casebase.shipped import shipped_case_base
from cbr_tracker_ros.core.crowd.crowd import Crowd
from cbr_tracker_ros.core.crowd.scan import scan
from cbr_tracker_ros.core.crowd.settings import CrowdSettings
from cbr_tracker_ros.core.crowd.targets import Targets
from cbr_tracker_ros.core.detection.choice import create_detector
from cbr_tracker_ros.core.frame import Frame

_FRAMES_BETWEEN_MAINTENANCE = 30


class Pipeline:
    """Follows what `box` holds in the first frame or, with no box, every face. With a manager it also learns."""

    def __init__(self, settings: CrowdSettings, box: Box | None, manager: Manager | None) -> None:
        self._kind, self._box, self._manager = TargetKind(settings.target), box, manager
        cases = manager.snapshot(self._kind) if manager else shipped_case_base(self._kind)
        self._revision = manager.revision if manager else 0
        self._link = CaseLink(cases, learning=manager is not None)
        self._detector = create_detector() if self._kind is TargetKind.FACE else None
        self._crowd = Crowd(settings, self._link)
        self._crowd.warm_up()

    def step(self, number: int, frame: Frame, seconds: float) -> Targets:
        if number == 0:
            self._begin(frame)
        targets = self._crowd.update(frame, seconds)
        if self._box is not None:
            targets = Targets([target for target in targets.all if target is targets.main], targets.main)
        if self._crowd.wants_detection() and not self._has_all_it_wants(targets):
            self._look_for_faces(frame)
        if self._manager and number % _FRAMES_BETWEEN_MAINTENANCE == 0:
            self._maintain(self._manager)
        return targets

    def save(self) -> Report | None:
        """Learn from the remaining views, and write the case base if there is one."""
        if self._manager is None:
            return None
        self._manager.absorb(self._link.take_experience())
        return self._manager.update()

    def _begin(self, frame: Frame) -> None:
        if self._box is None:
            self._look_for_faces(frame)
        else:
            self._crowd.follow(frame, self._box)

    def _has_all_it_wants(self, targets: Targets) -> bool:
        return self._box is not None and any(target.result.state is State.TRACKING for target in targets.all)

    def _look_for_faces(self, frame: Frame) -> None:
        if self._detector:
            self._crowd.offer(frame, scan(self._detector, frame))

    def _maintain(self, manager: Manager) -> None:
        manager.absorb(self._link.take_experience())
        manager.maintain_if_due()
        if manager.revision != self._revision:
            self._link.cases, self._revision = manager.snapshot(self._kind), manager.revision
