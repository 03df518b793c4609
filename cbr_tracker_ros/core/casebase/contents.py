"""Everything that a case base holds: clusters of cases, their testing pools, and each case's utility."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from cbr_tracker_ros.core.casebase.cases import Case
from cbr_tracker_ros.core.casebase.shipped import shipped_cases
from cbr_tracker_ros.core.features.view import DESCRIPTOR_SIZE, PATCH_SIDE, View
from cbr_tracker_ros.core.frame import Floats
from cbr_tracker_ros.core.identity.embedder import EMBEDDING_SIZE, EMBEDDING_VERSION
from cbr_tracker_ros.core.identity.faces import Face, pooled
from cbr_tracker_ros.core.result import TargetKind

#: Lower ids belong to the package, so that a later release may ship other cases.
FIRST_LEARNED_ID = 1001
MAX_CASES = 20_000
MAX_POOL = 40
MAX_ALIASES = 32


def descriptors(views: Iterable[View]) -> Floats:
    return np.array([view.descriptor for view in views], np.float32).reshape(-1, DESCRIPTOR_SIZE)


def picture(view: View) -> bytes:
    """The patch's bytes, by which one view is known wherever it has been copied to."""
    return b"" if view.patch is None else view.patch.tobytes()


def evenly_spaced(views: Sequence[View], most: int) -> list[View]:
    return [views[index] for index in np.linspace(0, len(views) - 1, min(len(views), most)).astype(int)]


def is_sound(view: View) -> bool:
    """Whether a store can hold the view: its parts have the right shapes, and its vectors the right lengths."""
    patch, descriptor, face = view.patch, view.descriptor, view.face
    if patch is None or patch.shape != (PATCH_SIDE, PATCH_SIDE) or patch.dtype != np.uint8:
        return False
    if not (descriptor.shape == (DESCRIPTOR_SIZE,) and descriptor.dot(descriptor) < 1.01):
        return False
    return face is None or bool(
        view.jpeg
        and 0 < face.quality <= 1
        and face.embedding.shape == (EMBEDDING_SIZE,)
        and 0.99 < face.embedding.dot(face.embedding) < 1.01
    )


class Person(NamedTuple):
    """What is known of a key besides its cases. `seen` is a Unix time; `aliases` are the keys merged into it."""

    name: str = ""
    seen: float = 0.0
    aliases: tuple[str, ...] = ()

    def absorbing(self, other: Person, *keys: str) -> Person:
        """Under this name, with the later time, and with the aliases of both and these keys."""
        aliases = tuple(dict.fromkeys([*self.aliases, *other.aliases, *keys]))
        return Person(self.name, max(self.seen, other.seen), aliases[-MAX_ALIASES:])


@dataclass(frozen=True, eq=False)
class Cluster:
    """Cases of one person by id, the key case first, and the pool of views that a rebuilt cluster is tested on.

    track:             the one that it last learned from; it is not saved.
    embedding_version: of its views' faces. Those of another version identify nobody.
    """

    id: int
    kind: TargetKind
    person: str
    cases: Mapping[int, View]
    pool: tuple[View, ...] = ()
    track: str = ""
    embedding_version: int = EMBEDDING_VERSION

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
    def faces(self) -> list[Face]:
        current = self.embedding_version == EMBEDDING_VERSION
        return [view.face for view in self.views if view.face and current]

    @cached_property
    def face(self) -> Face | None:
        """Its faces, pooled."""
        return None if not self.faces else self.faces[0] if len(self.faces) == 1 else pooled(self.faces)

    @cached_property
    def descriptors(self) -> Floats:
        """Of the cases alone."""
        return descriptors(self.cases.values())

    def without(self, pictures: set[bytes]) -> Cluster:
        """Less every case and pool view that shows one of these pictures."""
        cases = {number: view for number, view in self.cases.items() if picture(view) not in pictures}
        pool = tuple(view for view in self.pool if picture(view) not in pictures)
        return self if len(cases) + len(pool) == len(self.views) else replace(self, cases=cases, pool=pool)


def face_of(clusters: Sequence[Cluster]) -> Face | None:
    """The pooled faces of one person's clusters; None if they identify nobody."""
    if len(clusters) == 1:
        return clusters[0].face
    faces = [face for cluster in clusters for face in cluster.faces]
    return pooled(faces) if faces else None


@dataclass(frozen=True, eq=False)
class Contents:
    """Never changed in place, so threads may share it. `next_id` is above every case and cluster id ever given."""

    clusters: Mapping[int, Cluster]
    utility: Mapping[int, int]
    next_id: int = FIRST_LEARNED_ID
    people: Mapping[str, Person] = field(default_factory=dict)

    @classmethod
    def of(
        cls,
        clusters: Iterable[Cluster],
        utility: Mapping[int, int],
        next_id: int,
        people: Mapping[str, Person] | None = None,
    ) -> Contents:
        """Leaves out empty clusters and people without one, and gives each case without a utility a utility of 1."""
        kept, people, unknown = {cluster.id: cluster for cluster in clusters if cluster.cases}, people or {}, Person()
        return cls(
            kept,
            {case: utility.get(case, 1) for cluster in kept.values() for case in cluster.cases},
            next_id,
            {cluster.person: people.get(cluster.person, unknown) for cluster in kept.values() if cluster.person},
        )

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

    @property
    def lowest_utility(self) -> int:
        """At which a new case starts."""
        return max(1, min(self.utility.values(), default=1))

    @property
    def names(self) -> dict[str, str]:
        """By key, of those who have one."""
        return {key: person.name for key, person in self.people.items() if person.name}

    def by_person(self) -> dict[str, list[Cluster]]:
        clusters: dict[str, list[Cluster]] = {person: [] for person in self.people}
        for cluster in self.learned:
            clusters[cluster.person].append(cluster)
        return clusters

    def faces(self) -> dict[str, Face]:
        """The pooled face of everybody who can be recognised, by key."""
        return {person: face for person, clusters in self.by_person().items() if (face := face_of(clusters))}

    def name(self, cluster: Cluster) -> str:
        return self.people[cluster.person].name if cluster.person else ""

    def is_stranger(self, cluster: Cluster) -> bool:
        """Whether it holds pictures of a face that has no name."""
        return cluster.kind == TargetKind.FACE and not cluster.shipped and not self.name(cluster)

    def cases(self) -> list[Case]:
        return [
            Case(case, each.kind, view, each.person, each.id, case == each.key, self.utility[case], self.name(each))
            for each in self.clusters.values()
            for case, view in each.cases.items()
        ]

    def holding(self, clusters: Iterable[Cluster]) -> Contents:
        """These clusters in place of the present ones."""
        return Contents.of(clusters, self.utility, self.next_id, self.people)

    def used(self, uses: Mapping[int, int]) -> Contents:
        """With these retrievals added to the utilities."""
        return replace(self, utility={case: count + uses.get(case, 0) for case, count in self.utility.items()})
