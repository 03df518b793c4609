"""Follow an object. The filter carries the box, and the network corrects it as often as the filter needs that."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from cbr_tracker_ros.core.box import Box
from cbr_tracker_ros.core.calibration import shipped_weights
from cbr_tracker_ros.core.casebase.link import CaseLink
from cbr_tracker_ros.core.frame import Frame
from cbr_tracker_ros.core.fusion.follower import Observation
from cbr_tracker_ros.core.fusion.localiser import Localiser, Peak
from cbr_tracker_ros.core.fusion.rotated_box import RotatedBox
from cbr_tracker_ros.core.fusion.scale import ScaleEstimator
from cbr_tracker_ros.core.objects.gallery import Appearance, Gallery
from cbr_tracker_ros.core.objects.nanotrack import NARROW, WIDE, create_network
from cbr_tracker_ros.core.objects.siamese import Proposal, Siamese
from cbr_tracker_ros.core.objects.sweep import sweep
from cbr_tracker_ros.core.result import CONFIDENT

# Seconds: the longest time between two looks of the network, and what a look that confirms the filter adds to it.
_LONGEST_WAIT, _WAIT_GROWTH = 0.19, 0.06
_CONFIRMS, _SAME_THING = 0.83, 0.5  # overlaps of two boxes
_WEAK = 0.6  # the share of its usual response below which the filter is in doubt
_UNSURE = 0.8  # the score below which the network is
_SURE = 0.8  # the confidence from which a view is remembered for long
_JUST_LOST = 0.5  # seconds of absence in which the target may only be changing fast
_RESIZE_TIME = 0.07  # seconds in which the box takes on the network's size
_MOST_RESIZE = 0.6
_USUAL_RATES = (0.05, 0.01, 0.01)  # at which the usual responses follow the short-term, long-term and colour ones
_SWEPT = 3  # windows in one frame
_LEAP = 1.0  # the log-odds by which a candidate elsewhere must be better
_SMALLEST_SIDE = 8.0  # pixels
_SCALE = 0
_POS = 1.0


class Candidate(NamedTuple):
    """A place, and what the filter, the network's last look and the gallery say of it."""

    place: RotatedBox
    peak: Peak
    proposal: Proposal | None
    appearance: Appearance


