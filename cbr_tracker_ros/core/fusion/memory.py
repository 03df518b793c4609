"""Whom the tracker follows: the views of this track, and this person's cases from earlier ones."""

import numpy as np

from cbr_tracker_ros.core.casebase.cases import DESCRIPTOR_SIZE, CaseBase, View
from cbr_tracker_ros.core.features.descriptor import SAME_PERSON
from cbr_tracker_ros.core.frame import Floats

_VIEWS = 128
_NOVEL = 0.85  # a view more like a remembered one than this adds nothing
# A case must be this like one of the track's views before its person's other cases count as the target's.
_SURELY_SAME = SAME_PERSON + 0.22


class Memory:
    def __init__(self, first: View) -> None:
        self._views = np.zeros((_VIEWS, DESCRIPTOR_SIZE), np.float32)
        self._views[0], self._count = first.identity, 1
        self._redundancy = np.full(_VIEWS, -1.0)  # each view's similarity to the closest earlier one
        self._cases: CaseBase | None = None
        self._person = ""
        self._recalled: Floats = self._views[:0]

    def likeness(self, view: View) -> float:
        """The similarity to the closest remembered view."""
        own = float((self._views @ view.identity).max())
        return max(own, float((self._recalled @ view.identity).max())) if len(self._recalled) else own

    def keep(self, view: View) -> None:
        """Remember a trusted view if it is new. When full, the view that added least makes room."""
        similarity = float((self._views @ view.identity).max())
        if similarity < _NOVEL:
            row = self._count if self._count < _VIEWS else int(self._redundancy.argmax())
            self._count += 1
            self._redundancy[1:] += 1 / (10 * _VIEWS)  # old views give way in the end
            self._views[row], self._redundancy[row] = view.identity, similarity

    def recall(self, cases: CaseBase, view: View, case_id: int | None, person: str) -> None:
        """Take in the cases of `person`, if the case that a trusted view retrieved surely shows the target."""
        changed = cases is not self._cases
        if person and person != self._person and cases.identities[cases.ids == case_id][0] @ view.identity > _SURELY_SAME:
            self._person, changed = person, True
        if changed:
            self._cases = cases
            rows = [row for row, name in enumerate(cases.persons) if name == self._person] if self._person else []
            self._recalled = cases.identities[rows]
