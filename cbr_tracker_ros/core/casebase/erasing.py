"""What `forget` erases. It is named by keys and pictures, as the ids of unsaved cases may move."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from cbr_tracker_ros.core.casebase import names
from cbr_tracker_ros.core.casebase.contents import Cluster, Contents, descriptors, face_of, picture
from cbr_tracker_ros.core.casebase.link import DoubtfulView
from cbr_tracker_ros.core.casebase.photographs import CERTAIN_ODDS
from cbr_tracker_ros.core.casebase.renewing import face_in_patch, sample_of
from cbr_tracker_ros.core.features.descriptor import COVERED
from cbr_tracker_ros.core.identity.faces import Face
from cbr_tracker_ros.core.identity.gallery import Galleries
from cbr_tracker_ros.core.identity.verifier import log_prior, log_ratios
from cbr_tracker_ros.core.result import TargetKind


@dataclass(frozen=True)
class Erasure:
    """Whole people, single pictures wherever they are, and shipped cases. `erased` holds the clusters behind them."""

    persons: Collection[str] = ()
    pictures: set[bytes] = field(default_factory=set)
    shipped: Collection[int] = ()
    erased: Sequence[Cluster] = ()
    restores_shipped: bool = False

    @classmethod
    def find(cls, versions: Sequence[Contents], case: int | None, cluster: int | None, person: str | None) -> Erasure:
        """Look up the one thing that is named in every version of the case base, or raise `ValueError`."""
        choices = {"case": case, "cluster": cluster, "person": person}
        named = [f"{name} {value!r}" for name, value in choices.items() if value not in (None, "")]
        if len(named) != 1:
            raise ValueError("name exactly one case, cluster or person to forget")
        if person and (keys := {key for each in versions if (key := names.find(each.people, person))}):
            return cls.of_people(versions, keys).with_other_keys(versions)
        clusters = [each for contents in versions for each in contents.clusters.values()]
        found = next((each for each in clusters if case in each.cases or each.id == cluster), None)
        if found is None:
            raise ValueError(f"the case base has no {named[0]}")
        if found.shipped:
            return cls(shipped={found.id})
        parts = [each for each in clusters if each.id == found.id]
        if case is not None and len(found.cases) > 1:
            parts = [_around(case, found, each) for each in parts]
        return cls(pictures={picture(view) for part in parts for view in part.views}, erased=parts)

    @classmethod
    def of_people(cls, versions: Sequence[Contents], keys: Collection[str]) -> Erasure:
        """These keys, and those that were merged into them."""
        merged = [each.people[key].aliases for each in versions for key in keys if key in each.people]
        persons = set(keys).union(*merged)
        return cls(
            persons, erased=[cluster for each in versions for cluster in each.learned if cluster.person in persons]
        )

    @classmethod
    def of_everybody(cls, versions: Sequence[Contents]) -> Erasure:
        return cls({key for each in versions for key in each.people}, restores_shipped=True)

    def with_other_keys(self, versions: Sequence[Contents]) -> Erasure:
        """Also the keys without a name that show these people, and their pictures that identify nobody."""
        known, keys = self._galleries, set(self.persons)
        strays: set[bytes] = set()
        if not known.persons:
            return self
        for contents in versions:
            keys |= {
                key for key, face in contents.faces().items() if not contents.people[key].name and _among(known, face)
            }
        for cluster in {each for contents in versions for each in contents.learned}:
            if cluster.kind == TargetKind.FACE and cluster.person not in keys:
                unknown = [view for view in sample_of(cluster) if view.face is None]
                theirs = [view for view in unknown if _among(known, face_in_patch(view))]
                strays.update(map(picture, cluster.views if theirs and not cluster.faces else theirs))
        return replace(Erasure.of_people(versions, keys), pictures=strays)

    def apply(self, contents: Contents) -> Contents:
        clusters = [
            cluster.without(self.pictures) if self.pictures else cluster
            for cluster in contents.clusters.values()
            if cluster.person not in self.persons and cluster.id not in self.shipped
        ]
        if not self.restores_shipped:
            return contents.holding(clusters)
        initial = Contents.initial()
        fresh = replace(contents, utility={**contents.utility, **initial.utility})
        return fresh.holding([*initial.clusters.values(), *(cluster for cluster in clusters if not cluster.shipped)])

    def reaches(self, pending: DoubtfulView) -> bool:
        """Whether a pending view could bring back what is erased."""
        view = pending.view
        if self.restores_shipped or pending.person in self.persons:
            return True
        if view.face:
            return _among(self._galleries, view.face)
        return any(
            cluster.track == pending.track or (descriptors(cluster.views) @ view.descriptor).max() >= COVERED
            for cluster in self.erased
            if cluster.kind == pending.kind
        )

    @cached_property
    def _galleries(self) -> Galleries:
        faces = {str(row): face for row, cluster in enumerate(self.erased) if (face := face_of([cluster]))}
        return Galleries.of(faces, {})


def _among(known: Galleries, face: Face | None) -> bool:
    """With the prior of one known person, however many there are: erasing too much is the lesser harm."""
    if face is None:
        return False
    return bool((log_ratios(face, known.embeddings, known.qualities) + log_prior(1) >= CERTAIN_ODDS).any())


def _around(case: int, owner: Cluster, version: Cluster) -> Cluster:
    """The case, and the pool views that it covers, from which the next update would learn it again."""
    view = owner.cases[case]
    covered = descriptors(version.pool) @ view.descriptor >= COVERED
    pool = tuple(pooled for pooled, alike in zip(version.pool, covered, strict=True) if alike)
    return replace(version, cases={case: view}, pool=pool)
