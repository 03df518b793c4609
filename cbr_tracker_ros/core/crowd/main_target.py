"""Which track is the main target."""

import math

from cbr_tracker_ros.core.crowd.track import Track
from cbr_tracker_ros.core.result import State

# A face that has not moved by this share of its side for so many seconds is taken for a picture.
_STIR, _LIFELESS = 0.15, 60.0


class MainTarget:
    """The user's choice. Without one it stays while it is in view, unless it is a picture and somebody comes."""

    def __init__(self) -> None:
        self.track: Track | None = None
        self._rests: dict[Track, tuple[tuple[float, float], float]] = {}

    def choose(self, track: Track | None) -> None:
        """Make `track` the main target for good, or with None return to the automatic choice."""
        if self.track is not None:
            self.track.chosen = False
        if track is not None:
            track.chosen, self.track = True, track

    def review(self, tracks: list[Track], now: float) -> None:
        main = self.track and (self.track.successor or self.track)
        self.track = main = main if main in tracks else None
        if main and main.chosen:
            return
        self._rests = {track: self._rest_of(track, now) for track in tracks if track.id and track.following}
        alive = [track for track, (_, since) in self._rests.items() if now - since <= _LIFELESS]
        stays = main is not None and main.state is not State.LOST
        if not (stays and main in alive):
            rivals = [track for track in alive if track.tracking]
            rivals = rivals or [track for track in self._rests if track.tracking and not stays]
            self.track = max(rivals, key=lambda track: track.box.side, default=main)

    def _rest_of(self, track: Track, now: float) -> tuple[tuple[float, float], float]:
        """Where it last came to rest, and when."""
        rest = self._rests.get(track)
        return (
            rest if rest and math.dist(rest[0], track.box.centre) <= _STIR * track.box.side else (track.box.centre, now)
        )
