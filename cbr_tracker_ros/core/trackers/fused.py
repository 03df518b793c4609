"""The default tracker: a correlation filter, the pixel labels, the case base and the face detector together."""

import math

from cbr_tracker_ros.core.box import Box
from cbr_tracker_ros.core.casebase.link import DoubtfulView
from cbr_tracker_ros.core.detection.base import Detection
from cbr_tracker_ros.core.features.descriptor import COVERED, describe
from cbr_tracker_ros.core.frame import Floats, Frame
from cbr_tracker_ros.core.fusion.anchor import FaceAnchor
from cbr_tracker_ros.core.fusion.appearance import Appearance
from cbr_tracker_ros.core.fusion.belief import Belief
from cbr_tracker_ros.core.fusion.cuts import CutWatch
from cbr_tracker_ros.core.fusion.memory import Memory
from cbr_tracker_ros.core.fusion.outline import Outline
from cbr_tracker_ros.core.fusion.place import Place
from cbr_tracker_ros.core.fusion.search import Search
from cbr_tracker_ros.core.fusion.sights import Examiner, Sight
from cbr_tracker_ros.core.result import Result, State
from cbr_tracker_ros.core.trackers.base import Tracker

# Scores of a sight: below _WEAK other places are searched too; from _LEARNED it is learned from; from _DISTINCT
# it needs no continuity; from _SURE it is remembered.
_WEAK, _LEARNED, _DISTINCT, _SURE = 0.8, 0.7, 1.2, 1.4
_DETECT_EVERY = 4  # frames
_SEARCH_EVERY, _NEAR_EVERY = 2, 6  # frames, once a return is not in sight
_HIDDEN_FRAMES = 30  # for which a missing target counts as occluded, not lost
_FACES_EXAMINED = 2
_SIZE_CHANGE, _SIZE_CHANGE_PER_FRAME = 0.35, 0.03  # that a returning face may show, as logarithms
_ALIGNED = 0.25  # sides between a face and the filter's peak
_WHOLE = 0.85  # the share of the box that must be in the frame for its view to be kept
_OWN_CASE, _REPEATED = COVERED + 0.3, 0.9  # similarities from which a view would teach the case base nothing


