"""Follows every face in one camera's frames, each under a lasting id."""

import itertools
import weakref
from collections import deque
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from cbr_tracker_ros.core.box import Box, checked_box
from cbr_tracker_ros.core.casebase.link import CaseLink
from cbr_tracker_ros.core.crowd.likeness import Impression, impression_of
from cbr_tracker_ros.core.crowd.member import Member
from cbr_tracker_ros.core.crowd.overlap import collisions, pair_up
from cbr_tracker_ros.core.crowd.pace import Clock, Pace
from cbr_tracker_ros.core.crowd.recognition import CONCLUSIVE, claims_on, press, strength_of
from cbr_tracker_ros.core.crowd.roster import Roster
from cbr_tracker_ros.core.crowd.settings import CrowdSettings
from cbr_tracker_ros.core.crowd.sightings import Sighting, take_in
from cbr_tracker_ros.core.crowd.targets import Targets
from cbr_tracker_ros.core.detection.base import Detection
from cbr_tracker_ros.core.detection.choice import create_detector
from cbr_tracker_ros.core.features.kinship import MAYBE_SAME
from cbr_tracker_ros.core.frame import Frame, checked_frame
from cbr_tracker_ros.core.result import TargetKind
from cbr_tracker_ros.core.trackers.base import Parts
from cbr_tracker_ros.core.trackers.registry import tracker_class

# A weaker detection can confirm or bring back a target, but starts none.
_SURE_FACE = 0.7
_SCANS_AWAITED = 16
_INSIDE = 0.95  # of a box
# Seconds for which a lost tracker searches by itself. A weak detector misses turned faces, so scans help less.
_PATIENCE, _PATIENCE_WITH_A_WEAK_DETECTOR = 2.0, 10.0


