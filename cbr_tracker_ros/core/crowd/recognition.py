"""Whose face is this? The crowd shortlists by likeness, and a tracker that remembers its target has the last word."""

from collections.abc import Sequence
from dataclasses import dataclass

from cbr_tracker_ros.core.crowd.member import Member
from cbr_tracker_ros.core.detection.base import Detection
from cbr_tracker_ros.core.features.descriptor import SAME_PERSON
from cbr_tracker_ros.core.frame import Floats, Frame

#: The likeness below which a face is somebody else's.
MAYBE_SAME = 0.6 * SAME_PERSON
# Seconds for which a new track may yet prove to be somebody's return, and for which a loss counts as recent.
_YOUNG = 3.0
_RECENT = 2.0
# Added to the likeness of somebody who was lost a moment ago, close to where the face is.
_CONTINUITY = 0.15
_NEARBY = 1.5  # face sides
_SHORTLISTED = 2


@dataclass(frozen=True, eq=False)
class Sighting:
    """A face that a scan found, and the member whose tracker was on it."""

    face: Detection
    identity: Floats
    owner: Member | None


def claimants(sighting: Sighting, missing: Sequence[Member]) -> list[tuple[float, Member]]:
    """Those of `missing` whose face this could be, each with its claim, the strongest first."""
    owner = sighting.owner
    claims = [(_claim(member, sighting), member) for member in missing if _may_contest(member, owner)]
    if owner is not None:
        held = owner.likeness.resemblance(sighting.identity)
        claims = [(claim, member) for claim, member in claims if claim > held or _may_be_one(member, owner)]
    claims.sort(key=lambda pair: -pair[0])
    return [
        (claim, member)
        for rank, (claim, member) in enumerate(claims)
        if member.chosen or (rank < _SHORTLISTED and claim >= MAYBE_SAME)
    ]


def hand_over(frame: Frame, claims: dict[Sighting, list[tuple[float, Member]]]) -> set[Sighting]:
    """Suggest faces to trackers that remember, and restart the others on their best. Returns the faces so taken."""
    wanted: dict[Member, list[Sighting]] = {}
    taken: set[Sighting] = set()
    offers = [(claim, member, sighting) for sighting, rivals in claims.items() for claim, member in rivals]
    for claim, member, sighting in sorted(offers, key=lambda offer: -offer[0]):
        if member.tracker.remembers:
            wanted.setdefault(member, []).append(sighting)
        elif claim >= SAME_PERSON and sighting not in taken and member.misses:
            member.restart(frame, sighting.face.box)
            taken.add(sighting)
    for member, sightings in wanted.items():
        member.suggest([sighting.face for sighting in sightings])
    return taken


def _may_contest(member: Member, owner: Member | None) -> bool:
    return owner is None or member.chosen or member.absence < _RECENT or _may_be_one(member, owner)


def _may_be_one(member: Member, owner: Member) -> bool:
    """Whether `owner` could be a second track of `member`'s person."""
    return owner not in member.met and not owner.chosen and (member.chosen or owner.age < min(_YOUNG, member.age))


def _claim(member: Member, sighting: Sighting) -> float:
    face = sighting.face.box
    nearby = member.absence < _RECENT and face.share_inside(member.box.grown(1 + 2 * _NEARBY)) > 0.5
    return member.likeness.resemblance(sighting.identity) + _CONTINUITY * nearby
