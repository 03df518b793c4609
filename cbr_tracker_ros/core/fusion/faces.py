"""Follow a face from frame to frame: a correlation filter, held to the face by the cases and the detector."""

import math
from collections.abc import Iterator
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from cbr_tracker_ros.core.box import Box
from cbr_tracker_ros.core.casebase.link import CaseLink
from cbr_tracker_ros.core.detection.base import Detection
from cbr_tracker_ros.core.features.descriptor import case_confidence, describe
from cbr_tracker_ros.core.features.view import View
from cbr_tracker_ros.core.frame import Frame
from cbr_tracker_ros.core.fusion.anchor import FaceAnchor
from cbr_tracker_ros.core.fusion.follower import Observation
from cbr_tracker_ros.core.fusion.glide import Glide
from cbr_tracker_ros.core.fusion.localiser import Localiser, Peak
from cbr_tracker_ros.core.fusion.reuse import reuse
from cbr_tracker_ros.core.fusion.rotated_box import RotatedBox
from cbr_tracker_ros.core.fusion.scale import ScaleEstimator
from cbr_tracker_ros.core.objects.sweep import sweep
from cbr_tracker_ros.core.result import CONFIDENT, TargetKind

# Seconds between the detector's looks, while the filter is sure of the face and while it is not.
_DETECT_EVERY, _SEARCH_EVERY = 0.25, 0.06
_WEAK = 0.5  # the share of the usual response below which the filter may have lost the face
_SURE = 0.8  # the confidence from which a look is remembered for long
_ADAPTING = 1.0  # seconds for which the filter adapts to a guess, which may be the face turning fast
_USUAL_RATE = 0.03  # at which the usual responses follow the newest ones
_VIEWS, _NOVEL = 128, 0.8  # a view more like a remembered one than this adds nothing
_SWEPT, _LEAD = 8, 0.1  # windows in one search, and the response by which another place must be the better one
_BARELY_A_FACE = 0.15  # how far a face's similarity to the cases may fall short of being covered by one
_SEARCHED, _SIZE_CHANGE = 4.0, 0.4  # the side of a search in the target's, and the logarithm of a plausible growth


