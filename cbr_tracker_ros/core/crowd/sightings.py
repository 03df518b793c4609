"""What a scan says about those who are being tracked."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from cbr_tracker_ros.core.box import Box
from cbr_tracker_ros.core.crowd.likeness import Impression, impression_of
from cbr_tracker_ros.core.crowd.member import Member
from cbr_tracker_ros.core.crowd.overlap import in_the_clear, pair_up
from cbr_tracker_ros.core.detection.base import Detection
from cbr_tracker_ros.core.features.kinship import MAYBE_SAME
from cbr_tracker_ros.core.frame import Frame

_SLIPPED = 0.5  # the overlap with its face below which a supervised tracker is put back on it
_WIDENED = 1.2  # a face that widens so much during its trial is coming out from behind something


@dataclass(frozen=True, eq=False)
class Sighting:
    """A face that a scan found.

    clear: nothing seems to cut it. Halves of faces look alike, so only these are learned.
    owner: the member whose tracker was on it.
    """

    face: Detection
    impression: Impression
    clear: bool
    owner: Member | None


def take_in(frame: Frame, faces: Sequence[Detection], tracked: Mapping[Member, Box]) -> list[Sighting]:
    """Pair faces with the boxes that members had in that frame, and tell each member that it has been seen."""
    image = Box.of_frame(frame)
    faces = [face for face in faces if face.box.w >= 1 and face.box.h >= 1 and face.box.share_inside(image) > 0.1]
    boxes, members = [face.box for face in faces], list(tracked)
    pairs, sightings = pair_up(boxes, list(tracked.values())), []
    for index, (face, clear) in enumerate(zip(faces, in_the_clear(boxes, image), strict=True)):
        impression, owner = impression_of(frame, face.box), members[pairs[index]] if index in pairs else None
        if owner and owner.supervised and owner.misses and owner.likeness.resemblance(impression) < MAYBE_SAME:
            owner.give_up()
            owner = None
        sightings.append(Sighting(face, impression, clear, owner))
        if owner:
            _confirm(frame, owner, tracked[owner], sightings[-1])
    return sightings


def _confirm(frame: Frame, owner: Member, box: Box, sighting: Sighting) -> None:
    face, slipped = sighting.face, box.overlap(sighting.face.box) < _SLIPPED
    emerging = not owner.id and (slipped or face.box.w > _WIDENED * box.w)
    if emerging or (sighting.clear and not owner.clear and not owner.chosen):
        owner.begin(frame, box := face.box, sighting.impression, clear=sighting.clear)
    elif slipped and owner.supervised:
        owner.restart(frame, box := face.box)
    owner.note_sighting(face, box)
