"""Is the box on the target? Evidence is gathered over frames, and more is asked for the longer the target was away."""

import math
from collections.abc import Callable

from cbr_tracker_ros.core.features.kinship import SAME_PERSON
from cbr_tracker_ros.core.features.view import View
from cbr_tracker_ros.core.fusion.rotated_box import RotatedBox
from cbr_tracker_ros.core.fusion.sights import Sight
from cbr_tracker_ros.core.fusion.trail import Trail

# The score that a sight needs to hold the target, and to take it up again after a long gap.
_HOLD, _RETURN = 0.74, 1.04
_LONG_GAP = 9  # frames
_CREDIT = 1.0  # the most evidence that a held target has in hand
# The evidence that a return needs, the most that one frame gives, and the most that stands against a candidate.
_PROOF, _PROOF_STEP, _DEBT = 0.5, 0.3, 0.3
# The kinship that speaks neither for nor against a return, and the evidence for each unit beyond it.
_SAME, _IDENTITY_GAIN = SAME_PERSON + 0.03, 2.5
# The kinship that the wrong colours cost, and that a place which looks like no face does.
_COLOUR_DOUBT, _FACELESS_DOUBT = 0.1, 0.2
_UNCHECKED_DOUBT = 0.03  # with no detector to say whether there is a face at all
# After a return by identity: the frames for which kinship must stay up, and how far it may sag.
_PROBATION, _SAG = 15, 0.1
# Confidence is a logistic function of the smoothed score, which follows a fall of more than _DROP at once.
_EVEN_ODDS, _SLOPE, _SMOOTHING, _DROP = 0.82, 4.0, 0.4, 0.4
_SEEN = 0.3  # added to the score of a held box in which the detector has just seen a face


class Belief:
    """With `by_identity`, a return is judged by whose face it is; otherwise that holds only after a break.

    held:      the target is taken to be where the box is.
    gap:       frames since a sight was last accepted.
    broken:    nothing connects this frame to that one.
    candidate: while it is not held, where it most likely is.
    """

    def __init__(self, *, by_identity: bool, kinship: Callable[[View], float]) -> None:
        self._kinship, self._trail = kinship, Trail()
        self.held, self.gap = True, 0
        self.candidate: RotatedBox | None = None
        self._by_identity, self.broken = by_identity, False
        self._evidence, self._probation = _CREDIT, 0
        self._level = _EVEN_ODDS + 1

    @property
    def long_gone(self) -> bool:
        return self.gap >= _LONG_GAP

    @property
    def hopeful(self) -> bool:
        """Whether the next frame could well bring the target back."""
        return not self.long_gone or self._evidence > 0

    @property
    def on_probation(self) -> bool:
        return self._probation > 0

    @property
    def confidence(self) -> float:
        """The chance that the box is on the target. It is below a half unless the target is held."""
        chance = 1 / (1 + math.exp(_SLOPE * (_EVEN_ODDS - self._level)))
        return chance if self.held else chance * (0.2 + 0.29 * max(self._evidence, 0.0) / _PROOF)

    def break_off(self) -> None:
        """Continuity counts for nothing from here on."""
        self.held, self.gap, self.candidate = False, max(self.gap, _LONG_GAP), None
        self.broken, self._evidence = True, 0.0
        self._trail = Trail()

    def weigh(self, sight: Sight) -> bool:
        """Count the frame's chosen sight, and say whether it is accepted as the target."""
        support = self._support(sight)
        if self.held:
            self._evidence = min(self._evidence + support, _CREDIT)
            self.held = self._evidence >= 0
        else:
            if self.candidate is None or self.candidate.distance(sight.place) > 1:
                self._evidence = 0.0
            self._evidence = max(self._evidence + min(support, _PROOF_STEP), -_DEBT)
            self.held = self._evidence > _PROOF
            self._probation = _PROBATION if self.held and self.long_gone and self.asks_who else 0
        if self.on_probation and not self.held:
            self.break_off()
        level = self._score(sight)
        self._level = min(self._level + _SMOOTHING * (level - self._level), level + _DROP)
        self.candidate = None if self.held or not sight.visible else sight.place
        if self.held and support > 0:
            self.gap, self.broken, self._probation = 0, False, max(self._probation - 1, 0)
            return True
        self.gap += 1
        return False

    @property
    def asks_who(self) -> bool:
        """Whether a return is judged by kinship."""
        return self._by_identity or self.broken

    def _score(self, sight: Sight) -> float:
        return sight.score + _SEEN * sight.faceness * self.held

    def _support(self, sight: Sight) -> float:
        """The evidence for or against the target that one sight gives."""
        score, absence = self._score(sight), min(self.gap / _LONG_GAP, 1.0)
        if not (self.on_probation or (self.asks_who and self.gap)):
            self._trail = Trail()
            return score - _HOLD - absence * (_RETURN - _HOLD)
        doubt = _COLOUR_DOUBT * (1 - sight.colour) + _FACELESS_DOUBT * sight.facelessness
        if not self._by_identity:
            doubt += _UNCHECKED_DOUBT
        kinship = self._kinship(self._trail.extend(sight.view)) - doubt
        needed = _SAME - _SAG if self.on_probation else absence * _SAME
        return min(score - _HOLD, _IDENTITY_GAIN * (kinship - needed))
