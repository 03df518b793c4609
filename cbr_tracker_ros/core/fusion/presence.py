"""Is the box on the target? A logistic model over a follower's cues, filtered over time."""

import math
from collections.abc import Sequence

from cbr_tracker_ros.core.calibration import shipped_weights

#: The log-odds with which a track starts.
FIRST_ODDS = 3.0


def filtered(odds: float, evidence: float, step: float, rise: float, fall: float) -> float:
    """The log-odds after `step` seconds of this `evidence`. `rise` and `fall` are time constants in seconds."""
    return evidence + (odds - evidence) * math.exp(-step / (rise if evidence > odds else fall))


def chance(odds: float) -> float:
    return 0.5 + 0.5 * math.tanh(odds / 2)


class Presence:
    """The weights of a `model` are the two time constants, a bias, and one weight for each cue."""

    def __init__(self, model: str) -> None:
        self._rise, self._fall, self._bias, *self._weights = shipped_weights(model).tolist()
        self.odds = self._evidence = FIRST_ODDS

    def update(self, cues: Sequence[float] | None, step: float) -> float:
        """The chance that the box is on the target. Without `cues`, the last ones still hold."""
        if cues is not None:
            self._evidence = self._bias + sum(weight * cue for weight, cue in zip(self._weights, cues, strict=True))
        self.odds = filtered(self.odds, self._evidence, step, self._rise, self._fall)
        return chance(self.odds)
