"""The work of the tracker, detector and case-base nodes as one loop, for `cbr-track run`."""

from cbr_tracker_ros.core import Box, TargetKind
from cbr_tracker_ros.core.casebase.local import LocalLink
from cbr_tracker_ros.core.casebase.manager import Manager, Report
from cbr_tracker_ros.core.crowd.crowd import Crowd
from cbr_tracker_ros.core.crowd.settings import CrowdSettings, ScanSettings
from cbr_tracker_ros.core.crowd.targets import Targets
from cbr_tracker_ros.core.frame import Frame


class Pipeline:
    """Follows what `box` holds in the first frame or, with no box, every face. A manager learns what is followed."""

    def __init__(
        self, settings: CrowdSettings, box: Box | None, manager: Manager | None, scanning: ScanSettings | None = None
    ) -> None:
        self._box = box
        self._link = LocalLink(manager, TargetKind(settings.target)) if manager else None
        self._crowd = Crowd(settings, self._link, scanning=scanning)
        self._crowd.warm_up()

    def step(self, number: int, frame: Frame, seconds: float) -> Targets:
        if number == 0 and self._box is not None:
            self._crowd.follow(frame, self._box, alone=True)
        targets = self._crowd.track(frame, seconds)
        if self._link:
            self._link.exchange(seconds)
        return targets

    def save(self) -> Report | None:
        """Learn from the remaining views, and write the case base if there is one."""
        return self._link.save() if self._link else None
