"""Cameras: sources that do not wait, and that may go away and come back."""

import queue
import threading
import time
from abc import abstractmethod
from collections.abc import Generator, Iterator
from contextlib import closing, suppress

from cbr_tracker_ros.core.frame import Frame
from cbr_tracker_ros.core.video.base import Source, Timed

_SECONDS_UNTIL_RETRY = 1.0
_SECONDS_TO_CLOSE = 0.5
_POLL = 0.1


class Live(Source):
    """Read on a thread of its own, so that the newest frame wins. Times are those of `time.monotonic`."""

    live = True

    def __init__(self, name: str) -> None:
        super().__init__(name)
        #: Whether a failure is tried again. Until the first frame it is an error, since the name may be wrong.
        self.retries = False
        self._newest: queue.Queue[Timed | Exception] = queue.Queue()
        self._reader = threading.Thread(target=self._read, daemon=True)

    @abstractmethod
    def _connected(self) -> Generator[Frame, None, None]:
        """The frames of one connection. Raises `OSError` where trying again may help."""

    def timed(self) -> Iterator[Timed]:
        self._reader.start()
        while not self._stopped:
            try:
                newest = self._newest.get(timeout=_POLL)
            except queue.Empty:
                continue
            if isinstance(newest, Exception):
                raise newest
            yield newest

    def close(self) -> None:
        self.stop()
        if self._reader.is_alive():
            self._reader.join(_SECONDS_TO_CLOSE)

    def _read(self) -> None:
        try:
            self._keep_connected()
        except Exception as error:
            self._newest.put(error)

    def _keep_connected(self) -> None:
        told = ""
        while not self._stopped:
            try:
                with closing(self._connected()) as frames:
                    for frame in frames:
                        if self._stopped:
                            return
                        self.retries, told = True, ""
                        with suppress(queue.Empty):
                            self._newest.get_nowait()
                        self._newest.put(Timed(frame, time.monotonic()))
                raise OSError(f"the camera {self.name} has stopped giving frames")
            except OSError as error:
                if not self.retries:
                    raise
                if str(error) != told:
                    told = str(error)
                    self.warn(f"{error}; trying again")
                time.sleep(_SECONDS_UNTIL_RETRY)
