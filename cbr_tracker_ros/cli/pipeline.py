"""The work of the tracker, detector and case-base nodes as one loop, for `cbr-track run`."""

from cbr_tracker_ros.core import Box, TargetKind
from cbr_tracker_ros.core.casebase.link import CaseLink
from cbr_tracker_ros.core.casebase.manager import Manager, Report
from cbr_tracker_ros.core.casebase.shipped import shipped_case_base
from cbr_tracker_ros.core.crowd.crowd import Crowd
from cbr_tracker_ros.core.crowd.settings import CrowdSettings, ScanSettings
from cbr_tracker_ros.core.crowd.targets import Targets
from cbr_tracker_ros.core.frame import Frame

_FRAMES_BETWEEN_MAINTENANCE = 30


class Pipeline:
    """Follows what `box` holds in the first frame or, with no box, every face. With a manager it also learns."""

    def __init__(
        self, settings: CrowdSettings, box: Box | None, manager: Manager | None, scanning: ScanSettings | None = None
    ) -> None:
        self._kind, self._box, self._manager = TargetKind(settings.target), box, manager
        cases = manager.snapshot(self._kind) if manager else shipped_case_base(self._kind)
        self._revision = manager.revision if manager else 0
        self._link = CaseLink(cases, learning=manager is not None)
        self._crowd = Crowd(settings, self._link, scanning=scanning)
        self._crowd.warm_up()

    def step(self, number: int, frame: Frame, seconds: float) -> Targets:
        if number == 0 and self._box is not None:
            self._crowd.follow(frame, self._box, alone=True)
        targets = self._crowd.track(frame, seconds)
        if self._manager and number % _FRAMES_BETWEEN_MAINTENANCE == 0:
            self._maintain(self._manager)
        return targets

    def save(self) -> Report | None:
        """Learn from the remaining views, and write the case base if there is one."""
        if self._manager is None:
            return None
        self._manager.absorb(self._link.take_experience())
        return self._manager.update()

    def _maintain(self, manager: Manager) -> None:
        manager.absorb(self._link.take_experience())
        manager.maintain_if_due()
        if manager.revision != self._revision:
            self._link.cases, self._revision = manager.snapshot(self._kind), manager.revision
