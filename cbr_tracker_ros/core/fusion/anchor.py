"""Tie the box to the face detector, keeping the framing that the first box had."""

import math

import numpy as np

from cbr_tracker_ros.core.box import Box
from cbr_tracker_ros.core.detection.base import Detection, Detector
from cbr_tracker_ros.core.features.window import cut
from cbr_tracker_ros.core.frame import Frame
from cbr_tracker_ros.core.fusion.rotated_box import RotatedBox

_CROP, _CROP_CONTEXT = 64, 2.0
_FIRST_FACE, _SAME_FACE = 0.25, 0.35  # overlaps
_HEIGHT_SHARE = 0.8  # a face's height changes less than its width when the head turns
_UNCLEAR, _CLEAR = 0.35, 0.88  # the detector's scores
_PULL, _ANGLE_PULL = 0.4, 0.15
_PLAY = 0.3  # the disagreement, in sides, that gets half the pull; small ones are mostly the detector's own noise


def faces_in(detector: Detector, frame: Frame, square: RotatedBox, side: int) -> list[Detection]:
    """The faces in a square of the frame, seen at `side` pixels, in the frame's own coordinates."""
    faces = detector.detect(cut(frame, square.box, (side, side), square.angle))
    zoom, cos, sin = square.box.w / side, math.cos(square.angle), math.sin(square.angle)
    turn = np.array([[cos, sin], [-sin, cos]]) * zoom
    origin = square.moved(-square.box.w / 2, -square.box.w / 2).box.centre
    return [
        Detection(
            face.box.grown(zoom).moved(*(face.box.centre @ turn + origin - face.box.centre)),
            face.score,
            None if face.landmarks is None else (face.landmarks @ turn + origin).astype(np.float32),
        )
        for face in faces
    ]


class FaceAnchor:
    """Converts the detector's faces to places. Until it has seen the target, it assumes a box that fits the face."""

    def __init__(self, detector: Detector, frame: Frame, place: RotatedBox) -> None:
        self.detector = detector
        # The target's place around a face of unit size that is upright at the origin.
        self._framing = RotatedBox(Box.around(0, 0, place.box.w / place.box.side, place.box.h / place.box.side))
        self._framed = False
        faces = faces_in(detector, frame, place.square(_CROP_CONTEXT), 3 * _CROP // 2)
        if face := next((face for face in faces if face.box.overlap(place.box) > _FIRST_FACE), None):
            self._learn_framing(face, place)

    def face_at(self, frame: Frame, place: RotatedBox) -> Detection | None:
        """The face that `place` holds, if the detector sees one."""
        faces = faces_in(self.detector, frame, place.square(_CROP_CONTEXT), _CROP)
        return next((face for face in faces if self.place_of(face).box.overlap(place.box) > _SAME_FACE), None)

    def place_of(self, face: Detection) -> RotatedBox:
        unit, (box, angle) = _unit(face), self._framing
        place = RotatedBox(Box.around(*face.box.centre, box.w * unit, box.h * unit), _roll(face) + angle)
        return place.moved(box.centre[0] * unit, box.centre[1] * unit)

    def refine(self, place: RotatedBox, face: Detection) -> RotatedBox:
        """Pull the target's place towards its face, the more the clearer that is."""
        if not self._framed:
            self._learn_framing(face, place)
        trust = min((face.score - _UNCLEAR) / (_CLEAR - _UNCLEAR), 1.0)
        aim = self.place_of(face)
        distance, growth = place.distance(aim), abs(math.log(aim.box.side / place.box.side))
        centre = place.box.towards(aim.box, _PULL * trust * distance / (distance + _PLAY)).centre
        _, _, w, h = place.box.towards(aim.box, _PULL * trust * growth / (growth + _PLAY))
        turn = math.remainder(aim.angle - place.angle, math.tau)
        return RotatedBox(Box.around(*centre, w, h), place.angle + _ANGLE_PULL * trust * turn)

    def _learn_framing(self, face: Detection, place: RotatedBox) -> None:
        unit, (across, down) = _unit(face), place.offset_of(RotatedBox(face.box))
        box = Box.around(-across / unit, -down / unit, place.box.w / unit, place.box.h / unit)
        self._framing, self._framed = RotatedBox(box, place.angle - _roll(face)), True


def _unit(face: Detection) -> float:
    return float(face.box.h**_HEIGHT_SHARE * face.box.w ** (1 - _HEIGHT_SHARE))


def _roll(face: Detection) -> float:
    """The clockwise angle of the line from the eyes to the mouth."""
    if face.landmarks is None:
        return 0.0
    eye, other_eye, _, corner, other_corner = face.landmarks.tolist()
    across, down = (corner[axis] + other_corner[axis] - eye[axis] - other_eye[axis] for axis in (0, 1))
    return math.atan2(-across, down)
