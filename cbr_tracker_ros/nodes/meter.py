"""The rate, delay and losses of a stream of frames, for diagnostics."""

import math
import statistics
import time
from collections import deque
from itertools import pairwise

from rclpy.clock import Clock

from cbr_tracker_ros.nodes.frames import Shot
from cbr_tracker_ros.nodes.messages import seconds_of

_WINDOW = 2.0


class Meter:
    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._recent: deque[tuple[float, float]] = deque(maxlen=1024)
        self.frames = 0
        self.dropped = 0

    @property
    def silence(self) -> float:
        """Seconds since the last frame; infinite before the first."""
        return time.monotonic() - self._recent[-1][0] if self._recent else math.inf

    @property
    def interval(self) -> float:
        """Seconds between frames: the shorter of the last two, so that one pause does not count."""
        moments = [moment for moment, _ in list(self._recent)[-3:]]
        return min((later - earlier for earlier, later in pairwise(moments)), default=0.0)

    def note(self, shot: Shot) -> None:
        """Count a frame whose work is done."""
        stamp = seconds_of(shot.header)
        delay = self._clock.now().nanoseconds / 1e9 - stamp if stamp else math.nan
        self._recent.append((time.monotonic(), delay))
        self.frames += 1
        self.dropped += shot.missed

    def values(self) -> dict[str, object]:
        now = time.monotonic()
        recent = [(moment, delay) for moment, delay in self._recent.copy() if now - moment < _WINDOW]
        delays = [delay for _, delay in recent if not math.isnan(delay)]
        span = recent[-1][0] - recent[0][0] if recent else 0.0
        return {
            "rate_hz": f"{(len(recent) - 1) / span if span else 0:.1f}",
            "delay_ms": f"{1000 * statistics.median(delays):.1f}" if delays else "unknown",
            "frames": self.frames,
            "dropped_frames": self.dropped,
        }
