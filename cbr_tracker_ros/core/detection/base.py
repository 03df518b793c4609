"""The protocol that face detectors share."""

from dataclasses import dataclass
from typing import Protocol

from cbr_tracker_ros.core.box import Box
from cbr_tracker_ros.core.frame import Floats, Frame


@dataclass(frozen=True, eq=False)
class Detection:
    """A face. `landmarks` is (5, 2): the eyes, the nose tip and the mouth corners, each pair from the image's left."""

    box: Box
    score: float
    landmarks: Floats | None = None


class Detector(Protocol):
    """Finds faces. One instance serves one thread.

    smallest_face: the height in pixels from which faces are found reliably.
    precise:       its boxes are tight and cheap enough to refine a track.
    """

    name: str
    smallest_face: int
    precise: bool

    def detect(self, frame: Frame) -> list[Detection]:
        """Faces in a BGR or grey image of any size, at the image's own resolution, best first."""
