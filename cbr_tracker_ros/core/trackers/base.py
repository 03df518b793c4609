"""What all trackers have in common."""

import uuid
from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass

from cbr_tracker_ros.core.box import Box, checked_box
from cbr_tracker_ros.core.casebase.link import CaseLink
from cbr_tracker_ros.core.detection.base import Detector
from cbr_tracker_ros.core.frame import Frame, checked_frame
from cbr_tracker_ros.core.result import Result, TargetKind


@dataclass(frozen=True)
class Parts:
    """What a tracker is given. Several trackers on one thread may share it.

    detector: for faces only, and only where the tracker uses one.
    """

    kind: TargetKind
    link: CaseLink
    detector: Detector | None = None


class Tracker(ABC):
    """Follows one target. A subclass writes `_start`, and an `update` that begins with `_admit`."""

    #: Whether it needs `Parts.detector` for faces.
    detects = False

    def __init__(self, parts: Parts) -> None:
        self._parts = parts
        self._box = Box(0.0, 0.0, 1.0, 1.0)
        self._shape: tuple[int, ...] | None = None
        #: A key that is new with each `init`, under which the case base hears of this track.
        self.track = ""

    def init(self, frame: Frame, box: Iterable[float]) -> None:
        """Follow what `box` (x, y, w, h) holds. After a `ValueError` an earlier track goes on."""
        frame = checked_frame(frame)
        self._box = checked_box(box, frame)
        self._shape = frame.shape[:2]
        self.track = uuid.uuid4().hex
        self._start(frame)

    @abstractmethod
    def update(self, frame: Frame) -> Result:
        """Find the target in the next frame."""

    @abstractmethod
    def _start(self, frame: Frame) -> None:
        """Forget any earlier target and learn the one in `self._box`."""

    def _admit(self, frame: Frame) -> Frame:
        """Check a frame, and carry the box over a change of resolution."""
        if self._shape is None:
            raise ValueError("update was called before init; call init(frame, box) first")
        frame = checked_frame(frame)
        if frame.shape[:2] != self._shape:
            self._rescale(frame.shape[1] / self._shape[1], frame.shape[0] / self._shape[0])
            self._shape = frame.shape[:2]
        return frame

    def _rescale(self, fx: float, fy: float) -> None:
        """Move whatever is kept in pixels to an image resized by these factors."""
        self._box = self._box.rescaled(fx, fy)
