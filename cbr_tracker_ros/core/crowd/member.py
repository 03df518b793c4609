"""One target of a crowd: its tracker, and what the crowd has seen of it."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import replace
from weakref import WeakSet

import numpy as np

from cbr_tracker_ros.core.box import Box
from cbr_tracker_ros.core.crowd.likeness import Impression, Likeness
from cbr_tracker_ros.core.crowd.pace import Clock
from cbr_tracker_ros.core.crowd.targets import Target
from cbr_tracker_ros.core.detection.base import Detection
from cbr_tracker_ros.core.frame import Floats, Frame
from cbr_tracker_ros.core.result import Result, State
from cbr_tracker_ros.core.trackers.base import Tracker

# Seconds.
_BLINK = 0.25
_AWAKE_AFTER_SUGGESTION = 0.3
_LANDMARKS_LAST = 0.6
# A face that has not moved by this share of its side for so many seconds is taken for a picture.
_STIR, _LIFELESS = 0.15, 60.0


class Member:
    """Its `id` is 0 while it is on trial, and nobody is told of it."""

    def __init__(self, make_tracker: Callable[[], Tracker], clock: Clock, patience: float) -> None:
        """Call `begin` next. `patience`: the seconds for which a lost tracker looks for its target by itself."""
        self.id = 0
        self.tracker = make_tracker()
        #: Whether it has shed what its tracker knew, and is known by its likeness alone.
        self.faded = False
        #: Named by `follow` or `select`.
        self.chosen = False
        #: How often the detector has seen it, and how many scans in a row have not.
        self.sightings = self.misses = 0
        #: Whether the last update took it up again after a gap.
        self.returned = False
        #: Whether somebody missing had a claim on its face at the last scan.
        self.contested = False
        #: Those whom one scan saw beside it, and who are therefore other people.
        self.met: WeakSet[Member] = WeakSet()
        self._make_tracker, self._clock, self._patience = make_tracker, clock, patience
        self._tracked = self._awake_until = clock.now
        self._gap = self._overruled = False
        self._landmarks: Floats | None = None
        self._landmarks_until = -math.inf

    @property
    def box(self) -> Box:
        return self.result.box

    @property
    def tracking(self) -> bool:
        return self.result.state is State.TRACKING

    @property
    def in_view(self) -> bool:
        return self.result.state is not State.LOST

    @property
    def supervised(self) -> bool:
        """Whether scans overrule its tracker, which has no memory or has never had a clear view to remember."""
        return not (self.chosen or (self.tracker.remembers and self.clear))

    @property
    def age(self) -> float:
        return self._clock.now - self._born

    @property
    def absence(self) -> float:
        """Seconds since it was last tracked."""
        return self._clock.now - self._tracked

    @property
    def lifeless(self) -> bool:
        return self._clock.now - self._stirred > _LIFELESS

    def needs_proof(self, *, turned_away: bool, taken: bool) -> bool:
        """Whether its tracker has just come back from too long a gap, or to a face that is `taken` by another id.

        Likeness is learned from detections, so it says little about a turned head that the detector does not see.
        """
        trusted_gap = self._patience if turned_away else _BLINK
        return self.returned and not self.chosen and (taken or self._overruled or self.absence > trusted_gap)

    def begin(self, frame: Frame, box: Box, impression: Impression, *, clear: bool) -> None:
        """Take `box` as the first view, which is `clear` if it shows the whole target."""
        self.restart(frame, box)
        self.likeness, self.clear, self._born = Likeness(impression), clear, self._clock.now
        self._rest, self._stirred = box.centre, self._clock.now

    def update(self, frame: Frame) -> None:
        """Track. One that has been lost for a while sleeps, at no cost, until a face is suggested to it."""
        awake = self.in_view or self.chosen or (self.tracker.remembers and self._clock.now <= self._awake_until)
        if self.faded or not awake:
            return
        self.result = self.tracker.update(frame)
        if self._overruled and not self.tracking:
            self.result = replace(self.result, state=State.LOST)
        self.returned, self._gap = self.tracking and self._gap, not self.tracking
        if self.tracking and self.tracker.detection is not None:
            self.note_sighting(self.tracker.detection, self.box)

    def accept(self) -> None:
        """The crowd agrees that the tracker is on this member."""
        self._tracked, self._overruled = self._clock.now, False
        self._awake_until = self._clock.now + self._patience
        if math.dist(self._rest, self.box.centre) > _STIR * self.box.side:
            self._rest, self._stirred = self.box.centre, self._clock.now

    def note_sighting(self, face: Detection, box: Box) -> None:
        """The detector saw `face` in a frame in which this member's box was `box`."""
        self.sightings, self.misses = self.sightings + 1, 0
        if face.landmarks is not None:
            self._landmarks = ((face.landmarks - box.centre) / (box.w, box.h)).astype(np.float32)
            self._landmarks_until = self._clock.now + _LANDMARKS_LAST

    def suggest(self, faces: list[Detection]) -> None:
        """Let a tracker that remembers its target examine these faces."""
        self.tracker.suggest(faces)
        self._awake_until = max(self._awake_until, self._clock.now + _AWAKE_AFTER_SUGGESTION)

    def restart(self, frame: Frame, box: Box) -> None:
        """Put the tracker on `box`. It forgets what it knew; the member keeps its id and its likeness."""
        self.tracker.init(frame, box)
        self.result, self.misses, self.faded = Result(box, 1.0, State.TRACKING), 0, False

    def fade(self) -> None:
        """Free the tracker's memory, which is a hundred times the size of the likeness."""
        if not self.faded:
            self.tracker, self.faded = self._make_tracker(), True

    def give_up(self) -> None:
        """What the tracker is on is not this member."""
        self.tracker.give_up()
        self.returned, self._gap, self._overruled = False, True, True
        self.result = replace(self.result, confidence=0.0, state=State.LOST)

    def target(self) -> Target:
        if self._landmarks is None or not self.tracking or self._clock.now > self._landmarks_until:
            return Target(self.id, self.result)
        box = self.box
        return Target(self.id, self.result, (self._landmarks * (box.w, box.h) + box.centre).astype(np.float32))
