"""How a target looked in one frame."""

from dataclasses import dataclass, replace

from cbr_tracker_ros.core.frame import Floats, Frame
from cbr_tracker_ros.core.identity.faces import Face

DESCRIPTOR_VERSION = 1
DESCRIPTOR_SIZE = 128
PATCH_SIDE = 64


@dataclass(frozen=True, eq=False)
class View:
    """How a target looked in one frame.

    descriptor: (DESCRIPTOR_SIZE,), of length 1, or zero for a blank patch; a dot product says how alike two views look.
    patch:      (PATCH_SIDE, PATCH_SIDE) grey picture from which it comes; shipped cases have none.
    face:       what the identity network made of it, if it looked.
    jpeg:       the face's aligned picture, once the view is `packed`.
    """

    descriptor: Floats
    patch: Frame | None = None
    face: Face | None = None
    jpeg: bytes = b""

    def packed(self) -> "View":
        """With the face's picture as a JPEG, at a seventh of the size."""
        import cv2  # slow, and `--help` does without

        if self.face is None or self.face.picture is None:
            return self
        jpeg = cv2.imencode(".jpg", self.face.picture, (cv2.IMWRITE_JPEG_QUALITY, 95))[1].tobytes()
        return replace(self, face=replace(self.face, picture=None), jpeg=jpeg)

    @property
    def blank(self) -> bool:
        """Whether the patch shows nothing but one shade."""
        return not self.descriptor.any()
