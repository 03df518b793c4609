"""The views that a track retains of its own target, between two rounds of case-base maintenance."""

import numpy as np

from cbr_tracker_ros.core.box import Box
from cbr_tracker_ros.core.casebase.cases import Match
from cbr_tracker_ros.core.features.case_fit import adapted_case
from cbr_tracker_ros.core.features.view import View
from cbr_tracker_ros.core.features.window import cut
from cbr_tracker_ros.core.frame import Floats, Frame
from cbr_tracker_ros.core.trackers.search import search_case

CAPACITY = 64
_PICTURE_SIDE = 112
_BOX_IN_PICTURE = Box(32, 32, 48, 48)
_PICTURE_REACH = 8
# The overlap from which tracking back has arrived.
_SAME_PLACE = 0.8


class OwnViews:
    """Trusted views: the one that the user gave, and those that were tracked back to a trusted one."""

    def __init__(self, frame: Frame, box: Box, view: View) -> None:
        self._kept: list[tuple[View, Frame]] = []
        self.add(frame, box, view)

    def add(self, frame: Frame, box: Box, view: View, angle: float = 0.0) -> None:
        """When full, the view most like another gives way. The first never does."""
        if len(self._kept) == CAPACITY:
            to_earlier = np.tril(self._descriptors @ self._descriptors.T, -1).max(axis=1)
            del self._kept[1 + int(to_earlier[1:].argmax())]
        around = box.grown(_PICTURE_SIDE / _BOX_IN_PICTURE.w)
        picture = cut(frame, around, (_PICTURE_SIDE, _PICTURE_SIDE), angle, grey=True)
        self._kept.append((view, picture))
        self._descriptors: Floats = np.array([view.descriptor for view, _ in self._kept])

    def adapt(self, view: View, match: Match | None) -> Floats:
        """A descriptor mixed from the matched case and these views; those most like `view` weigh most."""
        descriptors = np.vstack([self._descriptors, match.descriptor]) if match else self._descriptors
        return adapted_case(descriptors, view.descriptor)

    def similarity(self, view: View) -> float:
        return float((self._descriptors @ view.descriptor).max())

    def verifies(self, view: View) -> bool:
        """Whether a search for `view` in the picture around the most similar trusted view ends on that view's box."""
        _, picture = self._kept[int((self._descriptors @ view.descriptor).argmax())]
        found = search_case(picture, view.descriptor, _BOX_IN_PICTURE, _PICTURE_REACH)
        return found.box.overlap(_BOX_IN_PICTURE) >= _SAME_PLACE
