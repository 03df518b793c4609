"""Work that may fall behind, on a thread of its own."""

import threading
from collections.abc import Callable
from typing import Generic, TypeVar

from cbr_tracker_ros.nodes.lane import spawn

Item = TypeVar("Item")


class Newest(Generic[Item]):
    """Hands items to `work` without making the giver wait. A newer item replaces one that is still waiting."""

    def __init__(self, work: Callable[[Item], None]) -> None:
        self._work = work
        self._changed = threading.Condition()
        self._waiting: Item | None = None
        self._open = True
        self._thread = spawn(self._serve)

    def put(self, item: Item) -> None:
        with self._changed:
            self._waiting = item
            self._changed.notify()

    def stop(self) -> None:
        with self._changed:
            self._open = False
            self._changed.notify()
        self._thread.join()

    def _serve(self) -> None:
        while (item := self._take()) is not None:
            self._work(item)

    def _take(self) -> Item | None:
        with self._changed:
            self._changed.wait_for(lambda: self._waiting is not None or not self._open)
            item, self._waiting = self._waiting, None
            return item if self._open else None
