"""What `forget` erases."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from cbr_tracker_ros.core.casebase.cases import View
from cbr_tracker_ros.core.casebase.contents import Cluster, Contents, descriptors, picture
from cbr_tracker_ros.core.features.descriptor import COVERED


@dataclass(frozen=True)
class Erasure:
    """Views to erase wherever their pictures are, and the clusters and person that go whole."""

    views: list[View]
    clusters: frozenset[int] = frozenset()
    person: str | None = None

    @classmethod
    def find(cls, versions: Sequence[Contents], case: int | None, cluster: int | None, person: str | None) -> Erasure:
        """Look the one thing that is named up in every version of the case base, or raise `ValueError`."""
        choices = {"case": case, "cluster": cluster, "person": person}
        named = [f"{name} {value!r}" for name, value in choices.items() if value not in (None, "")]
        if len(named) != 1:
            raise ValueError("name exactly one case, cluster or person to forget")
        clusters = [each for contents in versions for each in contents.clusters.values()]
        found = [
            each for each in clusters if case in each.cases or each.id == cluster or (person and each.person == person)
        ]
        if not found:
            raise ValueError(f"the case base has no {named[0]}")
        if case is not None and len(found[0].cases) > 1:
            return cls(
                [view for each in clusters if each.id == found[0].id for view in _alike(found[0].cases[case], each)]
            )
        numbers = frozenset(each.id for each in found)
        return cls([view for each in clusters if each.id in numbers for view in each.views], numbers, person or None)

    def apply(self, contents: Contents) -> Contents:
        pictures = {picture(view) for view in self.views if view.patch is not None}
        return contents.holding(
            cluster.without(pictures)
            for cluster in contents.clusters.values()
            if cluster.id not in self.clusters and cluster.person != self.person
        )


def _alike(view: View, cluster: Cluster) -> list[View]:
    """A case's view and the pool views that it covers, from which the next update would learn it again."""
    covered = descriptors(cluster.pool) @ view.descriptor >= COVERED
    return [view, *(pooled for pooled, alike in zip(cluster.pool, covered, strict=True) if alike)]
