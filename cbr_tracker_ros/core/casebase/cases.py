"""Cases, and retrieval of the most similar case."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cbr_tracker_ros.core.features.view import DESCRIPTOR_SIZE, View
from cbr_tracker_ros.core.frame import Floats
from cbr_tracker_ros.core.identity.gallery import NOBODY, Galleries
from cbr_tracker_ros.core.result import TargetKind


@dataclass(frozen=True, eq=False)
class Case:
    """A view kept in the case base. `person` is empty for a shipped case."""

    id: int
    kind: TargetKind
    view: View
    person: str
    cluster: int
    key: bool
    utility: int = 1
    name: str = ""


class Match(NamedTuple):
    """The case most like a view."""

    case_id: int
    similarity: float
    descriptor: Floats
    person: str


@dataclass(frozen=True, eq=False)
class CaseBase:
    """What trackers need of one target kind's cases: a snapshot that never changes and holds no pictures.

    ids (N,), descriptors (N, DESCRIPTOR_SIZE), persons (N,).
    """

    ids: NDArray[np.int64]
    descriptors: Floats
    persons: tuple[str, ...]
    galleries: Galleries = NOBODY
    #: Whether people who are not in `galleries` get a key and are learned.
    learns_strangers: bool = True

    @classmethod
    def of(cls, cases: Sequence[Case]) -> CaseBase:
        return cls(
            np.array([case.id for case in cases], np.int64),
            np.array([case.view.descriptor for case in cases], np.float32).reshape(-1, DESCRIPTOR_SIZE),
            tuple(case.person for case in cases),
        )

    def __len__(self) -> int:
        return len(self.ids)

    def without(self, persons: Collection[str]) -> CaseBase:
        """One that no longer recognises these people."""
        known = self.galleries
        rows = [row for row, person in enumerate(known.persons) if person not in persons]
        keys, names = (tuple(texts[row] for row in rows) for texts in (known.persons, known.names))
        return replace(self, galleries=Galleries(keys, names, known.embeddings[rows], known.qualities[rows]))

    def for_person(self, key: str) -> CaseBase:
        """The shipped cases and that person's, without galleries. Other people's would pull a box off the face."""
        rows = [row for row, person in enumerate(self.persons) if person in ("", key)]
        return CaseBase(self.ids[rows], self.descriptors[rows], tuple(self.persons[row] for row in rows))

    @cached_property
    def shipped(self) -> CaseBase:
        return self.for_person("")

    def retrieve(self, view: View) -> Match | None:
        """The exact best case by cosine similarity, or None when there are no cases."""
        if not len(self):
            return None
        similarities = self.descriptors @ view.descriptor
        best = int(similarities.argmax())
        return Match(self.ids.item(best), similarities.item(best), self.descriptors[best], self.persons[best])
