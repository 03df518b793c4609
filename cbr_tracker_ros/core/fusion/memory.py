"""Whom the tracker follows: the views of this track, and this person's cases from earlier ones."""

import numpy as np

from cbr_tracker_ros.core.casebase.cases import CaseBase
from cbr_tracker_ros.core.features.kinship import kinships, same_person_among, signatures
from cbr_tracker_ros.core.features.view import View
from cbr_tracker_ros.core.frame import Floats

_VIEWS = 128
_NOVEL = 0.8  # a view more like a remembered one than this adds nothing
_AGEING = 0.001  # added to every view's redundancy with each new one, so that old views give way in the end
# A case needs this much more than the usual kinship to a trusted view before its person's cases count as the target's.
_SURELY = 0.05
_RECOGNISE_EVERY = 4
# The best of few views is less close than the best of many, for the target and for a stranger alike.
_GLIMPSE_ALLOWANCE, _FEW = 0.04, 24


class Memory:
    def __init__(self, first: View) -> None:
        self._signatures, self._count = signatures([first]).repeat(_VIEWS, axis=0), 1
        self._redundancy = np.full(_VIEWS, -1.0)  # each view's similarity to the closest earlier one
        #: The case base's key for the target, once one of its cases has been recognised.
        self.person = ""
        self._trusted = 0
        self._recalled_from: CaseBase | None = None
        self._recalled = self._signatures[:0]

    @property
    def descriptors(self) -> Floats:
        """Of this track's views."""
        return self._signatures[: self._count, 0]

    def likeness(self, view: View) -> float:
        """The similarity to the closest view of this track."""
        return float((self._signatures[: self._count, 1] @ view.identity).max())

    def familiarity(self, view: View, cases: CaseBase) -> float:
        """The similarity to the closest case of the target's person, or 0 without any."""
        return float((self._recall(cases)[:, 1] @ view.identity).max(initial=0.0)) if self.person else 0.0

    def kinship(self, view: View, cases: CaseBase) -> float:
        """To the closest of this track's views and the person's cases."""
        known = np.concatenate([self._signatures[: self._count], self._recall(cases)])
        return float(kinships(known, signatures([view])).max()) + _GLIMPSE_ALLOWANCE * max(1 - len(known) / _FEW, 0)

    def keep(self, view: View) -> None:
        """Remember a trusted view if it is new. When full, the view that added least makes room."""
        similarity = self.likeness(view)
        if similarity < _NOVEL:
            row = self._count if self._count < _VIEWS else int(self._redundancy.argmax())
            self._count = min(self._count + 1, _VIEWS)
            self._redundancy[1:] += _AGEING
            self._signatures[row], self._redundancy[row] = signatures([view]), similarity

    def recognise(self, view: View, cases: CaseBase) -> None:
        """Now and then, ask whose case a trusted view is most like, and take that person if it is surely the same."""
        self._trusted += 1
        if self._trusted % _RECOGNISE_EVERY != 1 or not cases.people:
            return
        person = cases.persons[int((cases.identities @ view.identity).argmax())]
        if person and person != self.person:
            kinship = kinships(cases.signatures_of(person), signatures([view])).max()
            if kinship > same_person_among(cases.people) + _SURELY:
                self.person, self._recalled_from = person, None

    def _recall(self, cases: CaseBase) -> Floats:
        if self.person and cases is not self._recalled_from:
            self._recalled_from, self._recalled = cases, cases.signatures_of(self.person)
        return self._recalled
