"""Views, cases, and retrieval of the most similar case."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cbr_tracker_ros.core.frame import Floats, Frame
from cbr_tracker_ros.core.result import TargetKind

DESCRIPTOR_VERSION = 1
DESCRIPTOR_SIZE = 128
PATCH_SIDE = 64


@dataclass(frozen=True, eq=False)
class View:
    """How a target looked in one frame. Both vectors have unit length, or are zero for a blank patch.

    descriptor: (DESCRIPTOR_SIZE,); a dot product says how alike two views look.
    identity:   (DESCRIPTOR_SIZE,); a dot product says whether two views show the same individual.
    patch:      (PATCH_SIDE, PATCH_SIDE) grey picture from which both come; shipped cases have none.
    """

    descriptor: Floats
    identity: Floats
    patch: Frame | None = None

    @property
    def blank(self) -> bool:
        """Whether the patch shows nothing but one shade."""
        return not self.descriptor.any()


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


class Match(NamedTuple):
    """The case most like a view."""

    case_id: int
    similarity: float
    descriptor: Floats
    person: str


@dataclass(frozen=True, eq=False)
class CaseBase:
    """What trackers need of one target kind's cases: a snapshot that never changes and holds no pictures.

    ids (N,), descriptors (N, DESCRIPTOR_SIZE), identities (N, DESCRIPTOR_SIZE), persons (N,).
    """

    ids: NDArray[np.int64]
    descriptors: Floats
    identities: Floats
    persons: tuple[str, ...]

    @classmethod
    def of(cls, cases: Sequence[Case]) -> CaseBase:
        return cls(
            np.array([case.id for case in cases], np.int64),
            np.array([case.view.descriptor for case in cases], np.float32).reshape(-1, DESCRIPTOR_SIZE),
            np.array([case.view.identity for case in cases], np.float32).reshape(-1, DESCRIPTOR_SIZE),
            tuple(case.person for case in cases),
        )

    def __len__(self) -> int:
        return len(self.ids)

    @property
    def people(self) -> int:
        """How many people or objects have been learned."""
        return len(self._rows)

    @cached_property
    def _rows(self) -> dict[str, list[int]]:
        rows: dict[str, list[int]] = {}
        for row, person in enumerate(self.persons):
            if person:
                rows.setdefault(person, []).append(row)
        return rows

    def signatures_of(self, person: str) -> Floats:
        """(N, 2, DESCRIPTOR_SIZE): the descriptor and the identity of each of that person's cases."""
        rows = self._rows.get(person, [])
        return np.stack([self.descriptors[rows], self.identities[rows]], axis=1)

    def retrieve(self, view: View) -> Match | None:
        """The exact best case by cosine similarity, or None when there are no cases."""
        if not len(self):
            return None
        similarities = self.descriptors @ view.descriptor
        best = int(similarities.argmax())
        return Match(self.ids.item(best), similarities.item(best), self.descriptors[best], self.persons[best])
