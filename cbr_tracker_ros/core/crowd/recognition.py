"""Whose face is this? The crowd shortlists by likeness, and a tracker that remembers its target examines the list."""

from collections.abc import Sequence
from typing import NamedTuple

from cbr_tracker_ros.core.crowd.member import Member
from cbr_tracker_ros.core.crowd.sightings import Sighting
from cbr_tracker_ros.core.features.kinship import SAME_PERSON, same_person_among
from cbr_tracker_ros.core.frame import Frame

# Seconds for which a new track may yet prove to be somebody's return, and for which a loss counts as recent.
_YOUNG = 3.0
_RECENT = 2.0
_SHORTLISTED = 2

_FOR_A_CUT_FACE = 0.05  # the further kinship that its claim needs
_HALF_HIDDEN = 0.15  # the kinship that somebody may lack who is just coming out from behind something
# Somebody who has only just gone is the likeliest to return, however many went earlier.
_RIVALS_OF_THE_RECENT = 16
#: The strength that settles a claim without the tracker's word, or against somebody who has an id.
CONCLUSIVE = 0.05


class Claim(NamedTuple):
    strength: float
    member: Member
    sighting: Sighting


def claims_on(sighting: Sighting, missing: Sequence[Member]) -> list[Claim]:
    """The claims that are worth examining, from those of `missing` whose face this could be."""
    owner, claims = sighting.owner, []
    held = -1.0 if owner is None else owner.likeness.resemblance(sighting.impression)
    for member in missing:
        second_track = owner is not None and _may_be_one(member, owner)
        if second_track or held < SAME_PERSON or member.absence < _RECENT:
            likeness = member.likeness.resemblance(sighting.impression)
            if second_track or likeness > held:
                strength = strength_of(member, likeness, len(missing)) - _FOR_A_CUT_FACE * (not sighting.clear)
                claims.append(Claim(strength, member, sighting))
    claims.sort(key=lambda claim: -claim.strength)
    return [c for rank, c in enumerate(claims) if c.member.chosen or (rank < _SHORTLISTED and _is_worth_a_look(c))]


def press(frame: Frame, claims: Sequence[Claim]) -> set[Sighting]:
    """Suggest each face to its claimants, or put a claimant's tracker straight on it. Returns the faces so taken."""
    taken: dict[Sighting, Member] = {}
    for strength, member, sighting in sorted(claims, key=lambda claim: -claim.strength):
        if _settles(strength, member, sighting) and sighting not in taken and member not in taken.values():
            member.restart(frame, sighting.face.box)
            taken[sighting] = member
    for member in {claim.member for claim in claims} - set(taken.values()):
        member.suggest([c.sighting.face for c in claims if c.member is member and c.sighting not in taken])
    return set(taken)


def strength_of(member: Member, likeness: float, missing: int) -> float:
    """Positive for a plausible claim by one of so many `missing` people."""
    rivals = min(missing, _RIVALS_OF_THE_RECENT) if member.absence < _RECENT else missing
    return likeness - same_person_among(rivals)


def _is_worth_a_look(claim: Claim) -> bool:
    return claim.strength > (-_HALF_HIDDEN if claim.member.absence < _RECENT else 0)


def _settles(strength: float, member: Member, sighting: Sighting) -> bool:
    """Whether to restart the tracker on the face. An owner shows that a first suggestion has been let pass."""
    if member.faded:
        return strength > 0 and sighting.owner is not None
    had_its_turn = not member.tracker.remembers or (sighting.owner is not None and not member.chosen)
    return strength >= CONCLUSIVE and had_its_turn


def _may_be_one(member: Member, owner: Member) -> bool:
    """Whether `owner` could be a second track of `member`'s person."""
    return owner not in member.met and not owner.chosen and (member.chosen or owner.age < min(_YOUNG, member.age))
