"""Everything that a case base holds: clusters of cases, their testing pools, and each case's utility."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from cbr_tracker_ros.core.casebase.cases import Case
from cbr_tracker_ros.core.casebase.shipped import shipped_cases
from cbr_tracker_ros.core.features.kinship import signatures
from cbr_tracker_ros.core.features.view import DESCRIPTOR_SIZE, PATCH_SIDE, View
from cbr_tracker_ros.core.frame import Floats
from cbr_tracker_ros.core.result import TargetKind

#: Lower ids belong to the package, so that a later release may ship other cases.
FIRST_LEARNED_ID = 1001
MAX_CASES = 20_000
MAX_POOL = 40


def descriptors(views: Iterable[View]) -> Floats:
    return np.array([view.descriptor for view in views], np.float32).reshape(-1, DESCRIPTOR_SIZE)


def picture(view: View) -> bytes:
    """The patch's bytes, by which one view is known wherever it has been copied to."""
    return b"" if view.patch is None else view.patch.tobytes()


def is_sound(view: View) -> bool:
    """Whether a store can hold the view: it has a patch of the right shape, and finite vectors no longer than 1."""
    vectors = (view.descriptor, view.identity)
    return (
        view.patch is not None
        and view.patch.shape == (PATCH_SIDE, PATCH_SIDE)
        and view.patch.dtype == np.uint8
        and all(vector.shape == (DESCRIPTOR_SIZE,) and vector @ vector < 1.01 for vector in vectors)
    )


@dataclass(frozen=True, eq=False)
class Cluster:
    """Cases of one person by id, the key case first, and the pool of views that a rebuilt cluster is tested on.

    `track` is the one that it last learned from, and is not saved.
    """

    id: int
    kind: TargetKind
    person: str
    cases: Mapping[int, View]
    pool: tuple[View, ...] = ()
    track: str = ""

    @property
    def key(self) -> int:
        return next(iter(self.cases))

    @property
    def shipped(self) -> bool:
        return not self.person

    @property
    def views(self) -> list[View]:
        return [*self.cases.values(), *self.pool]

    @cached_property
    def signatures(self) -> Floats:
        return signatures(self.views)

    @cached_property
    def descriptors(self) -> Floats:
        """Of the cases alone."""
        return descriptors(self.cases.values())

    def without(self, pictures: set[bytes]) -> Cluster:
        """Less every case and pool view that shows one of these pictures."""
        cases = {number: view for number, view in self.cases.items() if picture(view) not in pictures}
        pool = tuple(view for view in self.pool if picture(view) not in pictures)
        return self if len(cases) + len(pool) == len(self.views) else replace(self, cases=cases, pool=pool)


@dataclass(frozen=True, eq=False)
class Contents:
    """Never changed in place, so threads may share it. `next_id` is above every case and cluster id ever given."""

    clusters: Mapping[int, Cluster]
    utility: Mapping[int, int]
    next_id: int = FIRST_LEARNED_ID

    @classmethod
    def of(cls, clusters: Iterable[Cluster], utility: Mapping[int, int], next_id: int) -> Contents:
        """Leaves out empty clusters, and gives each case without a utility a utility of 1."""
        kept = {cluster.id: cluster for cluster in clusters if cluster.cases}
        return cls(kept, {case: utility.get(case, 1) for cluster in kept.values() for case in cluster.cases}, next_id)

    @classmethod
    def initial(cls) -> Contents:
        """The shipped cases, each the key of a cluster of its own."""
        cases = [case for kind in TargetKind for case in shipped_cases(kind)]
        return cls.of((Cluster(case.id, case.kind, "", {case.id: case.view}) for case in cases), {}, FIRST_LEARNED_ID)

    def __len__(self) -> int:
        return len(self.utility)

    @property
    def learned(self) -> list[Cluster]:
        return [cluster for cluster in self.clusters.values() if not cluster.shipped]

    def cases(self) -> list[Case]:
        return [
            Case(case, cluster.kind, view, cluster.person, cluster.id, case == cluster.key, self.utility[case])
            for cluster in self.clusters.values()
            for case, view in cluster.cases.items()
        ]

    def holding(self, clusters: Iterable[Cluster]) -> Contents:
        """These clusters in place of the present ones."""
        return Contents.of(clusters, self.utility, self.next_id)

    def used(self, uses: Mapping[int, int]) -> Contents:
        """With these retrievals added to the utilities."""
        return replace(self, utility={case: count + uses.get(case, 0) for case, count in self.utility.items()})
