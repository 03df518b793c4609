"""Have the network revise the filter's box: seldom while the two agree, and in every frame while they do not."""

import math

from cbr_tracker_ros.core.box import Box
from cbr_tracker_ros.core.frame import Frame
from cbr_tracker_ros.core.objects.nanotrack import MEDIUM, NARROW, WIDE
from cbr_tracker_ros.core.objects.siamese import Proposal, Siamese

# Seconds: the longest time between two looks, and what a look that confirms the filter adds to it.
LONGEST_WAIT, _WAIT_GROWTH = 0.19, 0.06
_CONFIRMS, _CONTRADICTS = 0.8, 0.6  # overlaps of the network's box with the filter's
_UNSURE = 0.95  # the score below which the network is in doubt
_NEAR = 0.25  # sides; after a shorter move, a medium search is wide enough
_RETAIN_EVERY = 0.4  # seconds
_CONTINUES = 0.75  # the similarity to the last look from which a proposal shows the same thing
_CENTRE_SHARE = 0.7  # the network's, in a centre on which both agree
_RESIZE_TIME, _MOST_RESIZE = 0.07, 0.75  # the seconds in which a box takes on the network's size; the share in one look


class Reviser:
    """wait: the seconds after which the next look is due. It is above 0 only while the filter keeps up by itself."""

    def __init__(self, siamese: Siamese) -> None:
        self.siamese, self.wait = siamese, 0.0
        self._leading, self._calm, self._since_retained = False, False, 0.0
        self._last: Proposal | None = None

    def look(self, frame: Frame, before: Box, expected: Box, waited: float) -> Proposal:
        """A narrow search at the box that the filter `expected`; if that leaves doubt, a wider one from `before`."""
        proposal = None if self._leading else self.siamese.propose(frame, expected, NARROW)
        if proposal is None or _contradicts(proposal, expected) or not self._continues(proposal):
            proposal = self.siamese.propose(frame, before, MEDIUM if self._leading and self._calm else WIDE)
        self._calm = proposal.likely and math.dist(proposal.box.centre, before.centre) < _NEAR * before.side
        self._since_retained += waited
        self._last, self._leading = proposal, _contradicts(proposal, expected)
        confirmed = not self._leading and proposal.box.overlap(expected) >= _CONFIRMS
        self.wait = min(waited + _WAIT_GROWTH, LONGEST_WAIT) if confirmed else 0.0
        return proposal

    def retain(self, frame: Frame, box: Box) -> None:
        """Hear that the box, which this frame's look has revised, surely holds the target."""
        if self._last and self._since_retained >= _RETAIN_EVERY:
            self.siamese.retain(frame, box, self._last.similarity)
            self._since_retained = 0.0

    def _continues(self, proposal: Proposal) -> bool:
        return self._last is None or bool(proposal.embedding @ self._last.embedding >= _CONTINUES)


def revised(box: Box, proposal: Proposal, waited: float, *, weak: bool) -> Box:
    """The network's centre is taken at once and its size gradually. A `weak` filter has no say in the centre."""
    share = min(1 - math.exp(-waited / _RESIZE_TIME), _MOST_RESIZE) * proposal.score
    w, h = (old * (new / old) ** share for old, new in zip(box[2:], proposal.box[2:], strict=True))
    return Box.around(
        *box.towards(proposal.box, 1 if weak or _contradicts(proposal, box) else _CENTRE_SHARE).centre, w, h
    )


def _contradicts(proposal: Proposal, box: Box) -> bool:
    return proposal.score < _UNSURE or proposal.box.overlap(box) < _CONTRADICTS
