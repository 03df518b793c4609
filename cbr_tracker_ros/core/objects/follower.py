"""Follow an object. The filter carries the box, and the network revises it as often as the filter needs that."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cbr_tracker_ros.core.box import Box
from cbr_tracker_ros.core.calibration import shipped_weights
from cbr_tracker_ros.core.casebase.link import CaseLink
from cbr_tracker_ros.core.frame import Frame
from cbr_tracker_ros.core.fusion.follower import Observation
from cbr_tracker_ros.core.fusion.localiser import Localiser, Peak
from cbr_tracker_ros.core.fusion.rotated_box import RotatedBox
from cbr_tracker_ros.core.fusion.scale import ScaleEstimator
from cbr_tracker_ros.core.fusion.shape import SIZE, ShapeFilter
from cbr_tracker_ros.core.objects.baseline import Baseline
from cbr_tracker_ros.core.objects.gallery import Appearance, Gallery
from cbr_tracker_ros.core.objects.nanotrack import NARROW, create_network
from cbr_tracker_ros.core.objects.reviser import LONGEST_WAIT, Reviser, revised
from cbr_tracker_ros.core.objects.siamese import Proposal, Siamese
from cbr_tracker_ros.core.objects.sweep import sweep
from cbr_tracker_ros.core.result import CONFIDENT

_COMPARE_EVERY = 0.06  # seconds between two comparisons with the gallery, where no network sets the pace
_JUST_LOST = 0.5  # seconds of absence in which the target may only be changing fast
_SWERVE = 0.4  # sides; a box that ends this far from its course may have jumped to something else
_SURE = 0.8  # the confidence from which a view is remembered for long
_IN_VIEW = 0.9  # the share of a box that must lie in the frame for that
_OTHER_THING = 0.5  # a fall of the similarity
_SAME_THING = 0.5  # an overlap of two boxes
_SIZE_RATE = 0.1  # at which the size filter learns
_SWEPT = 3  # windows in one frame, unless the network is busy with a likely box
_FOUND, _LEAP = -0.5, 1.0  # the log-odds that a candidate elsewhere needs, and by which it must be the better one
_SMALLEST_SIDE = 8.0  # pixels


class Candidate(NamedTuple):
    """A place, and what the filter, the network's last look and the gallery say of it."""

    place: RotatedBox
    peak: Peak
    proposal: Proposal | None
    appearance: Appearance

    @property
    def likely(self) -> bool:
        return self.proposal is not None and self.proposal.likely


