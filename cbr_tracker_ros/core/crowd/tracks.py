"""A camera's tracks: which there are, under which ids, and what a scan does to them."""

import itertools
from collections.abc import Sequence

from cbr_tracker_ros.core.box import Box
from cbr_tracker_ros.core.crowd.association import Assignment, Candidate, associate, nearness
from cbr_tracker_ros.core.crowd.followers import Followers
from cbr_tracker_ros.core.crowd.scans import Moment, Scan
from cbr_tracker_ros.core.crowd.settings import CrowdSettings
from cbr_tracker_ros.core.crowd.track import Track
from cbr_tracker_ros.core.detection.base import Detection
from cbr_tracker_ros.core.fusion.anchor import ON_THE_FACE
from cbr_tracker_ros.core.result import State

# A new track stays tentative for up to so many seconds, until no missing person is within these log-odds of it.
_TENTATIVE, _CLEAR_LEAD = 0.25, 2.0
_ORIGINS_LAST = 1.0  # seconds in which a new track may prove to continue another
_FACES_TRIED = 2  # in one scan, for a target that is followed alone


class Tracks:
    """`all` runs from the oldest to the newest, and includes the lost and the tentative."""

    def __init__(self, followers: Followers, settings: CrowdSettings) -> None:
        self.all: list[Track] = []
        self.settings = settings
        #: Whether faces start no tracks.
        self.closed = False
        self._followers, self._ids, self._turns = followers, itertools.count(1), itertools.count()

    def in_view(self) -> list[Track]:
        return [track for track in self.all if track.state is not State.LOST]

    def moment(self, now: float) -> Moment:
        return Moment(now, {track: track.box for track in self.all if track.following})

    def add(self, now: float) -> Track:
        self.all.append(Track(self._followers, now))
        return self.all[-1]

    def by_id(self, number: int) -> Track:
        for track in self.all:
            if track.id == number != 0:
                return track
        raise ValueError(f"there is no target with the id {number}")

    def confirm(self, track: Track) -> None:
        track.id = track.id or next(self._ids)

    def holders(self, face: Box, moment: Moment) -> dict[Track, Box]:
        """The tracks whose boxes were on that face. A user's box may be far looser than the face."""
        boxes = ((track, moment.boxes.get(track, track.box)) for track in self.all if track.following)
        return {
            track: box
            for track, box in boxes
            if box.overlap(face) > ON_THE_FACE or (track.chosen and face.share_inside(box) > 0.9)
        }

    def questioned(self, faces: Sequence[Detection], moment: Moment) -> list[Detection]:
        """The faces that are worth the identity network's time."""
        if not self._followers.embedder:
            return list(faces)
        missing = [track for track in self.all if not track.tracking]
        held, free = [], []
        for face in faces:
            holders = self.holders(face.box, moment)
            if len(holders) > 1 or any(track.wants_check or not track.tracking for track in holders):
                held.append(face)
            elif not holders and (
                face.score >= self.settings.min_score or any(nearness(t, face.box) > -_CLEAR_LEAD for t in missing)
            ):
                free.append(face)
        if self.closed and len(free) > _FACES_TRIED and missing:  # the nearest, and the others in turn
            nearest, *others = sorted(free, key=lambda face: -nearness(missing[0], face.box))
            free = [nearest, others[next(self._turns) % len(others)]]
        return held + free[: max(self.settings.max_targets - len(self.in_view()), 0)]

    def assign(self, scan: Scan, now: float) -> None:
        """Give each face to its track, or start one."""
        candidates = [Candidate(face, look, self.holders(face.box, scan.moment)) for face, look in scan.faces.items()]
        candidates = [each for each in candidates if each.look or any(track.tracking for track in each.holders)]
        assignments = associate(candidates, self.all, scan.moment.seconds) if candidates else []
        taken = {assignment.track for assignment in assignments}
        present: set[Track] = set()
        for assignment in assignments:
            track, duplicate = assignment.track, assignment.duplicate
            if track is None and assignment.candidate.detection.score < self.settings.min_score:
                continue  # too unsure a face to be somebody new, or to refute anybody
            if track and duplicate and duplicate not in taken:
                taken.add(duplicate)
                track = self._merge(track, duplicate)
            for holder in assignment.candidate.holders:
                if holder is not track and holder not in taken:
                    holder.refute()
            if track is None and not self.closed and len(self.in_view()) < self.settings.max_targets:
                track = self.add(now)
            if track:
                self._take(track, scan, assignment, now)
                present.add(track)
        for track in present:
            track.met |= present - {track}

    def resolve_overlaps(self) -> None:
        """A face that passes in front draws the hidden one's box along, so only one of them is claimed."""
        front: list[Track] = []
        for track in sorted((track for track in self.all if track.following), key=lambda t: t.claim, reverse=True):
            track.covered = any(track.box.overlap(other.box) > ON_THE_FACE for other in front)
            if track.tracking:
                front.append(track)

    def review(self, main: Track | None, now: float) -> None:
        """Confirm the tentative tracks that have waited long enough, drop the lost ones, and keep within the limits."""
        for track in self.all:
            if not track.id and track.tracking and track.sightings > 1 and now - track.born >= _TENTATIVE:
                self.confirm(track)
        for track in sorted(self.in_view(), key=lambda track: track is not main)[self.settings.max_targets :]:
            track.stop()
        absent = [track for track in self.all if not track.following and track is not main]
        known = sorted((track for track in absent if track.id), key=lambda track: track.absence)
        if dropped := set(absent).difference(known[: self.settings.max_absent]):
            self.all = [track for track in self.all if track not in dropped]

    def _merge(self, *twins: Track) -> Track:
        """The one that the user chose stays, or else the older id."""
        kept, spare = sorted(twins, key=lambda track: (not track.chosen, not track.id, track.id))
        kept.absorb(spare)
        self.all.remove(spare)
        return kept

    def _take(self, track: Track, scan: Scan, assignment: Assignment, now: float) -> None:
        (face, look, holders), seconds = assignment.candidate, scan.moment.seconds
        track.take(scan.frame, face, seconds, holders.get(track))
        if look and look.face:
            track.person.see(look, seconds)
        elif look:
            track.descriptor = look.descriptor
        if look and track not in holders:
            track.continuity.note_check(seconds)
        if now - track.born > _ORIGINS_LAST:
            track.origins.clear()
        if assignment.track is None:
            track.origins.update((other, odds) for other, odds in assignment.priors.items() if odds > -_CLEAR_LEAD)
            track.look(scan.frame)  # a second opinion, at another scale
        if look and assignment.track:
            track.continuity.confirm(assignment.odds, seconds)
        if track.sightings > 1 and look and assignment.lead >= _CLEAR_LEAD:
            self.confirm(track)
