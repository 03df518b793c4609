"""Trackers and a manager on one thread, with no nodes between them."""

from cbr_tracker_ros.core.casebase.link import CaseLink
from cbr_tracker_ros.core.casebase.manager import Manager, Report
from cbr_tracker_ros.core.result import TargetKind

_SECONDS_BETWEEN_EXCHANGES = 1.0


class LocalLink(CaseLink):
    """Call `exchange` after each frame, and `save` at the end."""

    def __init__(self, manager: Manager, kind: TargetKind) -> None:
        super().__init__(manager.snapshot(kind), learning=True)
        self._manager, self._kind, self._revision = manager, kind, manager.revision
        self._last = 0.0

    def exchange(self, seconds: float) -> None:
        """Once a second, hand over the experience and take the new cases."""
        if abs(seconds - self._last) >= _SECONDS_BETWEEN_EXCHANGES:
            self._last, manager = seconds, self._manager
            manager.absorb(self.take_experience())
            manager.maintain_if_due()
            if manager.revision != self._revision:
                self.cases, self._revision = manager.snapshot(self._kind), manager.revision

    def save(self) -> Report:
        self._manager.absorb(self.take_experience())
        return self._manager.update()
