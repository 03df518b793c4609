"""Who is on a crowd's books, under which id, and which of them is the main target."""

from collections.abc import Iterator

from cbr_tracker_ros.core.crowd.member import Member
from cbr_tracker_ros.core.crowd.overlap import collisions
from cbr_tracker_ros.core.crowd.targets import Targets

# Seconds.
_TRIAL = 0.22
_LONG_TRIAL = 0.6
_MAIN_GRACE = 0.5
_HURRY_AFTER_LOSS = 3.0
# Scans in a row that miss a face: one on trial is dropped; a tracker with no memory is doubted, and later stopped.
_MISSES_TO_FAIL_TRIAL = 2
_MISSES_TO_DOUBT = 3
_MISSES_TO_STOP = 50
_ABSENT_WITH_TRACKERS = 8


class Roster:
    """`members` runs from the oldest to the newest, and includes the absent and those on trial."""

    def __init__(self, ids: Iterator[int]) -> None:
        self.members: list[Member] = []
        self.main: Member | None = None
        self._ids = ids

    def in_view(self) -> list[Member]:
        return [member for member in self.members if member.in_view]

    def choose(self, member: Member | None) -> None:
        """Make `member` the main target for good, or with None return to the automatic choice."""
        if self.main is not None:
            self.main.chosen = False
        if member is not None:
            member.id = member.id or next(self._ids)
            member.chosen, self.main = True, member

    def remove(self, member: Member) -> None:
        self.members.remove(member)
        if member is self.main:
            self.main = None

    def merge(self, kept: Member, spare: Member) -> None:
        """They are two tracks of one person, so whoever was seen beside either is somebody else."""
        for other in spare.met:
            kept.met.add(other)
            other.met.add(kept)
        if spare is self.main:
            self.main = kept
        self.remove(spare)

    def collisions(self) -> Iterator[tuple[Member, Member]]:
        """Pairs of trackers on one face, the elder first. Each pair may be settled before the next is asked for."""
        tracking = [member for member in self.members if member.tracking]
        for a, b in collisions([member.box for member in tracking]):
            if all(member.tracking and member in self.members for member in (tracking[a], tracking[b])):
                yield tracking[a], tracking[b]

    def review(self, max_targets: int, max_absent: int) -> None:
        """End trials, keep within the limits, and name the main target."""
        in_view = self.in_view()
        for member in in_view:
            if member.tracking:
                member.accept()
            if member.misses >= _MISSES_TO_STOP and _doubted(member):
                member.give_up()
        for member in sorted(in_view, key=lambda member: member is not self.main)[max_targets:]:
            member.give_up()
        known = [member for member in self.members if member.id]
        for member in [member for member in self.members if not member.id]:
            self._judge(member, known)
        absent = [member for member in self.members if not member.in_view and member is not self.main]
        absent.sort(key=lambda member: member.absence)
        for member in absent[_ABSENT_WITH_TRACKERS:]:
            member.fade()
        for member in absent[max_absent:]:
            self.remove(member)
        self._name_main()

    def in_a_hurry(self) -> bool:
        """Whether a trial has just begun, or the main target has just gone."""
        if self.main is not None and not self.main.tracking and self.main.absence < _HURRY_AFTER_LOSS:
            return True
        return any(not member.id and member.age < _LONG_TRIAL for member in self.members)

    def targets(self) -> Targets:
        shown = {member: member.target() for member in self.in_view() if member.id}
        main = None if self.main is None else shown.get(self.main) or self.main.target()
        return Targets(sorted(shown.values(), key=lambda target: target.id), main)

    def _judge(self, newcomer: Member, known: list[Member]) -> None:
        """A face gets an id once it has been seen twice, and those whose it could be have had time to claim it."""
        if not newcomer.in_view or newcomer.misses >= _MISSES_TO_FAIL_TRIAL:
            self.remove(newcomer)
        elif newcomer.tracking and newcomer.sightings >= 2 and not newcomer.misses:
            doubtful = newcomer.contested or not newcomer.clear
            trial = _LONG_TRIAL if doubtful else _TRIAL * any(not member.tracking for member in known)
            if newcomer.age >= trial or not known:
                newcomer.id = next(self._ids)

    def _name_main(self) -> None:
        """The main target stays while it is there, unless it is a picture and somebody comes."""
        main = self.main
        stays = main is not None and not _doubted(main) and (main.in_view or main.absence < _MAIN_GRACE)
        if main and (main.chosen or (stays and not main.lifeless)):
            return
        sure = [member for member in self.members if member.id and member.tracking and not member.misses]
        sure = [member for member in sure if not member.lifeless] or ([] if stays else sure)
        self.main = max(sure, key=lambda member: member.box.side, default=main)


def _doubted(member: Member) -> bool:
    return member.supervised and member.misses >= _MISSES_TO_DOUBT
