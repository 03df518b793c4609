"""Decoding on a second thread, while the first one starts up and tracks."""

from collections import deque
from collections.abc import Generator, Iterable
from concurrent.futures import ThreadPoolExecutor

from cbr_tracker_ros.core.video.base import Timed

_BYTES_AHEAD = 64 * 2**20
_FEWEST_AHEAD, _MOST_AHEAD = 2, 256


def read_ahead(frames: Iterable[Timed]) -> Generator[Timed, None, None]:
    """The same frames, and the same error at the same place. Close this before the source."""
    remaining, reader = iter(frames), ThreadPoolExecutor(1)
    coming = deque([reader.submit(next, remaining, None)])
    try:
        while (timed := coming.popleft().result()) is not None:
            ahead = min(max(_BYTES_AHEAD // timed.frame.nbytes, _FEWEST_AHEAD), _MOST_AHEAD)
            coming.extend(reader.submit(next, remaining, None) for _ in range(ahead - len(coming)))
            yield timed
    finally:
        reader.shutdown(cancel_futures=True)
