"""Look for a missing target. A frame's share of the work is bounded, so a whole search takes several frames."""

import math
from collections.abc import Sequence

from cbr_tracker_ros.core.box import Box
from cbr_tracker_ros.core.detection.base import Detection
from cbr_tracker_ros.core.frame import Frame
from cbr_tracker_ros.core.fusion.anchor import FaceAnchor, faces_in
from cbr_tracker_ros.core.fusion.belief import Belief
from cbr_tracker_ros.core.fusion.localiser import Localiser, Peak
from cbr_tracker_ros.core.fusion.rotated_box import RotatedBox
from cbr_tracker_ros.core.fusion.sights import Examiner, Sight
from cbr_tracker_ros.core.fusion.sweep import Sweep

# Once no return is in sight, the search takes every third frame, and every other time it stays near the last place.
_SEARCH_EVERY, _NEAR_EVERY = 3, 6
_WINDOWS = 4  # of a sweep, in one frame
_NEAR_STEP = 0.3  # of a window
_NEAR_CONTEXT, _NEAR_SIDE, _TILE_SIDE = 3.5, 128, 160  # what the detector is shown, and in how many pixels
_FACES = 2
_SIZE_CHANGE, _SIZE_CHANGE_PER_FRAME = 0.25, 0.03  # that a returning face may show, as logarithms
_ALIGNED = 0.25  # sides


class Search:
    """Uses the detector where there is an `anchor`, and otherwise the filter. It sweeps for faces only with `scans`."""

    def __init__(
        self, localiser: Localiser, examiner: Examiner, belief: Belief, anchor: FaceAnchor | None, *, scans: bool
    ) -> None:
        self._localiser, self._examiner, self._belief, self._anchor = localiser, examiner, belief, anchor
        self._scans = scans
        self._sweep = Sweep()

    def restart(self) -> None:
        self._sweep = Sweep()

    def sights(self, frame: Frame, last: RotatedBox, suggested: Sequence[Detection]) -> list[Sight]:
        """This frame's share of the search for a target that was `last` known to be at that place."""
        belief = self._belief
        if not (belief.hopeful or belief.gap % _SEARCH_EVERY == 0):
            return self._examine_faces(frame, last, suggested)
        near = not belief.long_gone or belief.gap % _NEAR_EVERY == 0
        faces = [*suggested, *self._faces(frame, last, near=near)]
        spots = []
        if near and belief.candidate and last.distance(belief.candidate) > _ALIGNED:
            spots.append(self._localiser.locate(frame, last))
        if not (self._anchor and (belief.long_gone or faces)):
            spots.append(self._spot(frame, last, near=near))
        sights = [self._examiner.examine(frame, spot, belief.gap) for spot in spots]
        return sights + self._examine_faces(frame, last, faces)

    def _faces(self, frame: Frame, last: RotatedBox, *, near: bool) -> list[Detection]:
        anchor, belief = self._anchor, self._belief
        if anchor is None:
            return []
        if belief.long_gone and belief.hopeful and belief.candidate:
            face = anchor.face_at(frame, belief.candidate)
            return [face] if face else []
        if near:
            return faces_in(anchor.detector, frame, last.square(_NEAR_CONTEXT), _NEAR_SIDE)
        if self._scans:
            return faces_in(anchor.detector, frame, self._sweep.next_tile(frame, last.box), _TILE_SIDE)
        return []

    def _spot(self, frame: Frame, last: RotatedBox, *, near: bool) -> Peak:
        """The best spot in four windows around the last place, or in the sweep's next ones."""
        locate, reach = self._localiser.locate, self._localiser.reach
        if near:
            across, down = _NEAR_STEP * last.box.w * reach[0], _NEAR_STEP * last.box.h * reach[1]
            places = [last.moved(i * across, j * down) for i in (-1, 1) for j in (-1, 1)]
        else:
            places = self._sweep.next_places(frame, last.box, reach, _WINDOWS)
        best = max((locate(frame, place, near=False) for place in places), key=lambda spot: spot.merit)
        return locate(frame, best.place)

    def _examine_faces(self, frame: Frame, last: RotatedBox, faces: Sequence[Detection]) -> list[Sight]:
        """Sights of the nearest faces of a plausible size."""
        origin, change = self._belief.candidate or last, _SIZE_CHANGE + _SIZE_CHANGE_PER_FRAME * self._belief.gap
        placed = [(self._place_of(face, last.box), face) for face in faces]
        placed = [pair for pair in placed if abs(math.log(pair[0].box.side / last.box.side)) < change]
        placed.sort(key=lambda pair: origin.distance(pair[0]))
        return [self._examine_face(frame, *pair) for pair in placed[:_FACES]]

    def _place_of(self, face: Detection, last: Box) -> RotatedBox:
        if self._anchor:
            return self._anchor.place_of(face)
        return RotatedBox(Box.around(*face.box.centre, last.w, last.h).grown(face.box.side / last.side))

    def _examine_face(self, frame: Frame, place: RotatedBox, face: Detection) -> Sight:
        """Framed by the detector or by the filter, whichever makes it more like the target."""
        spot = self._localiser.locate(frame, place)
        if place.distance(spot.place) < _ALIGNED:
            spots = [spot, spot._replace(place=place)]
        else:  # the filter answers to something beside the face
            spots = [spot._replace(place=place, short_term=spot.short_term / 2, long_term=spot.long_term / 2)]
        sights = (self._examiner.examine(frame, spot, self._belief.gap) for spot in spots)
        sight = max(sights, key=lambda sight: sight.likeness)
        sight.face, sight.faceness = face, face.score
        return sight
