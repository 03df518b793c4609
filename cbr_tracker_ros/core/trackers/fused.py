"""The default tracker: a correlation filter, the pixel labels, the case base and the face detector together."""

import math

from cbr_tracker_ros.core.box import Box
from cbr_tracker_ros.core.casebase.link import DoubtfulView
from cbr_tracker_ros.core.detection.base import Detection
from cbr_tracker_ros.core.features.descriptor import COVERED, describe
from cbr_tracker_ros.core.frame import Frame
from cbr_tracker_ros.core.fusion.anchor import FaceAnchor
from cbr_tracker_ros.core.fusion.appearance import Appearance, Spot
from cbr_tracker_ros.core.fusion.belief import Belief, Sight, Usual
from cbr_tracker_ros.core.fusion.cuts import CutWatch
from cbr_tracker_ros.core.fusion.memory import Memory
from cbr_tracker_ros.core.fusion.place import Place
from cbr_tracker_ros.core.fusion.search import Search
from cbr_tracker_ros.core.result import Result, State
from cbr_tracker_ros.core.trackers.base import Tracker

_DETECT_EVERY = 3
_WEAK = 0.85
_LEARN = 0.6
_SURE = 1.3
_PULL, _SIZE_PULL, _ANGLE_PULL, _BLEED = 0.4, 0.3, 0.3, 0.1
_HIDDEN_FRAMES = 30
_FACES = 3
_REPEATED = 0.9


