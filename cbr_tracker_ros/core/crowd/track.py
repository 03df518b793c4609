"""One target over time: tentative until it has an id, and then tracking, occluded or lost."""

from __future__ import annotations

import uuid
from typing import cast
from weakref import WeakKeyDictionary, WeakSet

import numpy as np

from cbr_tracker_ros.core.box import Box
from cbr_tracker_ros.core.casebase.cases import Match
from cbr_tracker_ros.core.crowd.continuity import UNBROKEN, Continuity, move_odds
from cbr_tracker_ros.core.crowd.followers import Followers
from cbr_tracker_ros.core.crowd.person import Person
from cbr_tracker_ros.core.crowd.targets import Target
from cbr_tracker_ros.core.detection.base import Detection
from cbr_tracker_ros.core.features.descriptor import COVERED
from cbr_tracker_ros.core.frame import Floats, Frame
from cbr_tracker_ros.core.fusion.follower import Follower, FollowerOfFaces
from cbr_tracker_ros.core.fusion.presence import Presence
from cbr_tracker_ros.core.fusion.template import window_at
from cbr_tracker_ros.core.result import CONFIDENT, Result, State

# Seconds.
_OCCLUSION = 0.5  # for which a missing target is occluded, not lost
_UNCONFIRMED = 3.0  # for which a face counts as one without the detector's word
_LANDMARKS_LAST = 0.6
_WELL_KNOWN = 0.88  # the gallery's quality from which more looks add little


