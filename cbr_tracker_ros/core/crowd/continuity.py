"""Is the face in the box still the same person's, and when is the identity network worth asking?"""

import math

from cbr_tracker_ros.core.frame import Floats
from cbr_tracker_ros.core.fusion.presence import chance
from cbr_tracker_ros.core.fusion.template import best_match, template_in

#: The log-odds of the same person that unbroken tracking gives, and that are left after a break.
UNBROKEN, BROKEN = 6.0, 1.5
_RECOVERY, _DECAY = 3.0, 0.7  # log-odds a second, while the face is followed and while it is missing
_BLINK, _PAUSE = 0.15, 0.75  # seconds of absence, and between two frames, that make a break
# A change is 1 less the correlation. Between two frames it is abrupt from this much plus so many times the usual.
_ABRUPT, _TIMES_USUAL, _USUAL_RATE = 0.05, 4.0, 0.2
_RESTLESS = 0.04  # the usual change at which an abrupt one says nothing against the person
_STILL = 1.0
_DRIFT = 0.12  # the change since the last check that is worth the last one that a track has saved
# A track earns a check in so many seconds and saves up a few. It spends one at most and at least so often.
_EARNING, _SAVED, _QUICKEST, _SLOWEST = 1.5, 3.0, 0.15, 4.0
_GETTING_TO_KNOW = 0.8
_SURPRISE = 6.0  # the fall in the log-odds from one check to the next that asks for a third


class Continuity:
    """With `checked`, a break stays open, and the id is not claimed, until the identity network has answered.

    odds: the log-odds that the box holds the track's own person, if it holds anybody.
    """

    def __init__(self, now: float, *, checked: bool) -> None:
        self.odds, self.open = UNBROKEN, False
        self._checked, self._broken_at, self._asked_at, self._credit = checked, -math.inf, now, _SAVED
        self._window: Floats | None = None
        self._last: Floats | None = None
        self._at_check: Floats | None = None
        self._usual_change, self._last_answer, self._surprised = _RESTLESS, 0.0, False

    @property
    def chance(self) -> float:
        return chance(min(self.odds, -0.1) if self.open else self.odds)

    @property
    def refuted(self) -> bool:
        return self.odds <= -UNBROKEN

    def restart(self, window: Floats) -> None:
        """The box has been moved on purpose, so the next frame must continue this picture."""
        self._window, self._last = window, template_in(window)
        self._at_check = self._last

    def update(self, window: Floats | None, now: float, step: float, absence: float) -> None:
        """`window` shows the box in a new frame, while there is one."""
        self._credit = min(self._credit + step / _EARNING, _SAVED)
        self.odds = self.odds - _DECAY * step if absence else min(self.odds + _RECOVERY * step, UNBROKEN)
        self._window, usual = window, self._usual_change
        change, self._last = self._change_from(self._last), None if window is None else template_in(window)
        self._usual_change += _USUAL_RATE * (min(change, 5 * _ABRUPT) - usual)
        if absence > _BLINK or step > _PAUSE:
            self._break(now, BROKEN)
        elif change > _ABRUPT + _TIMES_USUAL * usual:
            self._break(now, UNBROKEN * usual / _RESTLESS - _STILL)

    def wants_check(self, now: float, tentative: bool, little_known: bool) -> bool:
        if not self._checked or self._asked_at < self._broken_at:
            return self._checked
        waited = now - self._asked_at
        if waited < _QUICKEST or self.open or self._surprised or self._credit < 1:
            return waited >= _QUICKEST and (self.open or self._surprised)
        due = waited >= (_GETTING_TO_KNOW if little_known else _SLOWEST)
        return due or tentative or self.odds < UNBROKEN or self._change_from(self._at_check) * self._credit > _DRIFT

    def note_check(self, now: float) -> None:
        self._credit = self._credit if self.open else max(self._credit - 1, 0)
        self._asked_at, self._at_check = now, self._last

    def confirm(self, odds: float, seen_at: float) -> None:
        """A face that was seen at that time is this person's. It says nothing of a later break."""
        if seen_at >= self._broken_at:
            answer = odds - max(self.odds, 0.0)
            self._surprised, self._last_answer = answer < self._last_answer - _SURPRISE and not self.open, answer
            self.odds, self.open = min(odds, UNBROKEN), False

    def refute(self) -> None:
        """The face in the box is somebody else's, so its place speaks for nothing."""
        self.odds, self.open = -UNBROKEN, self._checked

    def _break(self, now: float, odds: float) -> None:
        self.odds = min(self.odds, odds)
        if not self.open:
            self.open, self._broken_at = self._checked, now

    def _change_from(self, template: Floats | None) -> float:
        return 0.0 if template is None or self._window is None else 1 - best_match(template, self._window)[2]
