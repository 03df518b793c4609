"""What a Gabor tracker says, and where it looks, while it doubts its box."""

import math

from cbr_tracker_ros.core.box import Box
from cbr_tracker_ros.core.frame import Frame
from cbr_tracker_ros.core.result import CONFIDENT, State

_OCCLUDED_FRAMES = 15
# Sizes to look for, beside the last box's. A box tends to shrink while its target is being hidden.
_SMALLEST, _LARGEST = 0.65, 1.9
# Multiples of these fill the unit cube evenly, however many are taken.
_SPREAD = (0.8191725134, 0.6710436067, 0.5497004779)


def match_confidence(similarity: float, matched: float) -> float:
    """For a tracker with no cases, which knows only how well its search matched; 0.5 at `matched`."""
    return 1 / (1 + math.exp(20 * (matched - similarity)))


class Lookout:
    """Counts the doubtful frames in a row."""

    def __init__(self) -> None:
        self.misses = 0

    def note(self, confidence: float) -> State:
        self.misses = 0 if confidence > CONFIDENT else self.misses + 1
        return State.TRACKING if not self.misses else State.OCCLUDED if self.misses <= _OCCLUDED_FRAMES else State.LOST

    def next_place(self, frame: Frame, last: Box) -> Box:
        """By turns around the last box and anywhere in the frame; a third of the time at its own size."""
        turn, near = divmod(self.misses, 2)
        x, y, share = (math.fmod(0.5 + turn * step, 1) for step in _SPREAD)
        box = last.grown(_SMALLEST * (_LARGEST / _SMALLEST) ** share) if turn % 3 else last
        return box if near else Box.around(x * frame.shape[1], y * frame.shape[0], box.w, box.h)
