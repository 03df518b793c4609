"""Is the box on the target? Evidence is gathered over frames, and more is asked for the longer the target was away."""

import math
from dataclasses import dataclass

from cbr_tracker_ros.core.casebase.cases import Match, View
from cbr_tracker_ros.core.detection.base import Detection
from cbr_tracker_ros.core.fusion.appearance import Spot
from cbr_tracker_ros.core.fusion.place import Place

# A sight's score: its strength, plus these shares of its likeness, its colours' shortfall and its faceness.
_LIKENESS_SHARE, _COLOUR_WEIGHT, _FACE_SHARE = 1.0, 0.5, 0.25
# The score that a sight needs to hold the target, and to take it up again after _LONG_GAP frames.
_HOLD, _RETURN = 0.6, 1.15
_LONG_GAP = 10
_CREDIT = 1.0  # the most evidence that a held target has in hand
_PROOF = 0.4  # the evidence that a return needs; one frame gives at most _PROOF_STEP
_PROOF_STEP = 0.24
_SAME, _SAME_GAIN = 0.46, 4.0
_DISTANCE_COST, _FAR = 0.1, 3.0
_USUAL_RATE = 0.05
_CLAIM, _CLAIM_SLOPE, _CLAIM_RATE = 0.7, 5.0, 0.5
_CASE_SHARE = 0.0


@dataclass
class Sight:
    """A candidate for the target in one frame.

    strength, colour: the filter's and the colours' response, as shares of what the target usually gives.
    likeness:         the view's similarity to the target's remembered views.
    faceness:         the detector's score here, in this frame or its last look.
    """

    place: Place
    spot: Spot
    view: View
    match: Match | None
    strength: float
    colour: float
    likeness: float
    faceness: float = 0.0
    face: Detection | None = None

    @property
    def score(self) -> float:
        if not self.likeness:  # blank, or off the frame
            return 0.0
        case = _CASE_SHARE * (self.match.similarity - 0.3) if self.match else 0.0
        return self.strength + _LIKENESS_SHARE * self.likeness - _COLOUR_WEIGHT * (1 - self.colour) + _FACE_SHARE * self.faceness + case


class Usual:
    """The responses that the target has lately given."""

    def __init__(self) -> None:
        self._response, self._colour, self._count = 0.5, 0.5, 0

    def shares(self, spot: Spot) -> tuple[float, float]:
        return min(spot.response / self._response, 1.2), min(spot.colour / self._colour, 1.0)

    def note(self, spot: Spot) -> None:
        self._count += 1
        rate = max(_USUAL_RATE, 1 / (self._count + 1))
        self._response += rate * (max(spot.response, 0.05) - self._response)
        self._colour += rate * (max(spot.colour, 0.05) - self._colour)


class Belief:
    """`held`: the target is taken to be where the box is. `gap`: frames since a sight was last accepted."""

    def __init__(self, *, by_identity: bool) -> None:
        self.held, self.gap = True, 0
        self.candidate: Place | None = None
        self._by_identity = by_identity
        self._broken = False
        self._evidence = _CREDIT
        self._level = _CLAIM + 1

    @property
    def long_gone(self) -> bool:
        return self.gap >= _LONG_GAP

    @property
    def confidence(self) -> float:
        chance = 1 / (1 + math.exp(_CLAIM_SLOPE * (_CLAIM - self._level)))
        return chance if self.held else 0.49 * chance * (0.2 + 0.8 * self._evidence / _PROOF)

    def break_off(self) -> None:
        """Continuity counts for nothing from here on."""
        self.held, self.gap, self.candidate = False, max(self.gap, _LONG_GAP), None
        self._broken, self._evidence = True, 0.0

    def doubts(self, sight: Sight) -> bool:
        """Whether the sight could not stand for the target without continuity."""
        return sight.score < _RETURN

    def rank(self, sight: Sight, last: Place) -> float:
        return sight.score - _DISTANCE_COST * min(last.distance(sight.place) / math.sqrt(1 + self.gap / 4), _FAR)

    def weigh(self, sight: Sight) -> bool:
        """Count the frame's best sight, and say whether it is accepted as the target."""
        support = sight.score - _HOLD - (_RETURN - _HOLD) * min(self.gap / _LONG_GAP, 1)
        if self.long_gone and (self._by_identity or self._broken):
            support = min(support + 0.3, _SAME_GAIN * (sight.likeness - _SAME))
        if self.held:
            self._evidence = min(self._evidence + support, _CREDIT)
            self.held = self._evidence >= 0
        else:
            if self.candidate is None or self.candidate.distance(sight.place) > 1:
                self._evidence = 0.0
            self._evidence += min(support, _PROOF_STEP)
            self.held = self._evidence > _PROOF
        self._evidence = max(self._evidence, 0.0)
        self._level += _CLAIM_RATE * (sight.score - self._level)
        self.candidate = None if self.held or sight.score < _HOLD else sight.place
        accepted = self.held and support > 0
        self.gap, self._broken = (0, False) if accepted else (self.gap + 1, self._broken)
        return accepted
