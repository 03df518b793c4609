"""Detections on their way to association. The identity network looks at those whose owner is in question."""

from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import Executor, Future
from dataclasses import replace
from typing import NamedTuple

from cbr_tracker_ros.core.box import Box
from cbr_tracker_ros.core.crowd.track import Track
from cbr_tracker_ros.core.detection.base import Detection
from cbr_tracker_ros.core.features.descriptor import describe
from cbr_tracker_ros.core.features.view import View
from cbr_tracker_ros.core.frame import Frame
from cbr_tracker_ros.core.identity.embedder import Embedder
from cbr_tracker_ros.core.identity.faces import align, embed, quality_of
from cbr_tracker_ros.core.result import TargetKind

_WORTH_EMBEDDING = 0.3  # the quality below which faces are all alike


class Moment(NamedTuple):
    """A frame's time, and where the tracks were in it."""

    seconds: float
    boxes: Mapping[Track, Box]


class Scan(NamedTuple):
    """The faces found in one frame, each with its view if the identity network has looked."""

    frame: Frame
    moment: Moment
    faces: Mapping[Detection, View | None]


class Scans:
    """A queue. The network runs on the `executor`, or without one at once."""

    def __init__(self, embedder: Embedder | None, executor: Executor | None) -> None:
        self._embedder, self._executor = embedder, executor
        self._waiting: deque[Future[Scan]] = deque()

    def __len__(self) -> int:
        return len(self._waiting)

    def put(self, scan: Scan, questioned: Sequence[Detection]) -> None:
        if self._executor and self._embedder and questioned:
            self._waiting.append(self._executor.submit(self._with_looks, scan, questioned))
        else:
            self._waiting.append(Future())
            self._waiting[-1].set_result(self._with_looks(scan, questioned))

    def take(self) -> Iterator[Scan]:
        """Those that are ready, in order."""
        while self._waiting and self._waiting[0].done():
            yield self._waiting.popleft().result()

    def clear(self) -> None:
        self._waiting.clear()

    def _with_looks(self, scan: Scan, questioned: Sequence[Detection]) -> Scan:
        return scan._replace(faces={**scan.faces, **{face: self._look(scan.frame, face) for face in questioned}})

    def _look(self, frame: Frame, face: Detection) -> View:
        view = describe(frame, face.box.turned(face.roll), TargetKind.FACE, face.roll)
        if self._embedder is None or face.landmarks is None or quality_of(face) < _WORTH_EMBEDDING:
            return view
        return replace(view, face=embed(self._embedder, align(frame, face.landmarks), face))
