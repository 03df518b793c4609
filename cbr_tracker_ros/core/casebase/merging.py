"""Bringing together cases from two places: another writer's changes, or an import."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import count

from cbr_tracker_ros.core.casebase.contents import Cluster, Contents, picture


def rebased(ours: Contents, base: Contents, theirs: Contents) -> Contents:
    """Carry what `ours` has learned since `base` over to `theirs`. What they added stays; what they erased is gone."""
    ours = _shifted(ours, base.next_id, max(theirs.next_id - base.next_id, 0))
    forgotten = _people(base.learned) - _people(theirs.learned)
    clusters = dict(theirs.clusters)
    for number in base.clusters.keys() - ours.clusters.keys():
        if number in clusters and _same(base.clusters[number], clusters[number]):
            del clusters[number]
    for number, cluster in ours.clusters.items():
        if number not in base.clusters:
            if cluster.person not in forgotten:
                clusters[number] = cluster
        elif number in clusters and cluster is not base.clusters[number]:
            clusters[number] = _merged(cluster, base.clusters[number], clusters[number])
    utility = {**ours.utility, **theirs.utility}
    for case in base.utility.keys() & ours.utility.keys() & theirs.utility.keys():
        utility[case] += ours.utility[case] - base.utility[case]
    return Contents.of(clusters.values(), utility, max(ours.next_id, theirs.next_id))


def erased_clusters(ours: Contents, base: Contents, theirs: Contents) -> list[Cluster]:
    """The clusters that another writer has erased, in both of our versions."""
    gone = base.clusters.keys() - theirs.clusters.keys()
    return [cluster for cluster in ours.learned + base.learned if cluster.id in gone]


def renumbered(imported: Contents, into: Contents) -> Contents:
    """The learned clusters of `imported` under new ids, less the cases that `into` has already."""
    present = {picture(view) for cluster in into.learned for view in cluster.cases.values()}
    fresh = count(into.next_id)
    clusters, utility = [], {}
    for cluster in imported.learned:
        ids = {case: next(fresh) for case, view in cluster.cases.items() if picture(view) not in present}
        utility.update({new: imported.utility[old] for old, new in ids.items()})
        if ids:
            cases = {new: cluster.cases[old] for old, new in ids.items()}
            clusters.append(replace(cluster, id=next(iter(cases)), cases=cases))
    return Contents.of(clusters, utility, next(fresh))


def joined(first: Contents, second: Contents) -> Contents:
    """Both, where they share no id."""
    clusters = [*first.clusters.values(), *second.clusters.values()]
    return Contents.of(clusters, {**first.utility, **second.utility}, max(first.next_id, second.next_id))


def _shifted(contents: Contents, start: int, offset: int) -> Contents:
    """Move unsaved ids, those from `start` on, past the ones that another writer has taken meanwhile."""

    def moved(number: int) -> int:
        return number + offset if number >= start else number

    clusters = (
        replace(cluster, id=moved(cluster.id), cases={moved(case): view for case, view in cluster.cases.items()})
        if max(cluster.id, *cluster.cases) >= start
        else cluster
        for cluster in contents.clusters.values()
    )
    utility = {moved(case): uses for case, uses in contents.utility.items()}
    return Contents.of(clusters, utility, contents.next_id + offset)


def _merged(ours: Cluster, base: Cluster, theirs: Cluster) -> Cluster:
    """Where both changed a cluster, theirs stands and our new cases join it."""
    if _same(base, theirs):
        return ours
    if theirs.person != ours.person:  # the file was replaced by another case base
        return theirs
    return replace(theirs, cases={**theirs.cases, **ours.without(_pictures(base) | _pictures(theirs)).cases})


def _same(first: Cluster, second: Cluster) -> bool:
    return list(first.cases) == list(second.cases) and _pictures(first) == _pictures(second)


def _pictures(cluster: Cluster) -> set[bytes]:
    return set(map(picture, cluster.views))


def _people(clusters: Iterable[Cluster]) -> set[str]:
    return {cluster.person for cluster in clusters}
