"""Which doubtful views may be learned from (section 3.1, second step)."""

from collections.abc import Iterable, Iterator
from functools import cached_property

import cv2
import numpy as np

from cbr_tracker_ros.core.box import Box
from cbr_tracker_ros.core.casebase.contents import is_sound
from cbr_tracker_ros.core.casebase.link import DoubtfulView
from cbr_tracker_ros.core.casebase.names import is_key
from cbr_tracker_ros.core.detection.base import Detection, Detector
from cbr_tracker_ros.core.detection.choice import create_detector
from cbr_tracker_ros.core.detection.haar import Haar
from cbr_tracker_ros.core.features.descriptor import PATCH_CONTEXT
from cbr_tracker_ros.core.features.view import PATCH_SIDE, View
from cbr_tracker_ros.core.features.window import as_colour, cut
from cbr_tracker_ros.core.frame import Frame
from cbr_tracker_ros.core.result import TargetKind

_MIN_CONTRAST = 4.0  # grey levels; below this a patch is mostly the sensor's noise
_MIN_OVERLAP = 0.5
# A view this like the last one that the detector saw in its track gets the same verdict.
_SAME_SIGHT = 0.85
# With some room around it, a face that overflows the patch is found at its true size, and so refused.
_MARGIN = 1.125
# The tracked box is 43 pixels wide here. Haar would spend most of its time on much smaller faces.
_HAAR_MIN_SIDE = 36
# YuNet finds more grey faces when they are tinted.
_SKIN_TONES = (np.arange(256).reshape(256, 1, 1) * (0.68, 0.78, 1.0)).astype(np.uint8)


class Screen:
    """Passes people and objects that the tracker verified, and other faces if the detector finds them in the box."""

    def __init__(self, detector: Detector | None = None) -> None:
        self._given = detector

    def passed(self, pending: Iterable[DoubtfulView]) -> Iterator[DoubtfulView]:
        verdicts: dict[str, tuple[View, bool]] = {}
        for doubtful in pending:
            view, last = doubtful.view, verdicts.get(doubtful.track)
            if view.patch is None or not is_sound(view):
                continue
            if view.blank or cv2.meanStdDev(view.patch)[1].item() < _MIN_CONTRAST:
                continue
            if doubtful.kind != TargetKind.FACE:
                passes = doubtful.verified
            elif doubtful.person:
                passes = doubtful.verified and view.face is not None and is_key(doubtful.person)
            elif last and last[0].descriptor @ view.descriptor >= _SAME_SIGHT:
                passes = last[1]
            else:
                passes = self.face_in(view.patch) is not None
                verdicts[doubtful.track] = view, passes
            if passes:
                yield doubtful

    def face_in(self, patch: Frame) -> tuple[Frame, Detection] | None:
        """The patch as the detector is shown it, and the face there, if there is one where the tracked box was."""
        grey = cut(patch, Box.of_frame(patch).grown(_MARGIN), (PATCH_SIDE, PATCH_SIDE))
        cv2.normalize(grey, grey, 0, 255, cv2.NORM_MINMAX)
        tinted = np.asarray(cv2.LUT(as_colour(grey), _SKIN_TONES), np.uint8)
        tracked = Box.of_frame(grey).grown(1 / (PATCH_CONTEXT * _MARGIN))
        faces = (face for face in self._detector.detect(tinted) if face.box.overlap(tracked) >= _MIN_OVERLAP)
        return next(((tinted, face) for face in faces), None)

    @cached_property
    def _detector(self) -> Detector:
        detector = self._given or create_detector()
        return Haar(min_side=_HAAR_MIN_SIDE) if isinstance(detector, Haar) else detector
