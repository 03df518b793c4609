"""How high a measure of one target usually is, and how much that varies."""

_WEAK = 0.6  # the share of its recent response below which the filter is in doubt
_RECENT_TIME, _USUAL_TIME = 0.7, 5.0  # seconds
_FIRST_DEVIATION, _FIRST_WEIGHT = 0.1, 5  # the deviation that is assumed, and for how many frames that counts
_LEAST_DEVIATION = 0.02
_DEVIATIONS = 12.0  # in a fall of 1


class Baseline:
    """A fall that is routine for a dancer means that a car is hidden, so falls are measured in the usual deviation."""

    def __init__(self) -> None:
        self._recent, self._mean, self._deviation, self._count = 0.5, 0.0, _FIRST_DEVIATION, 0

    def is_weak(self, response: float) -> bool:
        return response < _WEAK * self._recent

    def fall(self, response: float) -> float:
        """How far the response lies below its mean."""
        return max(self._mean - response, 0.0) / (self._deviation + _LEAST_DEVIATION) / _DEVIATIONS

    def learn(self, response: float, step: float, *, sure: bool) -> None:
        self._recent += max(step / (_RECENT_TIME + step), 1 / (self._count + 2)) * (response - self._recent)
        if sure:
            rate, change = step / (_USUAL_TIME + step), response - self._mean
            if self._count:
                self._deviation += max(rate, 1 / (self._count + _FIRST_WEIGHT)) * (abs(change) - self._deviation)
            self._count += 1
            self._mean += max(rate, 1 / self._count) * change
