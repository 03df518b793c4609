"""A few views of one person, to tell who a face most resembles."""

import numpy as np

from cbr_tracker_ros.core.box import Box
from cbr_tracker_ros.core.features.descriptor import SAME_PERSON, describe
from cbr_tracker_ros.core.frame import Floats, Frame
from cbr_tracker_ros.core.result import TargetKind

#: The resemblance below which a face is somebody else's.
MAYBE_SAME = 0.75 * SAME_PERSON
_VIEWS = 12
_COMPARED = 3


def identity_of(frame: Frame, face: Box) -> Floats:
    return describe(frame, face, TargetKind.FACE).identity


class Likeness:
    """Keeps the first identity vector, and later ones that differ most from each other."""

    def __init__(self, identity: Floats) -> None:
        self._identities = identity[None]

    def add(self, identity: Floats) -> None:
        kept = np.vstack([self._identities, identity])
        if len(kept) > _VIEWS:
            nearest_earlier = np.tril(kept @ kept.T, -1).max(axis=1)
            kept = np.delete(kept, 1 + nearest_earlier[1:].argmax(), axis=0)
        self._identities = kept

    def resemblance(self, identity: Floats) -> float:
        """The mean similarity to the closest few views; one lucky view does not decide."""
        return float(np.sort(self._identities @ identity)[-_COMPARED:].mean())
