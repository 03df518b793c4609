"""Whose face is this? The crowd shortlists by likeness, and a tracker that remembers its target examines the list."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from cbr_tracker_ros.core.box import Box
from cbr_tracker_ros.core.crowd.likeness import MAYBE_SAME, identity_of
from cbr_tracker_ros.core.crowd.member import Member
from cbr_tracker_ros.core.crowd.sightings import Sighting
from cbr_tracker_ros.core.frame import Frame

# Seconds for which a new track may yet prove to be somebody's return, and for which a loss counts as recent.
_YOUNG = 3.0
_RECENT = 2.0
_NEARBY = 4.0  # how far a lost box is grown to hold the faces that are close to it
_SHORTLISTED = 2

# A claim's strength is the likeness above MAYBE_SAME, with these added or taken off.
_FOR_CONTINUITY = 0.1
_FOR_A_CUT_FACE = 0.15
_FOR_TWICE_AS_MANY_MISSING = 0.055
# The strength that settles a claim without the tracker's word.
_CONCLUSIVE = 0.2


class Claim(NamedTuple):
    strength: float
    member: Member
    sighting: Sighting


def claims_on(sighting: Sighting, missing: Sequence[Member]) -> list[Claim]:
    """The claims that are worth examining, from those of `missing` whose face this could be."""
    owner, claims = sighting.owner, []
    for member in missing:
        second_track = owner is None or _may_be_one(member, owner)
        if second_track or member.chosen or member.absence < _RECENT:
            likeness = member.likeness.resemblance(sighting.identity)
            if second_track or (owner and likeness > owner.likeness.resemblance(sighting.identity)):
                strength = _strength(member, likeness, sighting.face.box, len(missing))
                claims.append(Claim(strength - _FOR_A_CUT_FACE * (not sighting.clear), member, sighting))
    claims.sort(key=lambda claim: -claim.strength)
    return [c for rank, c in enumerate(claims) if c.member.chosen or (rank < _SHORTLISTED and c.strength > 0)]


def press(frame: Frame, claims: Sequence[Claim]) -> set[Sighting]:
    """Suggest each face to its claimants, or put a claimant's tracker straight on it. Returns the faces so taken.

    A tracker that remembers is restarted only when it has let a first suggestion pass, so that the face has an owner.
    """
    taken: dict[Sighting, Member] = {}
    for strength, member, sighting in sorted(claims, key=lambda claim: -claim.strength):
        had_its_turn = not member.tracker.remembers or (sighting.owner is not None and not member.chosen)
        if strength >= _CONCLUSIVE and had_its_turn and sighting not in taken and member not in taken.values():
            member.restart(frame, sighting.face.box)
            taken[sighting] = member
    for member in {claim.member for claim in claims} - set(taken.values()):
        member.suggest([c.sighting.face for c in claims if c.member is member and c.sighting not in taken])
    return set(taken)


def is_plausible(frame: Frame, member: Member, missing: int) -> bool:
    """Whether the face on which a tracker has come back may be its own, as one of so many who were missing."""
    likeness = member.likeness.resemblance(identity_of(frame, member.box))
    return _strength(member, likeness, member.box, missing) > 0


def _may_be_one(member: Member, owner: Member) -> bool:
    """Whether `owner` could be a second track of `member`'s person."""
    return owner not in member.met and not owner.chosen and (member.chosen or owner.age < min(_YOUNG, member.age))


def _strength(member: Member, likeness: float, face: Box, missing: int) -> float:
    """The more people are missing, the likelier it is that one of them resembles a stranger by chance."""
    continuous = member.absence < _RECENT and face.share_inside(member.box.grown(_NEARBY)) > 0.5
    return likeness - MAYBE_SAME + _FOR_CONTINUITY * continuous - _FOR_TWICE_AS_MANY_MISSING * math.log2(missing)
