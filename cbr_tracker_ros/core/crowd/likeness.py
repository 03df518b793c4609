"""A few views of one person, to tell who a face most resembles."""

import numpy as np

from cbr_tracker_ros.core.box import Box
from cbr_tracker_ros.core.features.descriptor import describe
from cbr_tracker_ros.core.features.kinship import kinships, signatures
from cbr_tracker_ros.core.frame import Floats, Frame
from cbr_tracker_ros.core.result import TargetKind

_VIEWS = 12
_COMPARED = 3


def signature_of(frame: Frame, face: Box) -> Floats:
    """(2, DESCRIPTOR_SIZE)."""
    return np.asarray(signatures([describe(frame, face, TargetKind.FACE)])[0])


class Likeness:
    """Keeps the first signature, and later ones that differ most from each other."""

    def __init__(self, signature: Floats) -> None:
        self._signatures = signature[None]

    def add(self, signature: Floats) -> None:
        kept = np.vstack([self._signatures, signature[None]])
        if len(kept) > _VIEWS:
            nearest_earlier = np.tril(kinships(kept, kept), -1).max(axis=1)
            kept = np.delete(kept, 1 + nearest_earlier[1:].argmax(), axis=0)
        self._signatures = kept

    def resemblance(self, signature: Floats) -> float:
        """The mean kinship to the closest few views; one lucky view does not decide."""
        return float(np.sort(kinships(signature[None], self._signatures)[0])[-_COMPARED:].mean())
