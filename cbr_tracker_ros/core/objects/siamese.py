"""Find one target with the Siamese network, by the template of its first view."""

import math
from typing import NamedTuple

import numpy as np

from cbr_tracker_ros.core.box import Box
from cbr_tracker_ros.core.features.matching import unit
from cbr_tracker_ros.core.frame import Floats, Frame
from cbr_tracker_ros.core.objects.nanotrack import NARROW, NanoTrack, Search

# As the network's author sets them: the weight of nearness, and the penalty on a change of size or proportions.
_WINDOW_WEIGHT, _CHANGE_PENALTY = 0.45, 0.14
_REACH = 0.9  # the distance at which no nearness is left, in sides of a template
# The network frames a target its own way. The first box's framing is kept by this power of a view's similarity to it.
_FRAMING_FADE = 4
_FULL_ODDS = 8.0  # the log-odds that the network gives to a target in plain view


class Proposal(NamedTuple):
    """The network's box.

    score:      its chance that the box holds the target.
    embedding:  its features in the box, as a unit vector.
    similarity: the cosine between those and the first view's.
    """

    box: Box
    score: float
    embedding: Floats
    similarity: float

    @property
    def certainty(self) -> float:
        """The score as log-odds, about 1 for a target in plain view. As a chance it is near 1 for much else too."""
        score = min(max(self.score, 0.01), 0.9999)
        return math.log(score / (1 - score)) / _FULL_ODDS


class Siamese:
    def __init__(self, network: NanoTrack, frame: Frame, box: Box) -> None:
        self._network, self._template = network, network.template(frame, box)
        search = network.search(frame, box, self._template, NARROW)
        self._background = search.features.mean((1, 2), keepdims=True)
        self._first = self._embedding(search, box)
        centre, size = search.centres[len(search.sizes) // 2], search.sizes[len(search.sizes) // 2]
        self._shift, self._stretch = ((box.centre - centre) / size).clip(-0.25, 0.25), (box[2:] / size).clip(0.5, 2)

    def propose(self, frame: Frame, around: Box, cells: int) -> Proposal:
        """The likeliest box, where one near `around` and of its shape is preferred."""
        search = self._network.search(frame, around, self._template, cells)
        wider, taller = np.log(search.sizes / around[2:]).T
        penalty = np.exp(_CHANGE_PENALTY * (1 - np.exp(np.abs(wider + taller) / 2 + np.abs(wider - taller))))
        nearness = np.cos(np.minimum(np.hypot(*search.offsets.T) / _REACH, 1) * np.pi / 2) ** 2
        best = ((1 - _WINDOW_WEIGHT) * search.scores * penalty + _WINDOW_WEIGHT * nearness).argmax()
        centre, size = search.centres[best], search.sizes[best]
        embedding = self._embedding(search, Box.around(*centre, *size * self._stretch))
        similarity = float(embedding @ self._first)
        kept = max(similarity, 0.0) ** _FRAMING_FADE
        box = Box.around(*centre + kept * self._shift * size, *size * self._stretch**kept)
        return Proposal(box, float(search.scores[best]), embedding, similarity)

    def _embedding(self, search: Search, box: Box) -> Floats:
        return unit((search.embedding(box) - self._background).ravel())