class FusedTracker(Tracker):
    """Follows by continuity while it can, and takes a target up again only on evidence that it is the same."""

    remembers = True
    detects = True

    def update(self, frame: Frame) -> Result:
        frame = self._admit(frame)
        self._frames, self.detection = self._frames + 1, None
        sight = self._follow(frame)
        if not self._belief.held or sight.score < _WEAK:
            sight = self._belief.choose(sight, self._look_further(frame), self._place)
        if self._belief.weigh(sight):
            self._adapt(frame, sight)
            self._retain(frame, sight)
        elif self._belief.held and self._place.distance(sight.place) < 0.5:
            self._place = sight.place
        return self._report(frame, sight)

    def give_up(self) -> None:
        self._belief.break_off()

    def _start(self, frame: Frame) -> None:
        detector, self._place = self._parts.detector, Place(self._box)
        self._appearance, self._outline = Appearance(frame, self._place), Outline(frame, self._place)
        self._memory = Memory(describe(frame, self._box, self._parts.kind))
        self._examiner = Examiner(self._parts, self._memory)
        self._anchor = FaceAnchor(detector, frame, self._place) if detector and detector.precise else None
        self._belief = Belief(by_identity=self._anchor is not None)
        self._search, self._cuts = Search(), CutWatch(frame)
        self._frames, self._faceness = 0, 0.0
        self._reported: Floats | None = None

    def _rescale(self, fx: float, fy: float) -> None:
        self._place = Place(self._place.box.rescaled(fx, fy), self._place.angle)
        self._outline.rescale(fx, fy)
        self._belief.candidate, self._search = None, Search()

    def _follow(self, frame: Frame) -> Sight:
        """The sight that follows on from the last frame's."""
        belief = self._belief
        sight = self._examiner.examine_next(frame, self._appearance.locate(frame, belief.candidate or self._place))
        self._cuts.note(frame)
        if not belief.long_gone and sight.score < _DISTINCT and (self._cuts.saw_cut() or not sight.view.identity[0]):
            belief.break_off()
        if self._anchor and belief.held:
            if self._frames % _DETECT_EVERY == 0:
                sight.face = self._anchor.face_at(frame, sight.place)
                self._faceness = sight.face.score if sight.face else 0.0
            sight.faceness = self._faceness
        return sight

    def _look_further(self, frame: Frame) -> list[Sight]:
        """Other sights: suggested faces, and this frame's share of a search near the last place or anywhere."""
        belief, anchor, search, last = self._belief, self._anchor, self._search, self._place
        faces, self._suggested, spots = list(self._suggested), (), []
        if belief.hopeful or self._frames % _SEARCH_EVERY == 0:
            near = not belief.long_gone or self._frames % _NEAR_EVERY == 0
            if anchor and belief.long_gone and belief.candidate and belief.hopeful:
                faces += filter(None, [anchor.face_at(frame, belief.candidate)])
            elif anchor and near:
                faces += search.faces_near(frame, anchor.detector, last)
            elif anchor and self._parts.searches:
                faces += search.faces_anywhere(frame, anchor.detector, last)
            if near and belief.candidate and last.distance(belief.candidate) > _ALIGNED:
                spots.append(self._appearance.locate(frame, last))
            if not (anchor and (belief.long_gone or faces)):
                spots.append((search.spot_near if near else search.spot_anywhere)(frame, self._appearance, last))
        return [self._examiner.examine(frame, spot) for spot in spots] + self._examine_faces(frame, faces)

    def _examine_faces(self, frame: Frame, faces: list[Detection]) -> list[Sight]:
        """The nearest faces of a plausible size, each framed by the detector or the filter, whichever fits better."""
        last, change, sights = self._place.box, _SIZE_CHANGE + _SIZE_CHANGE_PER_FRAME * self._belief.gap, []
        origin = self._belief.candidate or self._place
        for face in sorted(faces, key=lambda face: origin.distance(Place(face.box))):
            fitted = Box.around(*face.box.centre, last.w, last.h).grown(face.box.side / last.side)
            place = self._anchor.place_of(face) if self._anchor else Place(fitted)
            if len(sights) == _FACES_EXAMINED or abs(math.log(place.box.side / last.side)) > change:
                continue
            spot = self._appearance.locate(frame, place)
            if place.distance(spot.place) < _ALIGNED:
                spots = [spot, spot._replace(place=place)]
            else:  # the filter answers to something beside the face
                spots = [spot._replace(place=place, newest=spot.newest / 2, settled=spot.settled / 2)]
            sight = max((self._examiner.examine(frame, spot) for spot in spots), key=lambda sight: sight.likeness)
            sight.face, sight.faceness = face, face.score
            sights.append(sight)
        return sights

    def _adapt(self, frame: Frame, sight: Sight) -> None:
        """Move to an accepted sight, refine it, and learn its look."""
        place, score = sight.place, sight.score
        if self._anchor and sight.face:
            place = self._anchor.refine(place, sight.face)
        self.detection, self._search, self._suggested = sight.face, Search(), ()
        self._examiner.note(sight.spot)
        if score > _LEARNED:
            sure = score > _SURE and not self._belief.on_probation
            self._appearance.learn(frame, sight.spot.window, place, sure=sure)
        self._place = self._outline.refine(frame, place, min(sight.strength, 1.0), learn=score > _LEARNED)

    def _retain(self, frame: Frame, sight: Sight) -> None:
        """Remember a sure view, and report it to the case base unless a case of this person covers it."""
        link, view, match = self._parts.link, sight.view, sight.match
        link.note_frame(self.track, match, match is not None and match.similarity >= COVERED)
        if (
            sight.score < _SURE
            or self._belief.on_probation
            or sight.place.box.share_inside(Box.of_frame(frame)) < _WHOLE
        ):
            return
        self._memory.keep(view)
        if match and match.person:
            self._memory.recognise(view, match)
            if match.similarity >= _OWN_CASE:
                return
        if link.learning and (self._reported is None or view.descriptor @ self._reported < _REPEATED):
            link.note_doubt(DoubtfulView(view, self._parts.kind, self.track, verified=True))
            self._reported = view.descriptor

    def _report(self, frame: Frame, sight: Sight) -> Result:
        belief = self._belief
        self._box, confidence = (belief.candidate or self._place).upright(), belief.confidence
        if confidence >= 0.5:
            state = State.TRACKING
        elif belief.gap < _HIDDEN_FRAMES and self._box.share_inside(Box.of_frame(frame)) > _WHOLE:
            state = State.OCCLUDED
        else:
            state = State.LOST
        return Result(self._box, confidence, state, sight.match.case_id if sight.match else None)
