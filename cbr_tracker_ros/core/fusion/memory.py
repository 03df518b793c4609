"""Whom the tracker follows: the views of this track, and this person's cases from earlier ones."""

import numpy as np

from cbr_tracker_ros.core.casebase.cases import DESCRIPTOR_SIZE, CaseBase, Match, View
from cbr_tracker_ros.core.features.descriptor import SAME_PERSON
from cbr_tracker_ros.core.frame import Floats

_VIEWS = 128
_NOVEL = 0.8  # a view more like a remembered one than this adds nothing
_AGEING = 0.001  # added to every view's redundancy with each new one, so that old views give way in the end
# A case must be this like a trusted view before its person's other cases count as the target's.
_SURELY_SAME = SAME_PERSON + 0.22


class Memory:
    def __init__(self, first: View) -> None:
        self._identities = np.zeros((_VIEWS, DESCRIPTOR_SIZE), np.float32)
        self._identities[0], self._count = first.identity, 1
        self._redundancy = np.full(_VIEWS, -1.0)  # each view's similarity to the closest earlier one
        #: The case base's key for the target, once one of its cases has been recognised.
        self.person = ""
        self._recalled_from: CaseBase | None = None
        self._recalled: Floats = self._identities[:0]

    def likeness(self, view: View, cases: CaseBase) -> float:
        """The similarity to the closest remembered view or case of the target."""
        own = float((self._identities[: self._count] @ view.identity).max())
        if self.person and cases is not self._recalled_from:
            self._recalled_from = cases
            self._recalled = cases.identities[[person == self.person for person in cases.persons]]
        return max(own, float((self._recalled @ view.identity).max())) if len(self._recalled) else own

    def keep(self, view: View) -> None:
        """Remember a trusted view if it is new. When full, the view that added least makes room."""
        similarity = float((self._identities[: self._count] @ view.identity).max())
        if similarity < _NOVEL:
            row = self._count if self._count < _VIEWS else int(self._redundancy.argmax())
            self._count = min(self._count + 1, _VIEWS)
            self._redundancy[1:] += _AGEING
            self._identities[row], self._redundancy[row] = view.identity, similarity

    def recognise(self, view: View, match: Match | None) -> None:
        """Take the person of the case that a trusted view retrieved for the target, if they are surely the same."""
        if match and match.person != self.person and match.identity @ view.identity > _SURELY_SAME:
            self.person, self._recalled_from = match.person, None
