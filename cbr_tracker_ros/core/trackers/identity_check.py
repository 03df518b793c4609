"""Asks the identity network whether a face that a tracker has found again is the first one."""

from cbr_tracker_ros.core.box import Box
from cbr_tracker_ros.core.casebase.photographs import CERTAIN_ODDS
from cbr_tracker_ros.core.detection.base import Detector
from cbr_tracker_ros.core.frame import Frame
from cbr_tracker_ros.core.fusion.anchor import FaceAnchor
from cbr_tracker_ros.core.fusion.rotated_box import RotatedBox
from cbr_tracker_ros.core.identity.embedder import create_embedder
from cbr_tracker_ros.core.identity.faces import Face, align, embed
from cbr_tracker_ros.core.identity.verifier import log_ratio


class IdentityCheck:
    """It refutes nobody without the networks, or where the first box shows no face."""

    def __init__(self, detector: Detector | None, frame: Frame, box: Box) -> None:
        self._anchor = FaceAnchor(detector, detected=False) if detector and detector.precise else None
        self._embedder = create_embedder() if self._anchor else None
        self._first, self._refuted = self._face_at(frame, box), False

    def refutes(self, frame: Frame, box: Box) -> bool:
        """Where the detector sees no face, the last answer stands."""
        if self._first and (face := self._face_at(frame, box)):
            self._refuted = log_ratio(face, self._first) < -CERTAIN_ODDS
        return self._refuted

    def _face_at(self, frame: Frame, box: Box) -> Face | None:
        if not (self._anchor and self._embedder):
            return None
        found = self._anchor.face_at(frame, RotatedBox(box))
        if found is None or found.landmarks is None:
            return None
        return embed(self._embedder, align(frame, found.landmarks), found)