class ObjectFollower:
    """Without the network, the filter alone finds the place and a scale estimator the size."""

    def __init__(self, frame: Frame, box: Box, link: CaseLink, track: str) -> None:
        network, self.place = create_network(), RotatedBox(box)
        self.model = "object" if network else "object_without_network"
        self._siamese = Siamese(network, frame, box) if network else None
        self._localiser, self._scale = Localiser(frame, self.place), ScaleEstimator(frame, self.place)
        self._gallery = Gallery(frame, self.place, link, track)
        self._usual, self._learned = np.full(3, 0.5), 0
        self._last_sure = box
        self._sweep: Iterator[Box] | None = None
        self._seen: Candidate | None = None
        self._since_look = self._wait = self._absence = 0.0

    @property
    def box(self) -> Box:
        return self.place.upright()

    def observe(self, frame: Frame, step: float, absence: float) -> Observation:
        self._since_look, self._absence = self._since_look + step, absence
        seen = self._follow(frame)
        if absence and (other := self._redetect(frame, seen)):
            seen = other
        self._seen, self.place = seen, seen.place
        return Observation(self._cues(frame, seen), seen.appearance.view, seen.appearance.match)

    def learn(self, frame: Frame, confidence: float) -> None:
        seen = self._seen
        assert seen is not None
        self._gallery.count(seen.appearance, present=confidence >= CONFIDENT)
        if confidence >= CONFIDENT:
            self._localiser.learn(frame, seen.peak.window, seen.place, sure=confidence >= _SURE)
            self._learned, self._sweep = self._learned + 1, None
            rates = np.maximum(_USUAL_RATES, 1 / (self._learned + 1))
            self._usual += rates * (np.maximum(_responses(seen.peak), 0.05) - self._usual)
        elif (seen.proposal.score >= _UNSURE) if seen.proposal else (self._absence < _JUST_LOST):
            self._localiser.adapt(seen.peak.window, seen.place)
        if confidence >= _SURE:
            self._last_sure = seen.place.box
            if not self._since_look and seen.place.box.share_inside(Box.of_frame(frame)) > 0.9:
                self._gallery.retain(frame, seen.place, seen.appearance)
        if (_SCALE or not self._siamese) and confidence >= CONFIDENT and not self._is_weak(seen.peak):
            self.place = self._scale.refine(frame, seen.place, 1.0)
            if _SCALE == 1 and self._siamese:
                self.place = RotatedBox(self.place.box)

    def rescale(self, fx: float, fy: float) -> None:
        self.place = RotatedBox(self.place.box.rescaled(fx, fy), self.place.angle)
        self._last_sure, self._sweep = self._last_sure.rescaled(fx, fy), None
        self._scale.rescale(fx, fy)

    def _follow(self, frame: Frame) -> Candidate:
        """The candidate that continues the last frame's."""
        peak, last = self._localiser.locate(frame, self.place), self._seen
        weak, searching = self._is_weak(peak), self._absence >= _JUST_LOST
        doubt = weak or (last and last.proposal and last.proposal.score < _UNSURE)
        if last and self._since_look < (_LONGEST_WAIT if searching else 0 if doubt else self._wait):
            return last._replace(place=_within(frame, peak.place), peak=peak)
        waited, self._since_look = self._since_look, 0.0
        if not self._siamese:
            self._wait = _WAIT_GROWTH
            return self._examine(frame, peak, None, 0.0)
        proposal = self._siamese.propose(frame, peak.place.upright(), NARROW)
        agreement = proposal.box.overlap(peak.place.upright())
        self._wait = min(waited + _WAIT_GROWTH, _LONGEST_WAIT) if agreement >= _CONFIRMS else 0.0
        if not searching and (proposal.score < _UNSURE or (weak and agreement < _SAME_THING)):
            proposal = self._siamese.propose(frame, self.box, WIDE)
        return self._examine(frame, peak, proposal, waited)

    def _redetect(self, frame: Frame, followed: Candidate) -> Candidate | None:
        """A better candidate from this frame's share of the search, if there is one."""
        self._sweep = self._sweep or sweep(Box.of_frame(frame), self._last_sure, self._localiser.reach)
        boxes = (self._last_sure, *islice(self._sweep, _SWEPT))
        peak = max((self._localiser.locate(frame, RotatedBox(box), near=False) for box in boxes), key=lambda p: p.merit)
        if peak.merit <= followed.peak.merit or peak.place.box.overlap(followed.place.box) >= _SAME_THING:
            return None
        peak = self._localiser.locate(frame, peak.place)
        proposal = self._siamese.propose(frame, peak.place.box, NARROW) if self._siamese else None
        other = self._examine(frame, peak, proposal, _RESIZE_TIME / 2)
        gain = shipped_weights(self.model)[3:] @ np.subtract(self._cues(frame, other), self._cues(frame, followed))
        return other if gain > _LEAP else None

    def _examine(self, frame: Frame, peak: Peak, proposal: Proposal | None, waited: float) -> Candidate:
        """The network's centre is taken at once, and its size gradually."""
        place = peak.place
        if proposal:
            share = min(1 - np.exp(-waited / _RESIZE_TIME), _MOST_RESIZE) * proposal.score
            before = place.upright()
            _, _, w, h = before.towards(proposal.box, share)
            c, s = np.cos(place.angle) ** 2, np.sin(place.angle) ** 2
            fw, fh = w / before.w, h / before.h
            centre = before.towards(
                proposal.box, 1 if self._is_weak(peak) or before.overlap(proposal.box) < _SAME_THING else _POS
            ).centre
            place = RotatedBox(
                Box.around(*centre, place.box.w * fw**c * fh**s, place.box.h * fh**c * fw**s), place.angle
            )
            if place.box.overlap(peak.place.box) < _SAME_THING:
                peak = self._localiser.locate(frame, place)
            self._scale.confirm_size(place.box.side)
        place = _within(frame, place)
        return Candidate(place, peak, proposal, self._gallery.compare(frame, place))

    def _cues(self, frame: Frame, seen: Candidate) -> tuple[float, ...]:
        return (
            *np.minimum(_responses(seen.peak) / self._usual, 1.2).tolist(),
            seen.appearance.to_known,
            seen.appearance.to_retained,
            seen.place.box.share_inside(Box.of_frame(frame)) * (not seen.appearance.view.blank),
            min(self._absence, 1.0),
            *(seen.proposal.cues if seen.proposal else ()),
        )

    def _is_weak(self, peak: Peak) -> bool:
        return bool(peak.short_term < _WEAK * self._usual[0])


def _responses(peak: Peak) -> tuple[float, float, float]:
    return peak.short_term, peak.long_term, peak.colour


def _within(frame: Frame, place: RotatedBox) -> RotatedBox:
    """With its centre in the frame, and no larger than the frame."""
    (x, y), (height, width) = place.box.centre, frame.shape[:2]
    w, h = min(max(place.box.w, _SMALLEST_SIDE), width), min(max(place.box.h, _SMALLEST_SIDE), height)
    return RotatedBox(Box.around(min(max(x, 0), width), min(max(y, 0), height), w, h), place.angle)
