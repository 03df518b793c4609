"""The case-based tracker of Liao, Tong, Zhu and Ji, section 2."""

from typing import NamedTuple

from cbr_tracker_ros.core.box import Box
from cbr_tracker_ros.core.casebase.cases import Match
from cbr_tracker_ros.core.casebase.link import DoubtfulView
from cbr_tracker_ros.core.features.descriptor import COVERED, case_confidence, describe
from cbr_tracker_ros.core.features.view import View
from cbr_tracker_ros.core.frame import Floats, Frame
from cbr_tracker_ros.core.result import Result, State, TargetKind
from cbr_tracker_ros.core.trackers.base import Tracker
from cbr_tracker_ros.core.trackers.identity_check import IdentityCheck
from cbr_tracker_ros.core.trackers.lookout import Lookout
from cbr_tracker_ros.core.trackers.own_views import OwnViews
from cbr_tracker_ros.core.trackers.search import FAR, Appearance, Found, blend_by_similarity, kept_in_frame, search_case

# The newest view's share in the model with which the next frame is first searched.
_RECENT_SHARE = 0.1
# Twelfths of a box by which a case may correct the first search.
_CASE_REACH = 3
# Below the first confidence the box stays where it is; from the second a view may be trusted.
_HOPELESS, _SURE = 0.05, 0.7
# From this similarity to the track's own views, a view is worth jumping to; below it, worth keeping.
_KNOWN = 0.56
# A view more like the last reported one than this, such as a frozen frame's, teaches nothing.
_REPEATED = 0.97
# The overlap of the two searches' boxes that speaks neither for nor against them, and its weight beside similarity.
_USUAL_AGREEMENT, _AGREEMENT_WEIGHT = 0.9, 0.5
# A face's similarity to the cases counts against it below the first value, and for it up to the second.
_FACE_LIKE, _PLAINLY_A_FACE = 0.24, 0.4
# What it costs for the whole box to have left the frame, where the repeated edge looks like any other edge.
_OUTSIDE_WEIGHT = 0.5
# After more doubtful frames than this, more evidence is asked for, and the view must be like the track's own.
_BRIEF_DOUBT, _WARINESS = 3, 0.05
_RETURN_SLACK = 0.05


class Revision(NamedTuple):
    """A frame's final box, its view, the case most like it, and the chance that it shows the target."""

    box: Box
    view: View
    match: Match | None
    confidence: float


class CbrTracker(Tracker):
    """Corrects each frame's search with a second search for a remembered view, and so does not drift."""

    detects = True

    def update(self, frame: Frame) -> Result:
        frame = self._admit(frame)
        located = self._locate(frame)
        case = self._retrieve(frame, located)
        adapted = self._reuse(frame, case, located)
        revised = self._revise(frame, blend_by_similarity(located, adapted), located.box.overlap(adapted.box))
        state = self._move(frame, revised)
        self._retain(frame, revised, state)
        return Result(self._box, revised.confidence, state, revised.match.case_id if revised.match else None)

    def _start(self, frame: Frame) -> None:
        view = self._view(frame, self._box)
        match = self._parts.link.cases.retrieve(view)
        self._first = self._recent = Appearance.at(frame, self._box)
        self._own = OwnViews(frame, self._box, view)
        self._lookout, self._identity = Lookout(), IdentityCheck(self._parts.detector, frame, self._box)
        self._reported = view
        # No later box is asked to look more like a face, or to lie more fully in the frame, than the first.
        self._face_like = min(_FACE_LIKE, _similarity(match))
        self._share_in_frame = self._box.share_inside(Box.of_frame(frame))

    def _locate(self, frame: Frame) -> Found:
        """X' and S'. After a doubtful frame one more part of the frame is searched too."""
        near = self._recent.search(frame, self._box)
        if not self._lookout.misses:
            return near
        # Recent views may show what hid the target, so the first takes turns with them.
        model = self._first if self._lookout.misses // 2 % 2 else self._recent
        far = model.search(frame, self._lookout.next_place(frame, self._box), FAR)
        far = far._replace(box=self._reuse(frame, self._retrieve(frame, far), far).box)  # mends the guessed size
        near_likeness, far_likeness = (self._own.similarity(self._view(frame, found.box)) for found in (near, far))
        return far if far_likeness > max(near_likeness, _KNOWN) else near

    def _retrieve(self, frame: Frame, located: Found) -> Floats:
        """The descriptor to search for: the most similar case, adapted with the track's own views."""
        view = self._view(frame, located.box)
        return self._own.adapt(view, self._parts.link.cases.retrieve(view))

    def _reuse(self, frame: Frame, case: Floats, located: Found) -> Found:
        """X'' and S''."""
        return search_case(frame, case, located.box, _CASE_REACH)

    def _revise(self, frame: Frame, box: Box, agreement: float) -> Revision:
        """Judge the final view by its most similar case, and by how well the two searches agree."""
        view = self._view(frame, box)
        match = self._parts.link.cases.retrieve(view)
        evidence = max(self._own.similarity(view), _similarity(match))
        evidence += _AGREEMENT_WEIGHT * (agreement - _USUAL_AGREEMENT)
        evidence -= _OUTSIDE_WEIGHT * max(self._share_in_frame - box.share_inside(Box.of_frame(frame)), 0)
        if self._parts.kind is TargetKind.FACE:
            evidence += min(_similarity(match), _PLAINLY_A_FACE) - self._face_like
        if self._lookout.misses > _BRIEF_DOUBT:
            evidence = min(evidence - _WARINESS, self._own.similarity(view) + _RETURN_SLACK)
            if evidence > COVERED and self._identity.refutes(frame, box):
                evidence = 0.0
        return Revision(box, view, match, case_confidence(evidence))

    def _move(self, frame: Frame, revised: Revision) -> State:
        """Take the new box and look as far as the confidence allows. A doubtful frame does not change the size."""
        state = self._lookout.note(revised.confidence)
        if revised.confidence > _HOPELESS:
            size = revised.box if state is State.TRACKING else self._box
            self._box = kept_in_frame(Box.around(*revised.box.centre, size.w, size.h), frame)
        if state is State.TRACKING:
            self._recent = self._recent.towards(Appearance.at(frame, self._box), _RECENT_SHARE * revised.confidence)
        return state

    def _retain(self, frame: Frame, revised: Revision, state: State) -> None:
        """Report views that no case covers to the temporary database, and keep verified new ones for this track."""
        link, view = self._parts.link, revised.view
        covered = _similarity(revised.match) >= COVERED
        link.note_frame(self.track, revised.match, covered)
        if state is not State.TRACKING:
            return
        report = link.learning and not covered and view.descriptor @ self._reported.descriptor < _REPEATED
        novel = self._own.similarity(view) < _KNOWN
        whole = revised.box.share_inside(Box.of_frame(frame)) > 0.9 * self._share_in_frame
        verified = (report or novel) and whole and revised.confidence > _SURE and self._own.verifies(view)
        if report:
            link.note_doubt(DoubtfulView(view, self._parts.kind, self.track, bool(verified)))
            self._reported = view
        if novel and verified:
            self._own.add(frame, revised.box, view)

    def _view(self, frame: Frame, box: Box) -> View:
        return describe(frame, box, self._parts.kind)


def _similarity(match: Match | None) -> float:
    return match.similarity if match else 0.0
