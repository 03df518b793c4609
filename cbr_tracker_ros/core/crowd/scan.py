"""The search of a whole frame for faces, at the cheapest resolution that is sufficient, and the right way up."""

import math

from cbr_tracker_ros.core.box import Box
from cbr_tracker_ros.core.crowd.settings import ScanSettings
from cbr_tracker_ros.core.detection.base import Detection, Detector
from cbr_tracker_ros.core.detection.regions import faces_in
from cbr_tracker_ros.core.frame import Frame, checked_frame

# A quick detector is given more than its least, at which it is too unsure of a face to start a track.
_AMPLE = 1.2
_DEFAULTS = ScanSettings()
_TURNS = (0, 90, 180, 270)
_CLEAR_FACE = 0.85  # the detector's score
_SETTLED = 3  # scans in which one rotation has given the clearest face
_RETRY = 8  # scans without a clear face, after which the other rotations are tried again


def scan(
    detector: Detector, frame: Frame, smallest_face: float = _DEFAULTS.smallest_face, rotation: int = 0
) -> list[Detection]:
    """All faces in `frame`, best first, in the frame's own pixels. They are turned clockwise by `rotation` degrees."""
    frame, angle = checked_frame(frame), math.radians(rotation)
    zoom = detector.smallest_face * (_AMPLE if detector.precise else 1) / (smallest_face * len(frame))
    if zoom >= 1 and not rotation:
        return detector.detect(frame)
    return faces_in(detector, frame, Box.of_frame(frame).turned(angle), angle, min(zoom, 1))


class Scanner:
    """Scans one camera's frames, and finds out how that camera is turned. Assign `settings` to change them."""

    def __init__(self, detector: Detector, settings: ScanSettings = _DEFAULTS) -> None:
        self.detector, self.settings = detector, settings
        self._rotation = self._votes = self._faceless = 0

    def __call__(self, frame: Frame) -> list[Detection]:
        size = self.settings.smallest_face
        if self.settings.rotation != "auto":
            return scan(self.detector, frame, size, int(self.settings.rotation))
        faces = scan(self.detector, frame, size, self._rotation)
        self._faceless = 0 if _clearest(faces) >= _CLEAR_FACE else self._faceless + 1
        if (self._votes < _SETTLED and (faces or self._faceless == 1)) or self._faceless % _RETRY == _RETRY - 1:
            return self._try_all(frame, faces)
        return faces

    def _try_all(self, frame: Frame, faces: list[Detection]) -> list[Detection]:
        """The detector also takes a turned face for an upright one, but is less sure of it."""
        size = self.settings.smallest_face
        found = {self._rotation: faces}
        found |= {turn: scan(self.detector, frame, size, turn) for turn in _TURNS if turn != self._rotation}
        best = max(found, key=lambda turn: _clearest(found[turn]))
        if _clearest(found[best]) >= _CLEAR_FACE:
            self._votes = min(self._votes + 1, _SETTLED) if best == self._rotation else self._votes - 1
            if self._votes < 0:
                self._rotation, self._votes = best, 1
        return found[self._rotation]


def _clearest(faces: list[Detection]) -> float:
    return faces[0].score if faces else 0.0
