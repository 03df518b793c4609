"""Find one target with the Siamese network, by a template of its first view and of recent ones."""

import math
from typing import NamedTuple

import numpy as np

from cbr_tracker_ros.core.box import Box
from cbr_tracker_ros.core.features.matching import unit
from cbr_tracker_ros.core.frame import Floats, Frame
from cbr_tracker_ros.core.labelling.labeller import Labeller
from cbr_tracker_ros.core.objects.contrast import colour_contrast
from cbr_tracker_ros.core.objects.nanotrack import NARROW, NanoTrack, Search

# As the network's author sets them: the weight of nearness, and the penalty on a change of size or proportions.
_WINDOW_WEIGHT, _CHANGE_PENALTY = 0.45, 0.14
_COLOUR_WEIGHT = 0.2
_VOTE_SCALE = 0.04  # the merit by which a cell may trail the best and still have a third of its vote
_SAME_CENTRE = 0.25  # of a box's side; only the cells that see the same centre vote
_REACH = 0.9  # the distance at which no nearness is left, in sides of a template
# The network frames a target its own way. The first box's framing is kept by this power of a view's similarity to it.
_FRAMING_FADE = 4
_TIGHTENING = 0.97  # of a side; the network's boxes are a little loose
# The template is mostly the first view. A later one counts in full only if it is this similar, lest errors feed on it.
_RECENT_SHARE, _RECENT_RATE, _TRUSTED = 0.35, 0.5, 0.8
_LIKELY = 0.8  # the score from which a box is worth following, whatever the confidence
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
    def likely(self) -> bool:
        return self.score >= _LIKELY

    @property
    def certainty(self) -> float:
        """The score as log-odds, about 1 for a target in plain view. As a chance it is near 1 for much else too."""
        score = min(max(self.score, 0.01), 0.9999)
        return math.log(score / (1 - score)) / _FULL_ODDS


class Siamese:
    def __init__(self, network: NanoTrack, frame: Frame, box: Box, labeller: Labeller) -> None:
        self._network, self._labeller = network, labeller
        self._template = self._first_template = network.template(frame, box)
        search = network.search(frame, box, self._template, NARROW)
        self._background = search.features.mean((1, 2), keepdims=True)
        self._first = self._embedding(search, box)
        centre, size = search.centres[len(search.sizes) // 2], search.sizes[len(search.sizes) // 2]
        self._shift, self._stretch = ((box.centre - centre) / size).clip(-0.25, 0.25), (box[2:] / size).clip(0.5, 2)

    def propose(self, frame: Frame, around: Box, cells: int) -> Proposal:
        """The likeliest box, where one near `around`, of its shape and of the target's colours is preferred."""
        search = self._network.search(frame, around, self._template, cells)
        wider, taller = np.log(search.sizes / around[2:]).T
        penalty = np.exp(_CHANGE_PENALTY * (1 - np.exp(np.abs(wider + taller) / 2 + np.abs(wider - taller))))
        nearness = np.cos(np.minimum(np.hypot(*search.offsets.T) / _REACH, 1) * np.pi / 2) ** 2
        fit = (1 - _WINDOW_WEIGHT) * penalty + _COLOUR_WEIGHT * colour_contrast(frame, search, self._labeller)
        merits = search.scores * fit + _WINDOW_WEIGHT * nearness
        centre, size = _voted(search, merits)
        embedding = self._embedding(search, Box.around(*centre, *size * self._stretch))
        similarity = float(embedding @ self._first)
        kept = max(similarity, 0.0) ** _FRAMING_FADE
        box = Box.around(*centre + kept * self._shift * size, *size * self._stretch**kept * _TIGHTENING ** (1 - kept))
        return Proposal(box, float(search.scores[merits.argmax()]), embedding, similarity)

    def retain(self, frame: Frame, box: Box, similarity: float) -> None:
        """Mix the view in `box`, which has this similarity to the first, into the template."""
        share = _RECENT_SHARE * min(max(similarity, 0.0) / _TRUSTED, 1.0) ** 2
        wanted = self._first_template + share * (self._network.template(frame, box) - self._first_template)
        self._template = np.asarray(self._template + _RECENT_RATE * (wanted - self._template), np.float32)

    def _embedding(self, search: Search, box: Box) -> Floats:
        return unit((search.embedding(box) - self._background).ravel())


def _voted(search: Search, merits: Floats) -> tuple[Floats, Floats]:
    """The centre and size that the best cell and its neighbours give together."""
    best = merits.argmax()
    agree = (np.abs(search.centres - search.centres[best]) < _SAME_CENTRE * search.sizes[best]).all(1)
    votes = np.exp((merits - merits[best]) / _VOTE_SCALE) * agree
    return votes @ search.centres / votes.sum(), votes @ search.sizes / votes.sum()
