"""The views of one object that are trusted, and what the case base is told of new ones."""

from typing import NamedTuple

from cbr_tracker_ros.core.casebase.cases import Match
from cbr_tracker_ros.core.casebase.link import CaseLink, DoubtfulView
from cbr_tracker_ros.core.features.descriptor import COVERED, describe
from cbr_tracker_ros.core.features.view import View
from cbr_tracker_ros.core.frame import Frame
from cbr_tracker_ros.core.fusion.rotated_box import RotatedBox
from cbr_tracker_ros.core.result import TargetKind
from cbr_tracker_ros.core.trackers.own_views import OwnViews

_SAME_VIEW = 0.8  # the similarity from which one view adds nothing to another


class Appearance(NamedTuple):
    """A view and its closest case.

    to_known:    its similarity to the first view, raised by that to the object's cases. Neither drifts with the track.
    to_retained: its similarity to the views that this track has retained.
    """

    view: View
    match: Match | None
    to_known: float
    to_retained: float


class Gallery:
    def __init__(self, frame: Frame, place: RotatedBox, link: CaseLink, track: str) -> None:
        self._link, self._track = link, track
        self._first = describe(frame, place.box, TargetKind.OBJECT)
        self._retained = OwnViews(frame, place.box, self._first)

    @property
    def teaches(self) -> bool:
        """Whether the case base wants to hear of new views."""
        return self._link.learning

    def compare(self, frame: Frame, place: RotatedBox) -> Appearance:
        view, cases = describe(frame, place.box, TargetKind.OBJECT, place.angle), self._link.cases
        match, known = cases.retrieve(view), float(view.descriptor @ self._first.descriptor)
        own = match and cases.retrieve(self._first)
        if match and own and own.similarity >= COVERED and match.person == own.person:
            known += (1 - known) * max(match.similarity, 0.0)
        return Appearance(view, match, known, self._retained.similarity(view))

    def count(self, seen: Appearance, *, present: bool) -> None:
        """Count a frame for the track's success rate and for its case's utility."""
        match = seen.match if present else None
        self._link.note_frame(self._track, match, match is not None and match.similarity >= COVERED)

    def retain(self, frame: Frame, place: RotatedBox, seen: Appearance) -> None:
        """Keep a new view that tracks back to a trusted one, and offer it as a case unless one covers it."""
        novel = seen.to_retained < _SAME_VIEW
        wanted = self.teaches and not (seen.match and seen.match.similarity >= COVERED)
        if (novel or wanted) and self._retained.verifies(seen.view):
            if novel:
                self._retained.add(frame, place.box, seen.view, place.angle)
            if wanted:
                self._link.note_doubt(DoubtfulView(seen.view, TargetKind.OBJECT, self._track, verified=True))
