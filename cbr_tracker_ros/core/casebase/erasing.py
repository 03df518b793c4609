"""What `forget` erases."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

from cbr_tracker_ros.core.casebase.contents import Cluster, Contents, descriptors, picture
from cbr_tracker_ros.core.features.descriptor import COVERED


@dataclass(frozen=True)
class Erasure:
    """Clusters that go whole, or the `parts` of a cluster that go wherever their pictures are."""

    parts: list[Cluster]
    whole: bool = True

    @classmethod
    def find(cls, versions: Sequence[Contents], case: int | None, cluster: int | None, person: str | None) -> Erasure:
        """Look up the one thing that is named in every version of the case base, or raise `ValueError`."""
        choices = {"case": case, "cluster": cluster, "person": person}
        named = [f"{name} {value!r}" for name, value in choices.items() if value not in (None, "")]
        if len(named) != 1:
            raise ValueError("name exactly one case, cluster or person to forget")
        clusters = [each for contents in versions for each in contents.clusters.values()]
        found = [
            each for each in clusters if case in each.cases or each.id == cluster or each.person == (person or None)
        ]
        if not found:
            raise ValueError(f"the case base has no {named[0]}")
        numbers = {each.id for each in found}
        parts = [each for each in clusters if each.id in numbers]
        if case is None or len(found[0].cases) == 1:
            return cls(parts)
        return cls([_around(case, found[0], each) for each in parts], whole=False)

    def apply(self, contents: Contents) -> Contents:
        clusters = contents.clusters.values()
        if self.whole:
            numbers = {part.id for part in self.parts}
            return contents.holding(cluster for cluster in clusters if cluster.id not in numbers)
        pictures = {picture(view) for part in self.parts for view in part.views}
        return contents.holding(cluster.without(pictures) for cluster in clusters)


def _around(case: int, owner: Cluster, version: Cluster) -> Cluster:
    """The case, and the pool views that it covers, from which the next update would learn it again."""
    view = owner.cases[case]
    covered = descriptors(version.pool) @ view.descriptor >= COVERED
    pool = tuple(pooled for pooled, alike in zip(version.pool, covered, strict=True) if alike)
    return replace(version, cases={case: view}, pool=pool)
