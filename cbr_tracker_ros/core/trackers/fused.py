"""The default tracker: a crowd of one. `crowd/track.py` has what it does in each frame."""

import math

from cbr_tracker_ros.core.crowd.crowd import Crowd
from cbr_tracker_ros.core.crowd.settings import CrowdSettings, ScanSettings
from cbr_tracker_ros.core.frame import Frame
from cbr_tracker_ros.core.result import Result
from cbr_tracker_ros.core.trackers.base import Tracker


class FusedTracker(Tracker):
    """Follows by continuity while it can, and takes a target up again only on evidence that it is the same."""

    def update(self, frame: Frame, seconds: float = math.nan) -> Result:
        """Without their `seconds`, frames are taken to come at 30 a second."""
        frame = self._admit(frame)
        main = self.crowd.track(frame, seconds).main
        assert main is not None
        return main.result

    def _start(self, frame: Frame) -> None:
        smallest = min(max(self._box.h / len(frame) / 2, 0.02), 0.2)
        settings, scanning = CrowdSettings(target=str(self._parts.kind)), ScanSettings(smallest)
        self.crowd = Crowd(settings, self._parts.link, scanning=scanning)
        self.crowd.follow(frame, self._box, alone=True)