class FusedTracker(Tracker):
    remembers = True
    detects = True

    def update(self, frame: Frame) -> Result:
        frame = self._admit(frame)
        self._frames += 1
        self.detection = None
        sight = self._follow(frame)
        if not self._belief.held or sight.score < _WEAK:
            sight = self._best(sight, self._look_further(frame))
        if self._belief.weigh(sight):
            self._accept(frame, sight)
        elif self._belief.held and self._place.distance(sight.place) < 0.5:
            self._place = sight.place
        self._suggested = ()
        return self._report(frame, sight)

    def give_up(self) -> None:
        self._belief.break_off()

    def _start(self, frame: Frame) -> None:
        detector, self._place = self._parts.detector, Place(self._box)
        self._reported = describe(frame, self._box, self._parts.kind)
        self._appearance = Appearance(frame, self._place)
        self._memory = Memory(self._reported)
        self._anchor = FaceAnchor(detector, frame, self._place) if detector and detector.precise else None
        self._belief, self._usual = Belief(by_identity=self._anchor is not None), Usual()
        self._search, self._cuts = Search(), CutWatch(frame)
        self._frames, self._faceness = 0, 0.0
        self._offset = [0.0] * 4

    def _rescale(self, fx: float, fy: float) -> None:
        self._place = Place(self._place.box.rescaled(fx, fy), self._place.angle)
        self._appearance.rescale(fx, fy)
        self._search.restart()

    def _out(self, place: Place, share: float = 1.0) -> Place:
        x, y, w, h = self._offset
        return place.moved(share * x * place.box.w, share * y * place.box.h).stretched(math.exp(share * w), math.exp(share * h))

    def _follow(self, frame: Frame) -> Sight:
        sight = self._examine(frame, self._appearance.locate(frame, self._place))
        if (self._cuts.sees_cut(frame) and self._belief.doubts(sight)) or (self._belief.gap == 0 and not sight.view.identity.any()):
            self._belief.break_off()
        if self._anchor and self._belief.held:
            if self._frames % _DETECT_EVERY == 0:
                sight.face = self._anchor.face_at(frame, self._out(sight.place))
                self._faceness = sight.face.score if sight.face else 0.0
            sight.faceness = self._faceness
        return sight

    def _look_further(self, frame: Frame) -> list[Sight]:
        belief, detector, last = self._belief, self._parts.detector, self._place
        near = not belief.long_gone or self._frames % 3 == 0
        spots, faces = [], list(self._suggested)
        if belief.candidate:
            if last.distance(belief.candidate) > 0.3:
                spots.append(self._appearance.locate(frame, belief.candidate))
            if self._anchor and (face := self._anchor.face_at(frame, self._out(belief.candidate))):
                faces.append(face)
        if self._anchor and detector:
            if near:
                faces += self._search.faces_near(frame, detector, last)
            elif self._parts.searches:
                faces += self._search.faces_anywhere(frame, detector, last)
        if not (self._anchor and belief.long_gone):
            look = self._search.spot_near if near else self._search.spot_anywhere
            spots.append(look(frame, self._appearance, last))
        reach = 0.35 + 0.03 * belief.gap
        places = [(self._anchor.place_of(face) if self._anchor else Place(Box.around(*face.box.centre, last.box.w, last.box.h).grown(face.box.side / last.box.side)), face) for face in faces]
        places = [pair for pair in places if abs(math.log(pair[0].box.side / last.box.side)) < reach]
        places.sort(key=lambda pair: (belief.candidate or last).distance(pair[0]))
        return [self._examine(frame, spot) for spot in spots] + [self._examine_face(frame, *pair) for pair in places[:_FACES]]

    def _best(self, here: Sight, others: list[Sight]) -> Sight:
        best = max([here, *others], key=lambda sight: self._belief.rank(sight, self._place))
        leap = self._belief.held and self._place.distance(best.place) > 1
        return here if leap and best.score < here.score + 0.3 else best

    def _examine(self, frame: Frame, spot: Spot, place: Place | None = None) -> Sight:
        box, angle = place or self._out(spot.place)
        view = describe(frame, box, self._parts.kind, angle)
        likeness = self._memory.likeness(view) if box.share_inside(Box.of_frame(frame)) > 0.4 else 0.0
        return Sight(place or spot.place, spot, view, self._parts.link.cases.retrieve(view), *self._usual.shares(spot), likeness)

    def _examine_face(self, frame: Frame, place: Place, face: Detection) -> Sight:
        spot = self._appearance.locate(frame, place)
        if place.distance(spot.place) > 0.25:
            sight = self._examine(frame, spot._replace(response=0.5 * spot.response), place)
        else:
            sight = max((self._examine(frame, spot, at) for at in (place, spot.place)), key=lambda one: one.likeness)
        sight.face, sight.faceness = face, face.score
        return sight

    def _accept(self, frame: Frame, sight: Sight) -> None:
        if sight.spot.window.place != self._place:
            self._search.restart()
            if sight.face:
                self._offset = [0.0] * 4
        place, learn = sight.place, sight.score > _LEARN
        self.detection = sight.face
        if self._anchor and sight.face:
            self._anchor.learn_framing(sight.face, place)
            aim = self._anchor.place_of(sight.face)
            across, down = place.offset_of(aim)
            wanted = across / place.box.w, down / place.box.h, math.log(aim.box.w / place.box.w), math.log(aim.box.h / place.box.h)
            trust = min(1.0, (sight.face.score - 0.4) / 0.45)
            self._offset = [now + trust * pull * (to - now) for now, to, pull in zip(self._offset, wanted, (_PULL, _PULL, _SIZE_PULL, _SIZE_PULL), strict=True)]
            place = Place(place.box, place.angle + _ANGLE_PULL * math.remainder(aim.angle - place.angle, math.tau))
        if self._anchor and learn:
            place = self._out(place, _BLEED)
            self._offset = [value * (1 - _BLEED) for value in self._offset]
        self._usual.note(sight.spot)
        if learn:
            self._appearance.learn(frame, sight.spot.window, place, keep=sight.score > _SURE)
        self._place = self._appearance.reshape(frame, place, min(max(sight.strength, 0.0), 1.0), learn=learn)
        if sight.score > _SURE and self._frames % 2 == 0:
            self._retain(sight)

    def _retain(self, sight: Sight) -> None:
        link, view, match = self._parts.link, sight.view, sight.match
        self._memory.keep(view)
        self._memory.recall(link.cases, view, match and match.case_id, match.person if match else "")
        covered = match is not None and match.person and match.similarity >= COVERED + 0.25
        if link.learning and not covered and view.descriptor @ self._reported.descriptor < _REPEATED:
            link.note_doubt(DoubtfulView(view, self._parts.kind, self.track, verified=True))
            self._reported = view

    def _report(self, frame: Frame, sight: Sight) -> Result:
        belief, match = self._belief, sight.match
        self._box, confidence = self._out(belief.candidate or self._place).box, belief.confidence
        if confidence >= 0.5:
            state = State.TRACKING
            self._parts.link.note_frame(self.track, match, match is not None and match.similarity >= COVERED)
        else:
            in_view = self._box.share_inside(Box.of_frame(frame)) > 0.6
            state = State.OCCLUDED if in_view and belief.gap < _HIDDEN_FRAMES else State.LOST
        return Result(self._box, confidence, state, match.case_id if match else None)