class Track:
    """Call `start` first. Times are those of the crowd's clock.

    id:      0 while it is tentative, and nobody is told of it.
    chosen:  named by the user, so its follower goes on searching while it is lost.
    covered: its box overlaps that of a track with a better claim.
    absence: the seconds for which it has not been tracking, and `last_box` where it was before that.
    seen:    when the detector last saw it, and `sightings` how often it has.
    met:     the tracks that one scan saw beside it, which are therefore other people.
    origins: for the tracks that it might have continued when it began, the prior log-odds of that.
    descriptor: of the last face that a scan gave it without an embedding.
    face:    the detector's face in the current frame, if it looked.
    """

    def __init__(self, followers: Followers, now: float) -> None:
        self.id, self.chosen, self.covered = 0, False, False
        self.born = self.seen = self._now = now
        self.sightings, self.absence = 0, 0.0
        self._followers, self._key = followers, uuid.uuid4().hex
        self.person = Person(followers.link, self._key)
        self.continuity = Continuity(now, checked=followers.embedder is not None)
        self.face: Detection | None = None
        self.met: WeakSet[Track] = WeakSet()
        self.origins: WeakKeyDictionary[Track, float] = WeakKeyDictionary()
        self.descriptor: Floats | None = None
        self.successor: Track | None = None
        self.follower: Follower | None = None
        self.cues: tuple[float, ...] = ()
        self._match: Match | None = None
        self._landmarks: tuple[Floats | None, float] = None, now

    @property
    def confidence(self) -> float:
        """The chance that the box is on this target."""
        if self.follower is None or not self._followers.faces:
            return self._present
        unconfirmed = self._now - self.seen > _UNCONFIRMED
        return min(self._present * self.continuity.chance, 0.49 if unconfirmed or self.covered else 1.0)

    @property
    def tracking(self) -> bool:
        return self.follower is not None and self.confidence >= CONFIDENT

    @property
    def state(self) -> State:
        if self.follower is None:
            return State.LOST
        return State.TRACKING if self.tracking else State.OCCLUDED if self.absence < _OCCLUSION else State.LOST

    @property
    def following(self) -> bool:
        return self.follower is not None

    @property
    def claim(self) -> tuple[bool, bool, float]:
        """Of two tracks on one face, the one with the greater claim is taken to be in front."""
        return bool(self.id), not self.covered, self._presence.odds

    @property
    def wants_check(self) -> bool:
        estimate = self.person.estimate
        little_known = estimate is None or estimate.quality < _WELL_KNOWN or not self.person.key
        return self._present >= CONFIDENT and self.continuity.wants_check(self._now, eager=little_known or not self.id)

    def start(self, frame: Frame, target: Box | Detection) -> None:
        """Follow a user's box or a detected face, with a follower that knows nothing else."""
        self.follower = self._followers.create(frame, target, self._key, self.person.own_link)
        self.box, self.absence, self.seen = self.follower.box, 0.0, self._now
        self.last_box = self.box
        self._restore(frame)

    def update(self, frame: Frame, now: float, *, sudden: bool) -> None:
        """`sudden`: the whole picture has just changed."""
        step, self._now, self.face = now - self._now, now, None
        self.absence, self.last_box = (0.0, self.box) if self.tracking else (self.absence + step, self.last_box)
        if self.follower is None and self.continuity.refuted:
            return  # long gone, so time changes nothing
        if self.state is State.LOST and not self.chosen:
            self.stop()
        if self.follower is None:
            self.continuity.update(None, 0.0, now, step, self.absence)
            return
        seen = self.follower.observe(frame, step, self.absence)
        self._present = self._presence.update(seen.cues if seen else None, step)
        self.cues, self._match = (seen.cues, seen.match) if seen else (self.cues, self._match)
        if self._followers.faces:
            self._carry_on(frame, step, sudden=sudden, familiar=bool(seen and seen.familiar))
        self.follower.learn(frame, self.confidence)
        if seen and self.tracking:
            self._followers.report(self._key, seen)
        self.box = self.follower.box
        if self._followers.faces:
            self._confirm(frame, seen.detection if seen else None)

    def look(self, frame: Frame) -> None:
        """Ask the detector for the face in the box."""
        follower = cast(FollowerOfFaces, self.follower)
        self.face = follower.detect(frame)
        self.box = follower.box
        if self.face:
            self._note(self.face, self._now)

    def take(self, frame: Frame, face: Detection, seen: float, then: Box | None) -> None:
        """Association has given it a face of `frame`, which is of the time `seen`. Its box was `then` on that face."""
        if self.follower is None:
            self.start(frame, face)
        elif face is not self.face:
            if then:
                face = face.moved(*np.subtract(self.box.centre, then.centre))
            cast(FollowerOfFaces, self.follower).correct(frame, face)
            self.box = self.follower.box
            if self._present < CONFIDENT:
                self._restore(frame)
        self._note(face, seen)

    def stop(self) -> None:
        """Free the follower, which is a hundred times the size of the rest. Only a scan finds the target again."""
        if self.follower is not None:
            self.follower, self._present, self.covered = None, 0.0, False
            self.person.leave()

    def refute(self) -> None:
        """The face in its box is somebody else's."""
        self.person.doubt()
        self.continuity.refute()
        self.absence = max(self.absence, _OCCLUSION)
        if not self.chosen:
            self.stop()

    def absorb(self, other: Track) -> None:
        """The other track is a second one of this person, and ends."""
        self.person.absorb(other.person)
        for track in list(other.met):
            self.met.add(track)
            track.met.add(self)
        self.born, other.successor = min(self.born, other.born), self

    def rescale(self, fx: float, fy: float) -> None:
        self.box, self.last_box = self.box.rescaled(fx, fy), self.last_box.rescaled(fx, fy)
        self.continuity.update(None, 0.0, self._now, 0.0, 0.0)
        if self.follower:
            self.follower.rescale(fx, fy)

    def target(self) -> Target:
        self.person.recognise()
        box, (landmarks, until), person = self.box, self._landmarks, self.person
        result = Result(box, self.confidence, self.state, self._match.case_id if self._match else None)
        placed = None
        if landmarks is not None and self.tracking and self._now <= until:
            placed = np.asarray(landmarks * (box.w, box.h) + box.centre, np.float32)
        return Target(self.id, result, placed, person.key, person.name, person.certainty * self.continuity.chance)

    def _carry_on(self, frame: Frame, step: float, *, sudden: bool, familiar: bool) -> None:
        """Weigh whether the follower's new box shows the same person as the last."""
        box, present = cast(Follower, self.follower).box, self._present >= CONFIDENT
        move = move_odds(self.last_box, box, self.absence or step) if present else 0.0
        self.continuity.update(self._window(frame), move, self._now, step, self.absence, sudden=sudden)
        if not present:
            self.continuity.note_hidden(self.absence, step)
        elif familiar and not self.continuity.checked:  # the best evidence without the network
            self.continuity.confirm(UNBROKEN, self._now)

    def _confirm(self, frame: Frame, face: Detection | None) -> None:
        """Note what the detector saw, and have it look now if a check needs its landmarks."""
        self.face = face
        if face:
            self._note(face, self._now)
        elif self.continuity.open and self.wants_check:
            self.look(frame)
        covered = self.tracking and self._match is not None and self._match.similarity >= COVERED
        self._followers.link.note_frame(self._key, self._match if self.tracking else None, covered)

    def _window(self, frame: Frame) -> Floats:
        return window_at(frame, cast(FollowerOfFaces, self.follower).place)

    def _note(self, face: Detection, seen: float) -> None:
        self.seen, self.sightings = max(self.seen, seen), self.sightings + 1
        if face.landmarks is not None:
            self._landmarks = (face.landmarks - self.box.centre) / self.box[2:], self._now + _LANDMARKS_LAST

    def _restore(self, frame: Frame) -> None:
        assert self.follower is not None
        self._presence = Presence(self.follower.model)
        self._present = self._presence.update(None, 0.0)
        if self._followers.faces:
            self.continuity.restart(self._window(frame))
