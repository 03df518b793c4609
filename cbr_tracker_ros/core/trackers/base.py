"""What all trackers have in common."""

import uuid
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from cbr_tracker_ros.core.box import Box, checked_box
from cbr_tracker_ros.core.casebase.link import CaseLink
from cbr_tracker_ros.core.detection.base import Detection, Detector
from cbr_tracker_ros.core.frame import Frame, checked_frame
from cbr_tracker_ros.core.result import Result, TargetKind


@dataclass(frozen=True)
class Parts:
    """What a tracker is given. Several trackers on one thread may share it.

    detector: for faces only, and only where the tracker uses one.
    searches: whether a lost tracker scans frames for faces itself; if not, its owner calls `suggest`.
    """

    kind: TargetKind
    link: CaseLink
    detector: Detector | None = None
    searches: bool = True


class Tracker(ABC):
    """Follows one target. A subclass writes `_start`, and an `update` that begins with `_admit`."""

    #: Whether it tells its target from others after a loss. The owner of one that does not restarts it with `init`.
    remembers = False
    #: Whether it needs `Parts.detector` for faces.
    detects = False

    def __init__(self, parts: Parts) -> None:
        self._parts = parts
        self._box = Box(0.0, 0.0, 1.0, 1.0)
        self._shape: tuple[int, ...] | None = None
        self._suggested: Sequence[Detection] = ()
        #: A key that is new with each `init`, under which the case base hears of this track.
        self.track = ""
        #: The detector's latest sight of the target itself, when the last `update` had one.
        self.detection: Detection | None = None

    def init(self, frame: Frame, box: Iterable[float]) -> None:
        """Follow what `box` (x, y, w, h) holds. After a `ValueError` an earlier track goes on."""
        frame = checked_frame(frame)
        self._box = checked_box(box, frame)
        self._shape = frame.shape[:2]
        self._suggested = ()
        self.track = uuid.uuid4().hex
        self.detection = None
        self._start(frame)

    @abstractmethod
    def update(self, frame: Frame) -> Result:
        """Find the target in the next frame."""

    def suggest(self, faces: Sequence[Detection]) -> None:
        """Offer faces that may be the lost target. A tracker that `remembers` examines them in its next updates."""
        self._suggested = faces

    def give_up(self) -> None:  # noqa: B027
        """Hear that the box is on somebody else. A tracker that `remembers` turns `LOST` and keeps its memory."""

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
