"""Which face is which person, told in the way that hri_person_manager needs."""

import math
import re
from collections.abc import Mapping
from typing import NamedTuple

from cbr_tracker_ros.msg import TrackedTarget

_SECONDS_UNTIL_REPEAT = 0.25
_MOST_AT_ONCE = 5  # The manager's queue holds ten.


class Match(NamedTuple):
    """A `confidence` of 0 takes an earlier match back."""

    face: str
    person: str
    confidence: float


class Matches:
    """The manager drops a match whose face it does not know yet, so each is repeated.

    It keeps a match until told otherwise, so one that no longer holds is taken back.
    """

    def __init__(self) -> None:
        self._told: dict[tuple[str, str], float] = {}

    def due(self, faces: Mapping[str, TrackedTarget], now: float) -> list[Match]:
        """What to publish, given every listed face by its id."""
        holding = {
            (name, person_id(face.person)): face.person_confidence for name, face in faces.items() if face.person
        }
        ended = [Match(*pair, 0.0) for pair in self._told if pair not in holding]
        self._told = {pair: self._told.get(pair, -math.inf) for pair in holding}
        stale = [pair for pair, then in self._told.items() if now - then >= _SECONDS_UNTIL_REPEAT]
        chosen = sorted(stale, key=self._told.__getitem__)[:_MOST_AT_ONCE]
        self._told.update(dict.fromkeys(chosen, now))
        return ended + [Match(*pair, holding[pair]) for pair in chosen]


def person_id(key: str) -> str:
    """The manager makes it part of topic names, which allow few characters and no leading digit."""
    return "p" + re.sub(r"[^A-Za-z0-9]", lambda found: f"_{ord(found[0]):x}x", key)
