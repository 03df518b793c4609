"""One target of a crowd: its tracker, and what the crowd has seen of it."""

from __future__ import annotations

import math
from dataclasses import replace

import numpy as np

from cbr_tracker_ros.core.box import Box
from cbr_tracker_ros.core.crowd.likeness import Likeness
from cbr_tracker_ros.core.crowd.targets import Target
from cbr_tracker_ros.core.detection.base import Detection
from cbr_tracker_ros.core.frame import Floats, Frame
from cbr_tracker_ros.core.result import Result, State
from cbr_tracker_ros.core.trackers.base import Tracker

_AWAKE_AFTER_LOSS = 2.0
_AWAKE_AFTER_SUGGESTION = 0.3
_LANDMARKS_LAST = 0.6


class Member:
    """Its `id` is 0 while it is on trial. Times are the crowd's own seconds."""

    def __init__(self, tracker: Tracker, frame: Frame, box: Box, identity: Floats, now: float) -> None:
        tracker.init(frame, box)
        self.tracker = tracker
        self.id = 0
        self.result = Result(box, 1.0, State.TRACKING)
        self.likeness = Likeness()
        self.likeness.add(identity)
        self.born = self.last_tracked = now
        self.last_sighted = -math.inf
        #: How often the detector has seen it, and how many scans in a row have not.
        self.sightings = self.misses = 0
        #: The ids of those tracked at the same time, who are therefore other people.
        self.met: set[int] = set()
        self._shape = frame.shape[:2]
        self._awake_until = now + _AWAKE_AFTER_LOSS
        self._landmarks: Floats | None = None

    @property
    def tracking(self) -> bool:
        return self.result.state is State.TRACKING

    @property
    def in_view(self) -> bool:
        return self.result.state is not State.LOST

    def update(self, frame: Frame, now: float, *, keep_awake: bool) -> None:
        """Track. One that has been lost for a while sleeps, at no cost, until a face is suggested to it."""
        if not (self.in_view or keep_awake or (self.tracker.remembers and now <= self._awake_until)):
            return
        self.result = self.tracker.update(frame)
        if self.tracking:
            self.last_tracked, self._awake_until = now, now + _AWAKE_AFTER_LOSS
            if self.tracker.detection is not None:
                self.note_sighting(self.tracker.detection, self.result.box, now)

    def note_sighting(self, face: Detection, box: Box, now: float) -> None:
        """The detector saw `face` in a frame in which this member's box was `box`."""
        self.sightings, self.misses, self.last_sighted = self.sightings + 1, 0, now
        if face.landmarks is not None:
            self._landmarks = ((face.landmarks - box.centre) / (box.w, box.h)).astype(np.float32)

    def suggest(self, faces: list[Detection], now: float) -> None:
        self.tracker.suggest(faces)
        self._awake_until = max(self._awake_until, now + _AWAKE_AFTER_SUGGESTION)

    def restart(self, frame: Frame, box: Box, now: float) -> None:
        """Put a tracker that has no memory back on its target."""
        self.tracker.init(frame, box)
        self.result, self.last_tracked = Result(box, 1.0, State.TRACKING), now

    def give_up(self) -> None:
        """What the tracker is on is not this member."""
        self.tracker.give_up()
        self.result = replace(self.result, confidence=0.0, state=State.LOST)

    def target(self, now: float) -> Target:
        box, landmarks = self.result.box, None
        if self._landmarks is not None and self.tracking and now - self.last_sighted <= _LANDMARKS_LAST:
            landmarks = (self._landmarks * (box.w, box.h) + box.centre).astype(np.float32)
        return Target(self.id, self.result, landmarks)
