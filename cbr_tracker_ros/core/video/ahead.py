"""Decoding on a second thread, while the first one tracks."""

from collections import deque
from collections.abc import Generator, Iterable
from concurrent.futures import ThreadPoolExecutor

from cbr_tracker_ros.core.frame import Frame

_FRAMES_AHEAD = 4


def read_ahead(frames: Iterable[Frame]) -> Generator[Frame, None, None]:
    """The same frames, and the same error at the same place. Close this before the source."""
    remaining = iter(frames)
    with ThreadPoolExecutor(1) as reader:
        coming = deque(reader.submit(next, remaining, None) for _ in range(_FRAMES_AHEAD))
        while (frame := coming.popleft().result()) is not None:
            coming.append(reader.submit(next, remaining, None))
            yield frame
