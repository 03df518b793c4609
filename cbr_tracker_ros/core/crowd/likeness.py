"""A few views of one person, to tell who a face most resembles."""

from statistics import fmean
from typing import NamedTuple

import numpy as np

from cbr_tracker_ros.core.box import Box
from cbr_tracker_ros.core.features.complexion import NO_COMPLEXION, colour_kinships, complexion_of
from cbr_tracker_ros.core.features.descriptor import describe
from cbr_tracker_ros.core.features.kinship import kinships, signatures
from cbr_tracker_ros.core.frame import Floats, Frame
from cbr_tracker_ros.core.result import TargetKind

_VIEWS = 12
_COMPARED = 3


class Impression(NamedTuple):
    """One view of a face. `signature` is (2, DESCRIPTOR_SIZE)."""

    signature: Floats
    complexion: Floats = NO_COMPLEXION


def impression_of(frame: Frame, face: Box) -> Impression:
    return Impression(signatures([describe(frame, face, TargetKind.FACE)])[0], complexion_of(frame, face))


class Likeness:
    """Keeps the first impression, and later ones that differ most from each other."""

    def __init__(self, first: Impression) -> None:
        self._signatures, self._complexions = first.signature[None], first.complexion[None]

    def add(self, impression: Impression) -> None:
        kept = np.vstack([self._signatures, impression.signature[None]])
        complexions = np.vstack([self._complexions, impression.complexion[None]])
        spare = []
        if len(kept) > _VIEWS:
            nearest_earlier = np.tril(kinships(kept, kept), -1).max(axis=1)
            spare = [1 + int(nearest_earlier[1:].argmax())]
        self._signatures, self._complexions = np.delete(kept, spare, axis=0), np.delete(complexions, spare, axis=0)

    def resemblance(self, impression: Impression) -> float:
        """The mean kinship to the closest few views; one lucky view does not decide."""
        signature, complexion = impression
        colours = colour_kinships(complexion, self._complexions, self._signatures[:, 0] @ signature[0])
        return fmean(sorted((kinships(signature[None], self._signatures)[0] + colours).tolist())[-_COMPARED:])
