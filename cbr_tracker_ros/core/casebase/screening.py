"""Which doubtful views may be learned from (section 3.1, second step)."""

from functools import cached_property

from cbr_tracker_ros.core.box import Box
from cbr_tracker_ros.core.casebase.link import DoubtfulView
from cbr_tracker_ros.core.detection.base import Detector
from cbr_tracker_ros.core.features.descriptor import PATCH_CONTEXT
from cbr_tracker_ros.core.frame import Frame
from cbr_tracker_ros.core.result import TargetKind

_MIN_CONTRAST = 4.0
_MIN_OVERLAP = 0.5


class Screen:
    """Passes faces that the detector finds where the tracker's box was, and objects that the tracker verified."""

    def __init__(self, detector: Detector | None = None) -> None:
        self._given = detector

    def passes(self, doubtful: DoubtfulView) -> bool:
        patch = doubtful.view.patch
        if patch is None or patch.std() < _MIN_CONTRAST or not doubtful.view.descriptor.any():
            return False
        return self._shows_a_face(patch) if doubtful.kind is TargetKind.FACE else doubtful.verified

    def _shows_a_face(self, patch: Frame) -> bool:
        tracked = Box.of_frame(patch).grown(1 / PATCH_CONTEXT)
        return any(face.box.overlap(tracked) >= _MIN_OVERLAP for face in self._detector.detect(patch))

    @cached_property
    def _detector(self) -> Detector:
        from cbr_tracker_ros.core.detection.choice import create_detector

        return self._given or create_detector()