class FaceFollower:
    """Without an `anchor` to the detector, the cases alone say whether the box holds a face.

    With `sweeps`, it searches the whole frame for a face that has long been missing, since no scan could recognise it.
    """

    def __init__(
        self, frame: Frame, place: RotatedBox, link: CaseLink, anchor: FaceAnchor | None, *, sweeps: bool
    ) -> None:
        self.model = "face" if anchor else "face_without_detector"
        self._link, self._anchor, self._sweeps = link, anchor, sweeps
        self._sweep: Iterator[Box] | None = None
        self.place = self._before = self._last_present = place
        self._localiser, self._scale, self._glide = Localiser(frame, place), ScaleEstimator(frame, place), Glide()
        self._views = _view_at(frame, place).descriptor[None]
        self._usual, self._learned = np.full(3, 0.5), 0
        self._seen: tuple[Peak, View, Observation] | None = None
        self._score, self._unlooked, self._absence, self._weak = 0.0, math.inf, 0.0, False

    @property
    def box(self) -> Box:
        return self.place.upright()

    def observe(self, frame: Frame, step: float, absence: float) -> Observation | None:
        self._unlooked, self._absence, self._before, self._seen = self._unlooked + step, absence, self.place, None
        if place := self._glide.follow(frame, self.place, step):
            self.place = place
            return None
        peak, face = self._locate(frame)
        view = _view_at(frame, peak.place)
        match, own = self._link.cases.retrieve(view), float((self._views @ view.descriptor).max())
        cues = self._cues(frame, peak, view, own, match.similarity if match else 0.0)
        observation = Observation(cues, view, match, face, familiar=own >= _NOVEL)
        self._seen, self.place = (peak, view, observation), self.place if view.blank else peak.place
        return observation

    def learn(self, frame: Frame, confidence: float) -> None:
        if self._seen is None or self._seen[1].blank:
            return
        peak, view, seen = self._seen
        place = reuse(peak.place, view, seen.match, self._views)
        if seen.detection:
            place = self._pulled(place, seen.detection)
        if confidence >= CONFIDENT:
            self._localiser.learn(frame, peak.window, place, sure=confidence >= _SURE)
            self._learned += 1
            rate = max(_USUAL_RATE, 1 / (self._learned + 1))
            self._usual += rate * (np.maximum(_responses(peak), 0.05) - self._usual)
        elif self._absence < _ADAPTING:
            self._localiser.adapt(peak.window, place)
        self.place = self._scale.refine(frame, place, self._strength(peak))
        if confidence >= CONFIDENT:
            self._last_present, self._sweep = self.place, None
        if confidence >= (CONFIDENT if self._score else _SURE):
            self._remember(view)
        if confidence >= _SURE:
            self._glide.start(frame, self.place, self._before.offset_of(peak.place))

    def detect(self, frame: Frame) -> Detection | None:
        face = self._look(frame, self.place) if self._unlooked else None
        if face:
            self.place = self._pulled(self.place, face)
        return face

    def correct(self, frame: Frame, face: Detection) -> None:
        self._note(face)
        if self._anchor and self._anchor.holds(self.place, face) and not self._absence:
            self.place = self._pulled(self.place, face)
        elif self._anchor or self._absence:
            self._glide.stop()
            _, _, w, h = self.place.box.grown(face.box.side / self.place.box.side)
            guess = RotatedBox(Box.around(*face.box.centre, w, h), self.place.angle)
            self.place = self._last_present = self._anchor.place_of(face) if self._anchor else guess
        if self._absence:
            self._remember(_view_at(frame, self.place))

    def rescale(self, fx: float, fy: float) -> None:
        self.place = self._last_present = RotatedBox(self.place.box.rescaled(fx, fy), self.place.angle)
        self._scale.rescale(fx, fy)
        self._glide.stop()

    def _locate(self, frame: Frame) -> tuple[Peak, Detection | None]:
        """The filter's best place, and the face there if it is the detector's turn."""
        peak = self._localiser.locate(frame, self.place, adapted=0 < self._absence < _ADAPTING)
        was_weak, self._weak = self._weak, self._strength(peak) < _WEAK
        every = max(_SEARCH_EVERY, self._absence / 10) if self._weak or self._absence else _DETECT_EVERY
        if self._unlooked < min(every, _DETECT_EVERY) and self._weak <= was_weak:
            return peak, None
        face = self._look(frame, peak.place)
        astray = self._weak or (self._sweeps and self._absence >= _ADAPTING)
        return self._search(frame, peak) if astray and not face else (peak, face)

    def _look(self, frame: Frame, place: RotatedBox) -> Detection | None:
        if self._anchor:
            return self._note(self._anchor.face_at(frame, place))
        match = self._link.cases.retrieve(_view_at(frame, place))
        score = case_confidence(match.similarity + _BARELY_A_FACE) if match else 0.0
        return self._note(Detection(place.upright(), score) if score >= CONFIDENT else None)

    def _note(self, face: Detection | None) -> Detection | None:
        self._unlooked, self._score = 0.0, face.score if face else 0.0
        return face

    def _search(self, frame: Frame, followed: Peak) -> tuple[Peak, Detection | None]:
        """The nearest face of about the right size around where the target last was, or the filter's best there."""
        last = self._last_present
        if self._anchor:
            for face in self._anchor.faces_near(frame, last, _SEARCHED):
                place = self._anchor.place_of(face)
                if abs(math.log(place.box.side / last.box.side)) < _SIZE_CHANGE:
                    return self._localiser.locate(frame, place)._replace(place=place), self._note(face)
        places = [last]
        if self._sweeps and self._absence >= _ADAPTING:
            self._sweep = self._sweep or sweep(Box.of_frame(frame), last.box, self._localiser.reach)
            places += map(RotatedBox, islice(self._sweep, _SWEPT))
        best = max((self._localiser.locate(frame, place, near=False) for place in places), key=lambda peak: peak.merit)
        return best if best.long_term > followed.long_term + _LEAD else followed, None

    def _pulled(self, place: RotatedBox, face: Detection) -> RotatedBox:
        if self._anchor:
            place = self._anchor.refine(place, face)
            self._scale.confirm_size(place.box.side)
        return place

    def _cues(self, frame: Frame, peak: Peak, view: View, own: float, to_case: float) -> tuple[float, ...]:
        inside = peak.place.box.share_inside(Box.of_frame(frame)) * (not view.blank)
        shown = min(2 * inside, 1.0)  # beyond the image, a view only repeats its edge
        return (
            *np.minimum(_responses(peak) / self._usual, 1.2).tolist(),
            own * shown,
            min(to_case, 0.5) * shown,
            self._localiser.foreground,
            max(self._score - 0.5, 0.0),
            inside,
        )

    def _strength(self, peak: Peak) -> float:
        return max(float(peak.short_term / self._usual[0] + peak.long_term / self._usual[1]) / 2, 0.0)

    def _remember(self, view: View) -> None:
        """The first view stays, and the oldest of the others makes room."""
        if (self._views @ view.descriptor).max() < _NOVEL:
            self._views = np.vstack([self._views[:1], self._views[1:][2 - _VIEWS :], view.descriptor])


def _view_at(frame: Frame, place: RotatedBox) -> View:
    return describe(frame, place.box, TargetKind.OBJECT, place.angle)


def _responses(peak: Peak) -> NDArray[np.float64]:
    return np.array([peak.short_term, peak.long_term, peak.colour])
