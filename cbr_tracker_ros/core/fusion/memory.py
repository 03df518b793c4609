"""Whom the tracker follows: the views of this track, and this person's cases from earlier ones."""

import numpy as np

from cbr_tracker_ros.core.casebase.cases import DESCRIPTOR_SIZE, CaseBase, View
from cbr_tracker_ros.core.features.descriptor import SAME_PERSON
from cbr_tracker_ros.core.frame import Floats

_VIEWS = 128
_NOVEL = 0.8  # a view more like a remembered one than this adds nothing
_AGEING = 0.001  # added to every view's redundancy with each new one, so that old views give way in the end
# A case must be this like a trusted view before its person's other cases count as the target's.
_SURELY_SAME = SAME_PERSON + 0.13
_RECOGNISE_EVERY = 4


class Memory:
    def __init__(self, first: View) -> None:
        self._identities = np.zeros((_VIEWS, DESCRIPTOR_SIZE), np.float32)
        self._identities[0], self._count = first.identity, 1
        self._redundancy = np.full(_VIEWS, -1.0)  # each view's similarity to the closest earlier one
        #: The case base's key for the target, once one of its cases has been recognised.
        self.person = ""
        self._trusted = 0
        self._recalled_from: CaseBase | None = None
        self._recalled: Floats = self._identities[:0]

    def likeness(self, view: View) -> float:
        """The similarity to the closest view of this track."""
        return float((self._identities[: self._count] @ view.identity).max())

    def familiarity(self, view: View, cases: CaseBase) -> float:
        """The similarity to the closest case of the target's person, or 0 without any."""
        if not self.person:
            return 0.0
        if cases is not self._recalled_from:
            self._recalled_from = cases
            self._recalled = cases.identities[[person == self.person for person in cases.persons]]
        return float((self._recalled @ view.identity).max(initial=0.0))

    def keep(self, view: View) -> None:
        """Remember a trusted view if it is new. When full, the view that added least makes room."""
        similarity = self.likeness(view)
        if similarity < _NOVEL:
            row = self._count if self._count < _VIEWS else int(self._redundancy.argmax())
            self._count = min(self._count + 1, _VIEWS)
            self._redundancy[1:] += _AGEING
            self._identities[row], self._redundancy[row] = view.identity, similarity

    def recognise(self, view: View, cases: CaseBase) -> None:
        """Now and then, ask whose case a trusted view is most like, and take that person if it is surely the same."""
        self._trusted += 1
        if self._trusted % _RECOGNISE_EVERY == 1 and len(cases):
            similarities = cases.identities @ view.identity
            best = int(similarities.argmax())
            if similarities[best] > _SURELY_SAME and cases.persons[best] != self.person:
                self.person, self._recalled_from = cases.persons[best], None
