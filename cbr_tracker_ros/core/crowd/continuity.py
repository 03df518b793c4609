"""Is the face in the box still the same person's, and when is the identity network worth asking?"""

import math

import numpy as np

from cbr_tracker_ros.core.box import Box
from cbr_tracker_ros.core.frame import Floats
from cbr_tracker_ros.core.fusion.presence import chance
from cbr_tracker_ros.core.fusion.template import best_match, template_in

#: The log-odds of the same person that unbroken tracking gives, and that are left after a break.
UNBROKEN, BROKEN = 6.0, 1.5
_RECOVERY, _DECAY = 1.5, 0.7  # log-odds a second, while the face is followed and while it is missing
_BLINK, _PAUSE = 0.15, 0.75  # seconds of absence, and between two frames, that make a break
# How far a face is expected from its last box, in sides: at once, and more for each second.
_SPREAD, _SPEED = 0.5, 1.0
_SIZE_SPREAD = 0.35  # of the logarithm of its size
_USUAL_MOVE = 1.0  # the log-odds of a move that the follower still explains
# A change is 1 less the correlation, plus the log-odds that the move costs.
# These are the changes between two frames of a still face and of a restless one.
_STILL, _RESTLESS, _USUAL_RATE = 0.01, 0.04, 0.2
# From the first of these multiples of the usual change to the second, an abrupt one leaves fewer and fewer log-odds.
_ABRUPT, _LEFT = (7.0, 18.0), (UNBROKEN, -4.0)
_SUDDEN = 2.0  # how much more a change counts when the whole picture has changed with it
# Seconds between checks. While there is something to learn, each wait is so many times the one before.
_QUICKEST, _BACKOFF, _SLOWEST = 0.15, 3.0, 5.0
# This much change since the last check asks for another, after a wait that grows with restlessness.
_DRIFT, _CALM_WAIT, _RESTLESS_WAIT = 0.06, 0.3, 0.9
_SURPRISE = 5.0  # the fall in the verifier's answer from one check to the next that casts doubt, as in a fade


def move_odds(before: Box, after: Box, seconds: float) -> float:
    """The log-odds, at most 0, that a face which made this move in that time loses against one that stayed."""
    distance = math.dist(before.centre, after.centre) / before.side / (_SPREAD + _SPEED * seconds)
    growth = math.log(after.side / before.side) / _SIZE_SPREAD
    return -(distance**2 + growth**2) / 2


class Continuity:
    """A break stays `open` until it is confirmed. `checked`: the identity network does that, and is waited for.

    odds: the log-odds that the box holds the track's own person, if it holds anybody.
    """

    def __init__(self, now: float, *, checked: bool) -> None:
        self.odds, self.open = UNBROKEN, False
        self.checked, self._broken_at, self._asked_at, self._wait = checked, -math.inf, now, 0.0
        self._window: Floats | None = None
        self._last: Floats | None = None
        self._at_check: Floats | None = None
        self._usual_change, self._answer, self._doubtful, self._withheld = _RESTLESS, 0.0, False, False

    @property
    def chance(self) -> float:
        awaited = self.open and self._withheld and (self._asked_at >= self._broken_at or not self.checked)
        return chance(min(self.odds, -0.1) if awaited else self.odds)

    @property
    def refuted(self) -> bool:
        return self.odds <= -UNBROKEN

    def restart(self, window: Floats) -> None:
        """The box has been moved on purpose, so the next frame must continue this picture."""
        self._window, self._last = window, template_in(window)
        self._at_check = self._last

    def update(
        self, window: Floats | None, move: float, now: float, step: float, absence: float, *, sudden: bool = False
    ) -> None:
        """`window` shows the box in a new frame, while there is one, and `move` is what `move_odds` makes of that."""
        self.odds += (-_DECAY if absence else _RECOVERY) * step + min(move + _USUAL_MOVE, 0)
        self.odds = min(self.odds, UNBROKEN)
        self._window, usual = window, _RESTLESS if window is None else self._usual_change
        change, self._last = self._change_from(self._last) - move, None if window is None else template_in(window)
        self._usual_change = usual + _USUAL_RATE * (min(change, 6 * _RESTLESS) - usual)
        if step > _PAUSE:  # the id stands meanwhile, or a slow camera would never have one
            self._break(now, BROKEN, withhold=False)
        if absence > _BLINK or move < BROKEN - UNBROKEN:
            self._break(now, BROKEN)
            self.open = True
        if absence <= _BLINK and (multiple := change / (usual + _STILL) * (_SUDDEN if sudden else 1)) > _ABRUPT[0]:
            self._break(now, float(np.interp(multiple, _ABRUPT, _LEFT)))

    def note_hidden(self, absence: float, step: float) -> None:
        """The box holds no face. Once that has lasted, the change that hid it was no cut to somebody else."""
        if absence - step <= _BLINK < absence and not self.refuted:
            self.odds = BROKEN

    def wants_check(self, now: float, *, eager: bool) -> bool:
        """`eager`: little is known of the person."""
        waited = now - self._asked_at
        if not self.checked or self._asked_at < self._broken_at:
            return self.checked
        if waited >= (self._wait if eager or self._doubtful or self.open else _SLOWEST):
            return True
        rested = waited >= _CALM_WAIT + _RESTLESS_WAIT * self._usual_change / _RESTLESS
        return rested and self._change_from(self._at_check) > _DRIFT

    def note_check(self, now: float) -> None:
        self._asked_at, self._at_check = now, self._last
        self._wait = min(max(self._wait * _BACKOFF, _QUICKEST), _SLOWEST)

    def confirm(self, odds: float, seen_at: float) -> None:
        """A face that was seen at that time is this person's. It says nothing of a later break."""
        if seen_at >= self._broken_at:
            answer = odds - self.odds
            surprised, self._answer = answer < self._answer - _SURPRISE, answer
            self._wait = _QUICKEST if surprised or (odds < UNBROKEN and not self._doubtful) else self._wait
            self.odds, self.open, self._doubtful = min(odds, UNBROKEN), False, surprised or odds < UNBROKEN

    def refute(self) -> None:
        """The face in the box is somebody else's, so its place speaks for nothing."""
        self.odds, self.open = -UNBROKEN, self.checked

    def _break(self, now: float, odds: float, *, withhold: bool = True) -> None:
        self.odds, self._withheld = min(self.odds, odds), withhold or (self.open and self._withheld)
        if self.checked and (not self.open or odds < 0):
            self.open, self._broken_at, self._wait = True, now, min(self._wait, _QUICKEST)

    def _change_from(self, template: Floats | None) -> float:
        return 0.0 if template is None or self._window is None else 1 - best_match(template, self._window)[2]
