"""What the sequence numbers of a topic's messages say about those that did not come."""

from collections import deque

_WINDOW = 30  # messages, received or not
_MANY = 0.2
# A camera that restarts steps back once. Two that run side by side do so again and again.
_STEPS_BACK_OF_TWO_SENDERS = 3


class Losses:
    """Tells messages that were lost on their way from those that a busy receiver dropped."""

    def __init__(self) -> None:
        self._sequence = 0
        self._steps_back = 0
        self._lost: deque[bool] = deque(maxlen=_WINDOW)

    @property
    def many(self) -> bool:
        """Whether many of the latest were lost on their way."""
        return sum(self._lost) > _MANY * _WINDOW and len(self._lost) == _WINDOW

    @property
    def mixed(self) -> bool:
        """Whether several senders take turns."""
        return self._steps_back >= _STEPS_BACK_OF_TWO_SENDERS

    def note(self, sequence: int, *, senders: int, waited: bool) -> int:
        """How many were missed before this message, for which the receiver has `waited` or not.

        Each sender counts for itself, so the numbers of several say nothing. Without numbers, `sequence` is 0.
        """
        previous, self._sequence = self._sequence, sequence
        if senders > 1:
            self._steps_back += sequence <= previous
            return 0
        missed = max(sequence - previous - 1, 0) if previous else 0
        self._lost.extend([waited] * min(missed, _WINDOW) + [False])
        return missed
