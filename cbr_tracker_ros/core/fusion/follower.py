"""What a track asks of the part that follows its target from frame to frame."""

from dataclasses import dataclass
from typing import Protocol

from cbr_tracker_ros.core.box import Box
from cbr_tracker_ros.core.casebase.cases import Match
from cbr_tracker_ros.core.detection.base import Detection
from cbr_tracker_ros.core.features.view import View
from cbr_tracker_ros.core.frame import Frame
from cbr_tracker_ros.core.fusion.rotated_box import RotatedBox


@dataclass(eq=False)
class Observation:
    """What a follower measured at the likeliest place in one frame.

    cues:      what the presence model weighs.
    match:     the case most like `view`.
    detection: the face that the detector found there in this frame, if it looked.
    familiar:  the view all but repeats one that was surely the target's.
    """

    cues: tuple[float, ...]
    view: View | None = None
    match: Match | None = None
    detection: Detection | None = None
    familiar: bool = False


class Follower(Protocol):
    """Measures and learns, and leaves it to its track to decide whether the target is there."""

    #: The name of the presence model's weights for its cues.
    model: str

    @property
    def box(self) -> Box:
        """The best guess, after `observe` and again after `learn`."""

    def observe(self, frame: Frame, step: float, absence: float) -> Observation | None:
        """Follow into a frame `step` seconds after the last. None: the target has only shifted, and all else stands.

        `absence` is the seconds for which the target has not been taken to be present.
        """

    def learn(self, frame: Frame, confidence: float) -> None:
        """Learn from the last observation, as far as the chance that it shows the target allows."""

    def rescale(self, fx: float, fy: float) -> None:
        """Move whatever is kept in pixels to an image resized by these factors."""


class FollowerOfFaces(Follower, Protocol):
    @property
    def place(self) -> RotatedBox:
        """The box, turned with the head."""

    def detect(self, frame: Frame) -> Detection | None:
        """Ask the detector for the face in the box."""

    def correct(self, frame: Frame, face: Detection) -> None:
        """Hear that this face, which a scan found, is the target."""