class Crowd:
    """Call `update` on each frame; when `wants_detection`, scan that frame and `offer` the result, now or later.

    One thread at a time may use it. Assign `settings` to change the live ones.
    """

    def __init__(self, settings: CrowdSettings, link: CaseLink) -> None:
        self.settings = settings
        self._make = tracker_class(settings.tracker)
        kind = TargetKind(settings.target)
        self._finds_faces = kind is TargetKind.FACE
        detector = create_detector() if self._make.detects and self._finds_faces else None
        self._parts = Parts(kind, link, detector, searches=False)
        self._patience = _PATIENCE if detector and detector.precise else _PATIENCE_WITH_A_WEAK_DETECTOR
        self._ids = itertools.count(1)
        self._clock = Clock()
        self.reset()

    def reset(self) -> None:
        """Forget everybody. Ids are not used again."""
        self._roster = Roster(self._ids)
        self._pace = Pace()
        self._awaited: deque[tuple[weakref.ref[Frame], dict[Member, Box]]] = deque(maxlen=_SCANS_AWAITED)

    def warm_up(self) -> None:
        """Compile and load what tracking, a loss and a return need, so that no frame waits for it."""
        colour = np.random.default_rng(0).integers(0, 256, (120, 160, 3), np.uint8)
        box, parts = Box(60.0, 40.0, 40.0, 40.0), replace(self._parts, link=CaseLink(self._parts.link.cases))
        for frame in (colour, colour[..., 0].copy()):
            member = Member(partial(self._make, parts), Clock(), self._patience)
            impression = impression_of(frame, box)
            member.begin(frame, box, impression, clear=True)
            member.likeness.resemblance(impression)
            member.chosen = True
            for shown in [frame] * 4 + [frame[::-1].copy()] * 12 + [frame] * 4:
                member.suggest([Detection(box, 1.0)])
                member.update(shown)

    def update(self, frame: Frame, seconds: float) -> Targets:
        """Follow everybody into the next frame. `seconds` is its time on any clock."""
        frame, roster = checked_frame(frame), self._roster
        self._clock.advance(seconds)
        for member in roster.members:
            member.update(frame)
        self._check_returns(frame)
        for elder, younger in roster.collisions():
            self._settle(frame, elder, younger)
        roster.review(self.settings.max_targets, self.settings.max_absent)
        if self._finds_faces:
            self._pace.consider(frame, self._clock.now, self.settings.scan_interval, roster.in_a_hurry())
        if self._pace.due:
            self._awaited.appendleft((weakref.ref(frame), self._tracked_boxes()))
        return roster.targets()

    def wants_detection(self) -> bool:
        """Whether the frame last given to `update` should be scanned for faces."""
        return self._pace.due

    def offer(self, frame: Frame, detections: Sequence[Detection]) -> None:
        """Take the faces found in `frame`, which may be some frames old. They count from the next `update`."""
        if not self._finds_faces:
            return
        frame = checked_frame(frame)
        self._pace.note_answer()
        then = next((boxes for asked, boxes in self._awaited if asked() is frame), {})
        tracked = {member: then.get(member, box) for member, box in self._tracked_boxes().items()}
        self._assign(frame, take_in(frame, detections, tracked))

    def follow(self, frame: Frame, box: Iterable[float]) -> int:
        """Make what `box` holds the main target, even while it is lost, and return its id.

        A face that is already followed keeps its id. An earlier box ends here, unless it has proved to be a face.
        """
        frame, roster = checked_frame(frame), self._roster
        box = checked_box(box, frame)
        if roster.main is not None and not roster.main.sightings:
            roster.remove(roster.main)
        impression = impression_of(frame, box)
        there = [member for member in roster.in_view() if collisions([box, member.box])]
        member = next((known for known in there if known.likeness.resemblance(impression) >= MAYBE_SAME), None)
        if member is None:
            member = self._enrol(frame, box, clear=True)
        else:
            member.restart(frame, box)
        for other in there:
            if other is not member:
                other.give_up()
        roster.choose(member)
        return member.id

    def select(self, target_id: int) -> None:
        """Make that target the main one, even while it is lost. For faces, 0 returns to the automatic choice."""
        known = {member.id: member for member in self._roster.members if member.id}
        if target_id and target_id not in known:
            raise ValueError(f"there is no target with the id {target_id}")
        if target_id or self._finds_faces:
            self._roster.choose(known.get(target_id))

    def forget(self, person: str) -> None:
        """Drop the id and the memory of everybody who may be the case base's `person`, or cannot be told from them."""
        known = [Impression(signature) for signature in self._parts.link.cases.signatures_of(person)]
        for member in list(self._roster.members):
            if known:
                suspected = not self._finds_faces or max(map(member.likeness.resemblance, known)) >= MAYBE_SAME
            else:
                suspected = not member.in_view
            if suspected:
                self._roster.remove(member)
        self._awaited.clear()

    def _check_returns(self, frame: Frame) -> None:
        """Each tracker knows only its own target. The crowd knows how many others a face could belong to."""
        members = self._roster.members
        for member in (member for member in members if member.returned):
            others = [other for other in members if other.tracking and other is not member]
            holders = [others[index] for index in pair_up([member.box], [other.box for other in others]).values()]
            taken = any(holder.id for holder in holders)
            at_the_edge = member.box.share_inside(Box.of_frame(frame)) < _INSIDE  # where halves of faces look alike
            turned_away = not (holders or member.tracker.detection or at_the_edge)
            if member.needs_proof(turned_away=turned_away, taken=taken):
                face = member.tracker.detection or member  # a tracker's own box is fitted to look like its target
                likeness = member.likeness.resemblance(impression_of(frame, face.box))
                if strength_of(member, likeness, len(members) - len(others)) <= CONCLUSIVE * taken:
                    member.give_up()

    def _settle(self, frame: Frame, elder: Member, younger: Member) -> None:
        """Two trackers are on one face: they are two tracks of one person, or one has strayed from its own."""
        if younger not in elder.met and (elder.returned or younger.returned or not younger.id):
            kept, spare = (younger, elder) if younger.chosen else (elder, younger)
            self._roster.merge(kept, spare)
        else:
            min(younger, elder, key=lambda rival: rival.likeness.resemblance(impression_of(frame, rival.box))).give_up()

    def _assign(self, frame: Frame, sightings: list[Sighting]) -> None:
        """Offer each face to those who are missing, and put one that nobody holds on trial."""
        owners = {sighting.owner for sighting in sightings if sighting.owner is not None}
        unseen = [member for member in self._roster.members if member not in owners]
        for member in unseen:
            member.misses += 1
        missing = [member for member in unseen if member.id and (member.supervised or not member.tracking)]
        claims = {sighting: claims_on(sighting, missing) for sighting in sightings}
        taken = press(frame, list(itertools.chain(*claims.values())))
        for sighting in sightings:
            owner = sighting.owner
            if not owner and sighting not in taken and self._has_room_for(sighting.face):
                owner = self._enrol(frame, sighting.face.box, clear=sighting.clear)
                owner.note_sighting(sighting.face, owner.box)
                owners.add(owner)
            elif owner:
                owner.contested = bool(claims[sighting])
                if not owner.contested and (sighting.clear or not owner.clear):
                    owner.likeness.add(sighting.impression)
        for member in owners:
            member.met.update(owners - {member})

    def _has_room_for(self, face: Detection) -> bool:
        return face.score >= _SURE_FACE and len(self._roster.in_view()) < self.settings.max_targets

    def _enrol(self, frame: Frame, box: Box, *, clear: bool) -> Member:
        member = Member(partial(self._make, self._parts), self._clock, self._patience)
        member.begin(frame, box, impression_of(frame, box), clear=clear)
        self._roster.members.append(member)
        return member

    def _tracked_boxes(self) -> dict[Member, Box]:
        return {member: member.box for member in self._roster.members if member.tracking}
