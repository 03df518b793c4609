"""How a target looked in one frame."""

from dataclasses import dataclass

from cbr_tracker_ros.core.frame import Floats, Frame
from cbr_tracker_ros.core.identity.faces import Face

DESCRIPTOR_VERSION = 1
DESCRIPTOR_SIZE = 128
PATCH_SIDE = 64


@dataclass(frozen=True, eq=False)
class View:
    """How a target looked in one frame. Both vectors have unit length, or are zero for a blank patch.

    descriptor: (DESCRIPTOR_SIZE,); a dot product says how alike two views look.
    identity:   (DESCRIPTOR_SIZE,); a dot product says whether two views show the same individual.
    patch:      (PATCH_SIDE, PATCH_SIDE) grey picture from which both come; shipped cases have none.
    face:       what the identity network made of it, if it looked.
    """

    descriptor: Floats
    identity: Floats
    patch: Frame | None = None
    face: Face | None = None

    @property
    def blank(self) -> bool:
        """Whether the patch shows nothing but one shade."""
        return not self.descriptor.any()
