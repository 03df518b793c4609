"""The default tracker: a correlation filter, the pixel labels, the case base and the face detector together."""

from cbr_tracker_ros.core.box import Box
from cbr_tracker_ros.core.features.descriptor import describe
from cbr_tracker_ros.core.frame import Frame
from cbr_tracker_ros.core.fusion.anchor import FaceAnchor
from cbr_tracker_ros.core.fusion.belief import Belief
from cbr_tracker_ros.core.fusion.choice import most_likely
from cbr_tracker_ros.core.fusion.cuts import Change, CutWatch
from cbr_tracker_ros.core.fusion.glide import Glide
from cbr_tracker_ros.core.fusion.localiser import Localiser
from cbr_tracker_ros.core.fusion.memory import Memory
from cbr_tracker_ros.core.fusion.reuse import reuse
from cbr_tracker_ros.core.fusion.rotated_box import RotatedBox
from cbr_tracker_ros.core.fusion.scale import ScaleEstimator
from cbr_tracker_ros.core.fusion.search import Search
from cbr_tracker_ros.core.fusion.sights import Examiner, Sight
from cbr_tracker_ros.core.fusion.teacher import Teacher
from cbr_tracker_ros.core.result import CONFIDENT, Result, State, TargetKind
from cbr_tracker_ros.core.trackers.base import Tracker

# Scores of a sight: below _WEAK other places are searched too, and from _SURE it is remembered.
_WEAK, _SURE = 0.8, 1.25
_DETECT_EVERY = 8  # frames
_ADAPTING_GAP = 30  # frames for which the filter goes on adapting to a guess
_HIDDEN_FRAMES = 15  # for which a missing target counts as occluded, not lost
_WHOLE = 0.85  # the share of the box that must be in the frame for its view to be kept


class FusedTracker(Tracker):
    """Follows by continuity while it can, and takes a target up again only on evidence that it is the same."""

    remembers = True
    detects = True

    def update(self, frame: Frame) -> Result:
        frame = self._admit(frame)
        self._since_detection += 1
        if place := self._glide.follow(frame, self._place):
            return self._carry_on(place)
        sight = self._follow(frame)
        if not self._belief.held or sight.score < _WEAK:
            others = self._search.sights(frame, self._place, self._suggested)
            sight = most_likely(sight, others, self._place, self._belief)
            self._cuts.leap_to(sight.view)
        if self._belief.weigh(sight):
            self._accept(frame, sight)
            self._retain(frame, sight)
        else:
            self._guess(frame, sight)
        return self._report(frame, sight)

    def give_up(self) -> None:
        self._glide.stop()
        self._belief.break_off()

    @property
    def _adapting(self) -> bool:
        return 0 < self._belief.gap <= _ADAPTING_GAP and not self._belief.broken

    def _start(self, frame: Frame) -> None:
        detector, self._place = self._parts.detector, RotatedBox(self._box)
        self._localiser, self._outline = Localiser(frame, self._place), ScaleEstimator(frame, self._place)
        first = describe(frame, self._box, self._parts.kind)
        self._memory = Memory(first)
        self._examiner = Examiner(self._parts, self._memory)
        self._anchor = FaceAnchor(detector, frame, self._place) if detector and detector.precise else None
        self._belief = Belief(by_identity=self._anchor is not None, kinship=self._examiner.kinship)
        self._search = Search(self._localiser, self._examiner, self._belief, self._anchor, scans=self._parts.searches)
        self._cuts, self._teacher = CutWatch(frame, first, self._parts.kind), Teacher(self._parts, self.track)
        self._glide, self._since_detection, self._faceness = Glide(), 0, 0.0

    def _rescale(self, fx: float, fy: float) -> None:
        self._place, self._belief.candidate = RotatedBox(self._place.box.rescaled(fx, fy), self._place.angle), None
        self._outline.rescale(fx, fy)
        self._search.restart()
        self._glide.stop()

    def _carry_on(self, place: RotatedBox) -> Result:
        """The target has only shifted, so all else stands."""
        self._place, self._box, self.detection = place, place.upright(), None
        self._teacher.count(self._accepted)
        return Result(self._box, self._belief.confidence, State.TRACKING, self._accepted.case_id)

    def _follow(self, frame: Frame) -> Sight:
        """The sight that follows on from the last frame's."""
        belief = self._belief
        last = belief.candidate or self._place
        spot = self._localiser.locate(frame, last, adapted=self._adapting)
        sight = self._examiner.examine(frame, spot, belief.gap)
        change = self._cuts.change_to(frame, sight.view, last)
        if change is Change.CUT and not belief.broken:
            belief.break_off()
        if self._anchor and sight.visible and self._since_detection >= _DETECT_EVERY:
            sight.face, self._since_detection = self._anchor.face_at(frame, sight.place), 0
            self._faceness = sight.face.score if sight.face else 0.0
        elif change is not Change.NONE:
            self._faceness = 0.0
        sight.faceness = self._faceness
        return sight

    def _accept(self, frame: Frame, sight: Sight) -> None:
        """Move to the target, refine its box, and learn its look."""
        self._accepted, place = sight, self._anchored(sight)
        self._examiner.note(sight.spot)
        self._search.restart()
        if sight.face:
            self._outline.confirm_size(place.box.side)
        self._localiser.learn(frame, sight.spot.window, place, sure=self._is_sure(sight))
        before, self._place = self._place, self._outline.refine(frame, place, sight.strength)
        # An object's box may hold much background, which would hold a glide back.
        if self._parts.kind is TargetKind.FACE and self._is_sure(sight) and self._belief.confidence >= CONFIDENT:
            self._glide.start(frame, self._place, before)

    def _guess(self, frame: Frame, sight: Sight) -> None:
        """Stay with a doubtful sight, which may be the target changing fast, but remember nothing of it."""
        belief = self._belief
        if not (self._adapting and sight.visible):
            return
        place = self._anchored(sight)
        self._localiser.adapt(sight.spot.window, place)
        place = self._outline.refine(frame, place, sight.strength)
        if belief.held:
            self._place = place
        else:
            belief.candidate = place

    def _anchored(self, sight: Sight) -> RotatedBox:
        """The sight's place, corrected by the cases and by the detector."""
        place = reuse(sight, self._memory.descriptors)
        return self._anchor.refine(place, sight.face) if self._anchor and sight.face else place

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
        if confidence >= CONFIDENT:
            state = State.TRACKING
        elif belief.gap < _HIDDEN_FRAMES and self._place.box.share_inside(Box.of_frame(frame)) > _WHOLE:
            state = State.OCCLUDED
        else:
            state = State.LOST
        return Result(self._box, confidence, state, sight.case_id)