class ObjectFollower:
    """Without the network, the filter alone finds the place, and a scale estimator the size, angle and proportions."""

    def __init__(self, frame: Frame, box: Box, link: CaseLink, track: str) -> None:
        network, self.place = create_network(), RotatedBox(box)
        self.model = "object" if network else "object_without_network"
        self._localiser, self._gallery = Localiser(frame, self.place), Gallery(frame, self.place, link, track)
        self._reviser = Reviser(Siamese(network, frame, box, self._localiser.labeller)) if network else None
        self._scale = ShapeFilter(SIZE, frame, self.place) if network else ScaleEstimator(frame, self.place)
        self._response, self._similarity, self._learned = Baseline(), Baseline(), 0
        self._last_sure = box
        self._velocity: NDArray[np.float64] = np.zeros(2)
        self._sweep: Iterator[Box] | None = None
        self._seen: Candidate | None = None
        self._step = self._since_look = self._absence = 0.0

    @property
    def box(self) -> Box:
        return self.place.upright()

    def observe(self, frame: Frame, step: float, absence: float) -> Observation:
        self._step, self._since_look, self._absence = step, self._since_look + step, absence
        seen = self._follow(frame)
        self._velocity = (self._velocity + self.place.offset_of(seen.place)) / 2
        if absence > (_JUST_LOST if seen.likely else 0.0) and (other := self._redetect(frame, seen)):
            seen, self._velocity = other, np.zeros(2)
        self._seen, self.place = seen, seen.place
        return Observation(self._cues(frame, seen), seen.appearance.view, seen.appearance.match)

    def learn(self, frame: Frame, confidence: float) -> None:
        seen = self._seen
        assert seen is not None
        self._gallery.count(seen.appearance, present=confidence >= CONFIDENT)
        if confidence >= _SURE:
            self._retain(frame, seen)
        if confidence >= CONFIDENT:
            self._localiser.learn(frame, seen.peak.window, seen.place, sure=confidence >= _SURE)
            self._learned, self._sweep = self._learned + 1, None
            self._response.learn(seen.peak.short_term, self._step, sure=confidence >= _SURE)
            self._similarity.learn(seen.appearance.to_known, self._step, sure=confidence >= _SURE)
            if not self._response.is_weak(seen.peak.short_term):
                self.place = self._resized(frame, seen.place)
        elif self._may_be_changing(seen):
            self._localiser.adapt(seen.peak.window, seen.place)

    def rescale(self, fx: float, fy: float) -> None:
        self.place = RotatedBox(self.place.box.rescaled(fx, fy), self.place.angle)
        self._last_sure, self._sweep = self._last_sure.rescaled(fx, fy), None
        if isinstance(self._scale, ScaleEstimator):
            self._scale.rescale(fx, fy)

    def _follow(self, frame: Frame) -> Candidate:
        """The candidate that continues the last frame's."""
        peak, last = self._localiser.locate(frame, self.place), self._seen
        searching = last is not None and self._absence >= _JUST_LOST and not last.likely
        if last and self._since_look < (LONGEST_WAIT if searching else self._wait(peak)):
            return last._replace(place=_within(frame, peak.place), peak=peak)
        waited, self._since_look = self._since_look, 0.0
        proposal = self._reviser.look(frame, self.box, peak.place.box, waited) if self._reviser else None
        return self._examine(frame, peak, proposal, waited)

    def _wait(self, peak: Peak) -> float:
        """The seconds that may pass between two looks, given what the filter has just found."""
        if self._response.is_weak(peak.short_term) or self.place.moved(*self._velocity).distance(peak.place) > _SWERVE:
            return 0.0
        return self._reviser.wait if self._reviser else _COMPARE_EVERY

    def _redetect(self, frame: Frame, followed: Candidate) -> Candidate | None:
        """A better candidate from this frame's share of the search, if there is one."""
        self._sweep = self._sweep or sweep(Box.of_frame(frame), self._last_sure, self._localiser.reach)
        boxes = (self._last_sure, *islice(self._sweep, 1 if followed.likely else _SWEPT))
        peak = max((self._localiser.locate(frame, RotatedBox(box), near=False) for box in boxes), key=lambda p: p.merit)
        if peak.merit <= followed.peak.merit or peak.place.box.overlap(followed.place.box) >= _SAME_THING:
            return None
        peak = self._localiser.locate(frame, peak.place)
        proposal = self._reviser.siamese.propose(frame, peak.place.box, NARROW) if self._reviser else None
        other = self._examine(frame, peak, proposal, _COMPARE_EVERY)
        return other if self._evidence(frame, other) > max(self._evidence(frame, followed) + _LEAP, _FOUND) else None

    def _evidence(self, frame: Frame, seen: Candidate) -> float:
        return float(shipped_weights(self.model)[2:] @ (1, *self._cues(frame, seen)))

    def _examine(self, frame: Frame, peak: Peak, proposal: Proposal | None, waited: float) -> Candidate:
        place = peak.place
        if proposal:
            place = RotatedBox(revised(place.box, proposal, waited, weak=self._response.is_weak(peak.short_term)))
            if place.box.overlap(peak.place.box) < _SAME_THING:
                peak = self._localiser.locate(frame, place)
        place = _within(frame, place)
        return Candidate(place, peak, proposal, self._gallery.compare(frame, place))

    def _may_be_changing(self, seen: Candidate) -> bool:
        """Whether a doubtful view is worth following. A filter that learned a lookalike would vouch for it."""
        plausible = self._similarity.fall(seen.appearance.to_known) < _OTHER_THING
        return plausible and (seen.likely if self._reviser else self._absence < _JUST_LOST)

    def _resized(self, frame: Frame, place: RotatedBox) -> RotatedBox:
        """Beside the network, a filter follows the size only of a target that keeps its shape between two looks."""
        if isinstance(self._scale, ScaleEstimator):
            return self._scale.refine(frame, place, 1.0)
        steady = self._reviser and self._reviser.wait and self._learned % 2
        return self._scale.refine(frame, place, 1.0, _SIZE_RATE) if steady else place

    def _retain(self, frame: Frame, seen: Candidate) -> None:
        self._last_sure = seen.place.box
        if self._since_look or seen.place.box.share_inside(Box.of_frame(frame)) < _IN_VIEW:
            return
        if self._reviser:
            self._reviser.retain(frame, seen.place.box)
        if self._gallery.teaches or not self._reviser:
            self._gallery.retain(frame, seen.place, seen.appearance)

    def _cues(self, frame: Frame, seen: Candidate) -> tuple[float, ...]:
        _, peak, proposal, appearance = seen
        inside = seen.place.box.share_inside(Box.of_frame(frame)) * (not appearance.view.blank)
        own = (proposal.certainty, proposal.similarity) if proposal else (peak.colour, appearance.to_retained)
        weak, unlike = self._response.fall(peak.short_term), self._similarity.fall(appearance.to_known)
        # A target may change its look for as long as the filter holds on to it, so `unlike` counts only with `weak`.
        return weak, weak * unlike, appearance.to_known, inside, *own, float(self._absence > 0)


def _within(frame: Frame, place: RotatedBox) -> RotatedBox:
    """With its centre in the frame, and no larger than the frame."""
    (x, y), (height, width) = place.box.centre, frame.shape[:2]
    w, h = min(max(place.box.w, _SMALLEST_SIDE), width), min(max(place.box.h, _SMALLEST_SIDE), height)
    return RotatedBox(Box.around(min(max(x, 0), width), min(max(y, 0), height), w, h), place.angle)
