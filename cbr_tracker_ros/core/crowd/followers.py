"""Makes each track's follower, for the tracker and the kind of target that were asked for."""

import math

from cbr_tracker_ros.core.box import Box
from cbr_tracker_ros.core.casebase.link import CaseLink, DoubtfulView
from cbr_tracker_ros.core.detection.base import Detection
from cbr_tracker_ros.core.detection.choice import create_detector
from cbr_tracker_ros.core.features.descriptor import COVERED, describe
from cbr_tracker_ros.core.frame import Frame
from cbr_tracker_ros.core.fusion.anchor import FaceAnchor
from cbr_tracker_ros.core.fusion.faces import FaceFollower
from cbr_tracker_ros.core.fusion.follower import Follower, Observation
from cbr_tracker_ros.core.fusion.rotated_box import RotatedBox
from cbr_tracker_ros.core.identity.embedder import create_embedder
from cbr_tracker_ros.core.result import CONFIDENT, State, TargetKind
from cbr_tracker_ros.core.trackers.base import Parts, Tracker
from cbr_tracker_ros.core.trackers.registry import tracker_class


class Followers:
    """What the tracks of one camera share. Only YuNet gives the landmarks that the identity network needs."""

    def __init__(self, tracker: str, kind: TargetKind, link: CaseLink) -> None:
        self.link, self.faces = link, kind is TargetKind.FACE
        self.detector = create_detector() if self.faces else None
        self._precise = self.detector if self.detector and self.detector.precise else None
        self.embedder = create_embedder() if self._precise else None
        self._tracker, self._kind = tracker, kind

    def with_landmarks(self, frame: Frame, face: Detection) -> Detection:
        """The identity network needs them, and a caller's own detector may give none."""
        if face.landmarks is not None or self._precise is None or self.embedder is None:
            return face
        return FaceAnchor(self._precise, detected=False).face_at(frame, RotatedBox(face.box)) or face

    def create(self, frame: Frame, start: Box | Detection, track: str, own: CaseLink) -> Follower:
        """From a user's box or a detected face. Where people are told apart, it gets their `own` cases."""
        link = own if self.embedder else self.link
        place = RotatedBox(start) if isinstance(start, Box) else RotatedBox(start.box.turned(start.roll), start.roll)
        anchor = FaceAnchor(self._precise, detected=not isinstance(start, Box)) if self._precise else None
        if self._tracker != "fused":
            # With the identity network, the track tells the case base what it sees, under the person's key.
            parts = Parts(self._kind, link, self.detector)
            return TrackerFollower(tracker_class(self._tracker)(parts), parts, anchor, frame, place)
        if self.faces:
            return FaceFollower(frame, place, link, anchor, sweeps=not self.embedder)
        from cbr_tracker_ros.core.objects.follower import ObjectFollower

        return ObjectFollower(frame, place.box, self.link, track)

    def report(self, track: str, seen: Observation) -> None:
        """Without the identity network, a face is learned from the views that no case covers, as `cbr` does it."""
        covered = seen.match is not None and seen.match.similarity >= COVERED
        if self.faces and not self.embedder and self._tracker == "fused" and seen.view and not covered:
            self.link.note_doubt(DoubtfulView(seen.view, self._kind, track, verified=False))


class TrackerFollower:
    """Any other tracker as a follower. Its one cue is its own confidence, and a scan puts it back on its face."""

    model = "own_confidence"

    def __init__(
        self, tracker: Tracker, parts: Parts, anchor: FaceAnchor | None, frame: Frame, place: RotatedBox
    ) -> None:
        self._tracker, self._parts, self._anchor = tracker, parts, anchor
        self.box, self._angle, self._tracking = place.upright(), place.angle, True
        tracker.init(frame, self.box)

    @property
    def place(self) -> RotatedBox:
        return RotatedBox(self.box.turned(self._angle), self._angle)

    def observe(self, frame: Frame, step: float, absence: float) -> Observation:
        result = self._tracker.update(frame)
        self.box, self._tracking = result.box, result.state is State.TRACKING
        chance = min(max(result.confidence, CONFIDENT + 1e-3 if self._tracking else 1e-4), 1 - 1e-4)
        view = describe(frame, self.box, self._parts.kind)
        odds = math.log(chance / (1 - chance))
        return Observation((odds if self._tracking else min(odds, -1e-3),), view, self._parts.link.cases.retrieve(view))

    def learn(self, frame: Frame, confidence: float) -> None:
        """The tracker has learned by its own rules."""

    def detect(self, frame: Frame) -> Detection | None:
        return self._anchor.face_at(frame, self.place) if self._anchor else None

    def correct(self, frame: Frame, face: Detection) -> None:
        if not self._tracking or self.box.overlap(face.box) < 0.5:
            self.box, self._tracking = face.box, True
            self._tracker.init(frame, face.box)

    def rescale(self, fx: float, fy: float) -> None:
        """The tracker notices by itself."""
