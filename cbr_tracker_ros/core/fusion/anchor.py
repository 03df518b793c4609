"""Tie the box to the face detector, keeping the framing that the first box had."""

import math

from cbr_tracker_ros.core.box import Box
from cbr_tracker_ros.core.detection.base import Detection, Detector
from cbr_tracker_ros.core.detection.regions import faces_in
from cbr_tracker_ros.core.frame import Frame
from cbr_tracker_ros.core.fusion.rotated_box import RotatedBox

#: The overlap from which a box lies on a face. It is loose, as users and detectors frame faces differently.
ON_THE_FACE = 0.3
_SIDE = 32  # of the target as the detector sees it, in pixels
_HEIGHT_SHARE = 0.8  # a face's height changes less than its width when the head turns
_CLEAR = 0.75  # the detector's score
_PULL, _ANGLE_PULL = 0.5, 0.15
_PLAY = 0.25  # the disagreement, in sides, that gets half the pull; small ones are mostly the detector's own noise


class FaceAnchor:
    """Converts the detector's faces to boxes. A box that was `detected` is framed as the detector frames a face."""

    def __init__(self, detector: Detector, *, detected: bool) -> None:
        self._detector, self._settled = detector, detected
        # A user's box around a face of unit size that is upright at the origin, once a clear face has shown it.
        self._framing: RotatedBox | None = None

    def faces_near(self, frame: Frame, place: RotatedBox, context: float) -> list[Detection]:
        """Those in a square of `context` sides, the nearest first."""
        faces = faces_in(self._detector, frame, *place.square(context), _SIDE / place.box.side)
        return sorted(faces, key=lambda face: place.distance(RotatedBox(face.box)))

    def face_at(self, frame: Frame, place: RotatedBox) -> Detection | None:
        return next((face for face in self.faces_near(frame, place, 2) if self.holds(place, face)), None)

    def holds(self, place: RotatedBox, face: Detection) -> bool:
        """Until the framing is known, the box may be far looser than the face."""
        inside = not self._settled and face.box.share_inside(place.box) > 0.9
        return inside or self.place_of(face).box.overlap(place.box) > ON_THE_FACE

    def place_of(self, face: Detection) -> RotatedBox:
        if self._framing is None:
            return RotatedBox(face.box.turned(face.roll), face.roll)
        unit, (box, angle) = _unit(face), self._framing
        place = RotatedBox(Box.around(*face.box.centre, box.w * unit, box.h * unit), face.roll + angle)
        return place.moved(box.centre[0] * unit, box.centre[1] * unit)

    def refine(self, place: RotatedBox, face: Detection) -> RotatedBox:
        """Pull the target's box towards its face, the more the clearer that is."""
        if not self._settled:
            if face.score >= _CLEAR:
                self._learn_framing(face, place)
            return place
        trust, aim = face.score**2, self.place_of(face)
        distance, growth = place.distance(aim), abs(math.log(aim.box.side / place.box.side))
        centre = place.box.towards(aim.box, min(_PULL * trust * distance / (distance + _PLAY), 1)).centre
        _, _, w, h = place.box.towards(aim.box, min(_PULL * trust * growth / (growth + _PLAY), 1))
        turn = math.remainder(aim.angle - place.angle, math.tau)
        return RotatedBox(Box.around(*centre, w, h), place.angle + _ANGLE_PULL * trust * turn)

    def _learn_framing(self, face: Detection, place: RotatedBox) -> None:
        unit, (across, down) = _unit(face), place.offset_of(RotatedBox(face.box))
        box = Box.around(-across / unit, -down / unit, place.box.w / unit, place.box.h / unit)
        self._framing, self._settled = RotatedBox(box, place.angle - face.roll), True


def _unit(face: Detection) -> float:
    _, _, width, height = face.box.turned(face.roll)
    return float(height**_HEIGHT_SHARE * width ** (1 - _HEIGHT_SHARE))
