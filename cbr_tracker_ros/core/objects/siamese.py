"""Find one target with the Siamese network, by the template of its first view."""

import math
from typing import NamedTuple

import numpy as np

from cbr_tracker_ros.core.box import Box
from cbr_tracker_ros.core.features.matching import unit
from cbr_tracker_ros.core.frame import Frame
from cbr_tracker_ros.core.objects.nanotrack import NARROW, NanoTrack

# As the network's author sets them: the weight of nearness, and the penalty on a change of size or proportions.
_WINDOW_WEIGHT, _CHANGE_PENALTY = 0.45, 0.14
_REACH = 0.9  # the distance at which no nearness is left, in sides of a template
_ZOOM = 0.95  # the network draws boxes a little too large, unless it is shown them this much closer
_FRAMING = 0.5  # how far the first box's framing, where it differs from the network's, is kept


class Proposal(NamedTuple):
    """score:      the network's chance that the box holds the target.
    similarity: the cosine between the features in the box and those in the first one.
    """

    box: Box
    score: float
    similarity: float

    @property
    def cues(self) -> tuple[float, float]:
        score = min(max(self.score, 0.01), 0.999)
        return math.log(score / (1 - score)) / 4, self.similarity


class Siamese:
    def __init__(self, network: NanoTrack, frame: Frame, box: Box) -> None:
        self._network, self._template = network, network.template(frame, box)
        search = network.search(frame, box.grown(_ZOOM), self._template, NARROW)
        self._background = search.features.mean((1, 2), keepdims=True)
        self._first = unit((search.embedding(box) - self._background).ravel())
        self._framing = (box[2:] / search.sizes[len(search.sizes) // 2]).clip(0.5, 2) ** _FRAMING

    def propose(self, frame: Frame, around: Box, cells: int) -> Proposal:
        """The likeliest box, where one near `around` and of its shape is preferred."""
        search = self._network.search(frame, around.grown(_ZOOM), self._template, cells)
        sizes = search.sizes * self._framing
        wider, taller = np.log(sizes / around[2:]).T
        change = np.exp(np.abs(wider + taller) / 2 + np.abs(wider - taller)) - 1
        nearness = np.cos(np.minimum(np.hypot(*search.offsets.T) / _REACH, 1) * np.pi / 2) ** 2
        best = (
            (1 - _WINDOW_WEIGHT) * search.scores * np.exp(-_CHANGE_PENALTY * change) + _WINDOW_WEIGHT * nearness
        ).argmax()
        box = Box.around(*search.centres[best], *sizes[best])
        similarity = unit((search.embedding(box) - self._background).ravel()) @ self._first
        return Proposal(box, float(search.scores[best]), float(similarity))
