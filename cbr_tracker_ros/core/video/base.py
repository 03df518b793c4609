"""What every source of frames offers."""

from __future__ import annotations

import logging
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple, SupportsFloat

import numpy as np

from cbr_tracker_ros.core.frame import Frame

DEFAULT_FPS = 30.0


class Timed(NamedTuple):
    """A frame, and when it was taken. Only the differences between one source's times mean something."""

    frame: Frame
    seconds: float


class Source(ABC):
    """BGR or grey frames, read once. `count` is what it announces, if anything; a `live` one sets its own pace."""

    fps = DEFAULT_FPS
    count: int | None = None
    live = False

    def __init__(self, name: str) -> None:
        #: Fit for a log: it holds no password.
        self.name = name
        #: Told of each fault that the source gets over.
        self.warn: Callable[[str], None] = logging.getLogger(__name__).warning
        self._stopped = False

    @abstractmethod
    def timed(self) -> Iterator[Timed]:
        """The frames with their times, which never go back."""

    def __iter__(self) -> Iterator[Frame]:
        return (frame for frame, _ in self.timed())

    def stop(self) -> None:
        """End the wait for a camera's next frame. Any thread or signal handler may call this."""
        self._stopped = True

    def close(self) -> None:
        """Release the file or the camera."""
        self.stop()

    def __enter__(self) -> Source:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _with_stand_ins(self, frames: Iterable[tuple[Frame | Exception, float]]) -> Iterator[Timed]:
        """A frame that cannot be read is reported and comes as a black one, so that later ones keep their numbers."""
        lost: list[float] = []
        first, cause, last = 0, None, None
        for number, (frame, seconds) in enumerate(frames):
            if isinstance(frame, Exception):
                if not lost:
                    cause, first = frame, number
                lost.append(seconds)
                continue
            last = frame
            if lost:
                yield from self._stand_ins(last, lost, f"{first}: {cause}")
                lost = []
            yield Timed(frame, seconds)
        if last is None:
            raise ValueError(f"cannot read any frame of {self.name}: {cause or 'it has none'}")
        if lost:
            yield from self._stand_ins(last, lost, f"{first}: {cause}")

    def _stand_ins(self, like: Frame, times: list[float], where: str) -> Iterator[Timed]:
        self.warn(f"{self.name} is damaged at frame {where}; black frames stand in for {len(times)}")
        return (Timed(np.zeros(like.shape, np.uint8), seconds) for seconds in times)


def plausible_fps(fps: SupportsFloat | None) -> float:
    return float(fps) if fps and 0 < float(fps) <= 1000 else DEFAULT_FPS
