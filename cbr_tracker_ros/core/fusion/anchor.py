"""Tie the box to the face detector, keeping the framing that the first box had."""

import math

import numpy as np

from cbr_tracker_ros.core.box import Box
from cbr_tracker_ros.core.detection.base import Detection, Detector
from cbr_tracker_ros.core.features.window import cut
from cbr_tracker_ros.core.frame import Frame
from cbr_tracker_ros.core.fusion.place import Place

_CROP, _CROP_CONTEXT = 64, 2.0
_SAME_FACE = 0.35  # overlap
_HEIGHT_SHARE = 0.6  # a face's height changes less than its width when the head turns
_FRAMING_SIGHTS = 1


def faces_in(detector: Detector, frame: Frame, square: Place, side: int) -> list[Detection]:
    """The faces in a square of the frame, seen at `side` pixels, in the frame's own coordinates."""
    faces = detector.detect(cut(frame, square.box, (side, side), square.angle))
    zoom, cos, sin = square.box.w / side, math.cos(square.angle), math.sin(square.angle)
    turn = np.array([[cos, sin], [-sin, cos]]) * zoom
    origin = square.moved(-square.box.w / 2, -square.box.w / 2).box.centre
    return [
        Detection(
            Box.around(*(face.box.centre @ turn + origin), face.box.w * zoom, face.box.h * zoom),
            face.score,
            None if face.landmarks is None else (face.landmarks @ turn + origin).astype(np.float32),
        )
        for face in faces
    ]


class FaceAnchor:
    """Converts the detector's faces to places. Until it has seen the target, it assumes a box that fits the face."""

    def __init__(self, detector: Detector, frame: Frame, place: Place) -> None:
        self._detector = detector
        self._offset = 0.0, 0.0
        self._size = place.box.w / place.box.side, place.box.h / place.box.side
        self._angle = 0.0
        self._sights = 0
        faces = faces_in(detector, frame, place.square(_CROP_CONTEXT), 3 * _CROP // 2)
        if face := next((face for face in faces if face.box.overlap(place.box) > 0.25), None):
            self.learn_framing(face, place)

    def face_at(self, frame: Frame, place: Place) -> Detection | None:
        """The face that `place` holds, if the detector sees one."""
        faces = faces_in(self._detector, frame, place.square(_CROP_CONTEXT), _CROP)
        return next((face for face in faces if self.place_of(face).box.overlap(place.box) > _SAME_FACE), None)

    def place_of(self, face: Detection) -> Place:
        unit, angle = _unit(face), _roll(face)
        box = Box.around(*face.box.centre, self._size[0] * unit, self._size[1] * unit)
        return Place(box, 0.0 if angle is None else angle + self._angle).moved(self._offset[0] * unit, self._offset[1] * unit)

    def learn_framing(self, face: Detection, place: Place) -> None:
        """Note how `place` frames `face`. Only the first sights count, as later places may have drifted."""
        if self._sights < _FRAMING_SIGHTS:
            self._sights += 1
            unit, roll, share = _unit(face), _roll(face), 1 / self._sights
            across, down = place.offset_of(Place(face.box))
            mix = lambda a, b: tuple(x + share * (y - x) for x, y in zip(a, b))
            self._offset = mix(self._offset, (-across / unit, -down / unit))
            self._size = mix(self._size, (place.box.w / unit, place.box.h / unit))
            self._angle += share * ((0.0 if roll is None else place.angle - roll) - self._angle)


def _unit(face: Detection) -> float:
    return float(face.box.h**_HEIGHT_SHARE * face.box.w ** (1 - _HEIGHT_SHARE))


def _roll(face: Detection) -> float | None:
    """The clockwise angle of the line from the eyes to the mouth."""
    if face.landmarks is None:
        return None
    eye, other_eye, _, corner, other_corner = face.landmarks.tolist()
    across, down = (corner[axis] + other_corner[axis] - eye[axis] - other_eye[axis] for axis in (0, 1))
    return math.atan2(-across, down)
