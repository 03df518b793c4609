"""What a tracker follows and what it answers."""

from dataclasses import dataclass
from enum import Enum

from cbr_tracker_ros.core.box import Box

#: The case-based paper's threshold: above this confidence the state is `TRACKING`.
CONFIDENT = 0.5


class _Word(str, Enum):
    def __str__(self) -> str:
        return str(self.value)


class TargetKind(_Word):
    FACE = "face"
    OBJECT = "object"


class State(_Word):
    """`TRACKING` promises that the box is on the target; in the other states it is a best guess."""

    TRACKING = "tracking"
    OCCLUDED = "occluded"
    LOST = "lost"


@dataclass(frozen=True)
class Result:
    """One frame's answer. `case_id` names the most similar case, if there is one."""

    box: Box
    confidence: float
    state: State
    case_id: int | None = None
