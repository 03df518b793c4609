"""What the fused tracker tells the case base."""

from cbr_tracker_ros.core.casebase.link import DoubtfulView
from cbr_tracker_ros.core.features.descriptor import COVERED
from cbr_tracker_ros.core.features.view import View
from cbr_tracker_ros.core.fusion.sights import Sight
from cbr_tracker_ros.core.trackers.base import Parts

# Similarities to the last view that was offered: below the first a view is new, and from the second it is frozen.
_REPEATED, _FROZEN = 0.9, 0.9999
_REPEAT_EVERY = 10  # frames; a target that keeps its look must be learned too


class Teacher:
    def __init__(self, parts: Parts, track: str) -> None:
        self._link, self._kind, self._track = parts.link, parts.kind, track
        self._offered: View | None = None
        self._since = 0

    def count(self, sight: Sight) -> None:
        """Count a frame on the target for the success rate and for its case's utility."""
        self._since += 1
        self._link.note_frame(self._track, sight.match, sight.match is not None and sight.match.similarity >= COVERED)

    def offer(self, sight: Sight, person: str) -> None:
        """Offer a trusted view as a case, unless a case of the target's `person` covers it."""
        match, view = sight.match, sight.view
        if not self._link.learning or (person and match and match.person == person and match.similarity >= COVERED):
            return
        similarity = view.descriptor @ self._offered.descriptor if self._offered else 0.0
        if similarity < (_FROZEN if self._since >= _REPEAT_EVERY else _REPEATED):
            self._link.note_doubt(DoubtfulView(view, self._kind, self._track, verified=True))
            self._offered, self._since = view, 0
