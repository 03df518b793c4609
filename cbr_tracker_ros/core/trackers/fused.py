"""The default tracker: a correlation filter, the pixel labels, the case base and the face detector together."""

from cbr_tracker_ros.core.box import Box
from cbr_tracker_ros.core.features.descriptor import describe
from cbr_tracker_ros.core.frame import Frame
from cbr_tracker_ros.core.fusion.anchor import FaceAnchor
from cbr_tracker_ros.core.fusion.appearance import Appearance
from cbr_tracker_ros.core.fusion.belief import Belief
from cbr_tracker_ros.core.fusion.choice import most_likely
from cbr_tracker_ros.core.fusion.cuts import CutWatch
from cbr_tracker_ros.core.fusion.memory import Memory
from cbr_tracker_ros.core.fusion.outline import Outline
from cbr_tracker_ros.core.fusion.place import Place
from cbr_tracker_ros.core.fusion.search import Search
from cbr_tracker_ros.core.fusion.sights import Examiner, Sight
from cbr_tracker_ros.core.fusion.teacher import Teacher
from cbr_tracker_ros.core.result import Result, State
from cbr_tracker_ros.core.trackers.base import Tracker

# Scores of a sight: below _WEAK other places are searched too, and from _SURE it is remembered.
_WEAK, _SURE = 0.8, 1.3
_DETECT_EVERY = 6  # frames
_WARY_GAP = 2  # frames
_ADAPTING_GAP = 30  # frames for which the filter goes on adapting to a guess
_HIDDEN_FRAMES = 15  # for which a missing target counts as occluded, not lost
_WHOLE = 0.85  # the share of the box that must be in the frame for its view to be kept


class FusedTracker(Tracker):
    """Follows by continuity while it can, and takes a target up again only on evidence that it is the same."""

    remembers = True
    detects = True

    def update(self, frame: Frame) -> Result:
        frame = self._admit(frame)
        sight = self._follow(frame)
        if not self._belief.held or sight.score < _WEAK:
            others = self._search.sights(frame, self._place, self._suggested)
            sight = most_likely(sight, others, self._place, self._belief)
        if self._belief.weigh(sight):
            self._accept(frame, sight)
            self._retain(frame, sight)
        else:
            self._guess(frame, sight)
        return self._report(frame, sight)

    def give_up(self) -> None:
        self._belief.break_off()

    @property
    def _adapting(self) -> bool:
        return 0 < self._belief.gap <= _ADAPTING_GAP and not self._belief.broken

    def _start(self, frame: Frame) -> None:
        detector, self._place = self._parts.detector, Place(self._box)
        self._appearance, self._outline = Appearance(frame, self._place), Outline(frame, self._place)
        first = describe(frame, self._box, self._parts.kind)
        self._memory = Memory(first)
        self._examiner = Examiner(self._parts, self._memory)
        self._anchor = FaceAnchor(detector, frame, self._place) if detector and detector.precise else None
        self._belief = Belief(by_identity=self._anchor is not None)
        self._search = Search(self._appearance, self._examiner, self._belief, self._anchor, scans=self._parts.searches)
        self._cuts, self._teacher = CutWatch(frame, first), Teacher(self._parts, self.track)
        self._frames, self._faceness = 0, 0.0

    def _rescale(self, fx: float, fy: float) -> None:
        self._place, self._belief.candidate = Place(self._place.box.rescaled(fx, fy), self._place.angle), None
        self._outline.rescale(fx, fy)
        self._search.restart()

    def _follow(self, frame: Frame) -> Sight:
        """The sight that follows on from the last frame's."""
        belief = self._belief
        self._frames, self._examiner.wary = self._frames + 1, belief.gap > _WARY_GAP
        spot = self._appearance.locate(frame, belief.candidate or self._place, adapted=self._adapting)
        sight = self._examiner.examine_next(frame, spot, afresh=self._cuts.scene_jumps(frame))
        if self._cuts.is_cut(sight.view) and not belief.broken:
            belief.break_off()
        if self._anchor and sight.visible and self._frames % _DETECT_EVERY == 0:
            sight.face = self._anchor.face_at(frame, sight.place)
            self._faceness = sight.face.score if sight.face else 0.0
        elif self._cuts.view_jumped:
            self._faceness = 0.0
        sight.faceness = self._faceness
        return sight

    def _accept(self, frame: Frame, sight: Sight) -> None:
        """Move to the target, refine its box, and learn its look."""
        place = self._anchored(sight)
        self._examiner.note(sight.spot)
        self._search.restart()
        if sight.face:
            self._outline.confirm_size(place.box.side)
        self._appearance.learn(frame, sight.spot.window, place, sure=self._is_sure(sight))
        self._place = self._outline.refine(frame, place, sight.strength)

    def _guess(self, frame: Frame, sight: Sight) -> None:
        """Stay with a doubtful sight, which may be the target changing fast, but remember nothing of it."""
        belief = self._belief
        if not (self._adapting and sight.visible):
            return
        place = self._anchored(sight)
        self._appearance.adapt(sight.spot.window, place)
        place = self._outline.refine(frame, place, sight.strength)
        if belief.held:
            self._place = place
        else:
            belief.candidate = place

    def _anchored(self, sight: Sight) -> Place:
        return self._anchor.refine(sight.place, sight.face) if self._anchor and sight.face else sight.place

    def _is_sure(self, sight: Sight) -> bool:
        return sight.score > _SURE and not self._belief.on_probation

    def _retain(self, frame: Frame, sight: Sight) -> None:
        """Remember a sure, whole view, and offer it to the case base."""
        self._teacher.count(sight)
        whole = sight.place.box.share_inside(Box.of_frame(frame)) > _WHOLE
        if whole and self._is_sure(sight):
            self._memory.keep(sight.view)
            self._memory.recognise(sight.view, self._parts.link.cases)
            self._teacher.offer(sight, self._memory.person)

    def _report(self, frame: Frame, sight: Sight) -> Result:
        belief = self._belief
        self._suggested, self._faceness, self.detection = (), sight.faceness, None if belief.gap else sight.face
        self._box, confidence = (belief.candidate or self._place).upright(), belief.confidence
        if confidence >= 0.5:
            state = State.TRACKING
        elif belief.gap < _HIDDEN_FRAMES and self._place.box.share_inside(Box.of_frame(frame)) > _WHOLE:
            state = State.OCCLUDED
        else:
            state = State.LOST
        return Result(self._box, confidence, state, sight.match.case_id if sight.match else None)
