"""Experience that waits for maintenance: the paper's temporary database, and the counts that trigger its review."""

import threading
from collections import Counter
from collections.abc import Callable
from dataclasses import replace

from cbr_tracker_ros.core.casebase.contents import MAX_CASES
from cbr_tracker_ros.core.casebase.link import DoubtfulView, Experience

#: A robot's track may never end, so its success rate is judged whenever it has run for this many frames.
JUDGED_FRAMES = 90
MAX_TRACKS = 256
_RECENT_FRAMES = 900


class Backlog:
    """Bounded in every part, and safe to share between threads."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._views: list[DoubtfulView] = []
        self._uses: Counter[int] = Counter()
        self._tracks: dict[str, tuple[int, int]] = {}
        self._worst_rate = 1.0
        self._recent_frames = 0
        self.success_rate = 0.0

    def __len__(self) -> int:
        return len(self._views)

    def absorb(self, experience: Experience, max_views: int) -> None:
        views = [replace(doubtful, view=doubtful.view.packed()) for doubtful in experience.views]
        with self._lock:
            self._views.extend(views)
            del self._views[:-max_views]
            self._uses.update(experience.uses)
            if len(self._uses) > 2 * MAX_CASES:
                self._uses = Counter(dict(self._uses.most_common(MAX_CASES)))
            for track, frames in experience.frames.items():
                if frames > 0:
                    self._count(track, frames, experience.successes[track])

    def take_worst_rate(self) -> float:
        """The lowest success rate of the tracks that have been judged since the last call."""
        with self._lock:
            rate, self._worst_rate = self._worst_rate, 1.0
        return rate

    def take_views(self, wanted: Callable[[DoubtfulView], object] = lambda _: True) -> list[DoubtfulView]:
        """Every view of each track that has a wanted one."""
        with self._lock:
            tracks = {doubtful.track for doubtful in self._views if wanted(doubtful)}
            taken = [doubtful for doubtful in self._views if doubtful.track in tracks]
            self._views = [doubtful for doubtful in self._views if doubtful.track not in tracks]
        return taken

    def take_uses(self) -> Counter[int]:
        with self._lock:
            uses, self._uses = self._uses, Counter()
        return uses

    def _count(self, track: str, frames: int, successes: int) -> None:
        self._recent_frames = min(self._recent_frames, _RECENT_FRAMES) + frames
        self.success_rate += (successes / frames - self.success_rate) * frames / self._recent_frames

        earlier_frames, earlier_successes = self._tracks.pop(track, (0, 0))
        frames, successes = frames + earlier_frames, successes + earlier_successes
        if frames >= JUDGED_FRAMES:
            self._worst_rate = min(self._worst_rate, successes / frames)
        else:
            self._tracks[track] = frames, successes
        if len(self._tracks) > MAX_TRACKS:
            del self._tracks[next(iter(self._tracks))]
