"""Case deleting (section 3.2 of the case-based paper). Named people are outside the cap."""

from collections.abc import Iterable
from dataclasses import replace

from cbr_tracker_ros.core.casebase.contents import MAX_CASES, Cluster, Contents

#: Key cases are spared, so clusters need a bound of their own: one for this many cases of the cap.
CASES_PER_CLUSTER = 5


def pruned(contents: Contents, size: int) -> Contents:
    """Delete the least used cases that have no name down to `size`, sparing key cases."""
    capped = _capped(contents)
    return _less(contents, capped, _size(capped) - size)


def bounded(before: Contents, after: Contents, cap: int) -> Contents:
    """`after` within the cap. A case base that was larger `before`, say by an import, keeps that size."""

    def unnamed(contents: Contents) -> list[Cluster]:
        return [cluster for cluster in _capped(contents) if not cluster.shipped]

    def worth(cluster: Cluster) -> tuple[bool, int, int]:
        just_seen = before.people.get(cluster.person) != after.people[cluster.person]
        return just_seen, sum(after.utility[case] for case in cluster.cases), cluster.id

    if (excess := len(unnamed(after)) - max(cap // CASES_PER_CLUSTER, len(unnamed(before)), 1)) > 0:
        doomed = set(sorted(unnamed(after), key=worth)[:excess])
        after = after.holding(cluster for cluster in after.clusters.values() if cluster not in doomed)
    return storable(pruned(after, max(cap, _size(_capped(before)))))


def storable(contents: Contents) -> Contents:
    """At the limit of a store even named people give up cases, though never their key case."""
    return _less(contents, contents.learned, len(contents) - MAX_CASES)


def _capped(contents: Contents) -> list[Cluster]:
    return [cluster for cluster in contents.clusters.values() if not contents.name(cluster)]


def _size(clusters: Iterable[Cluster]) -> int:
    return sum(len(cluster.cases) for cluster in clusters)


def _less(contents: Contents, clusters: Iterable[Cluster], excess: int) -> Contents:
    """Less so many of these clusters' least used cases. At equal utility the fullest cluster gives."""
    if excess <= 0:
        return contents
    order = []
    for cluster in clusters:
        spare = sorted((contents.utility[case], case) for case in cluster.cases if case != cluster.key)
        order += [(utility, gone - len(spare), case) for gone, (utility, case) in enumerate(spare)]
    doomed = {case for _, _, case in sorted(order)[:excess]}
    return contents.holding(_without_cases(cluster, doomed) for cluster in contents.clusters.values())


def _without_cases(cluster: Cluster, doomed: set[int]) -> Cluster:
    if doomed.isdisjoint(cluster.cases):
        return cluster
    return replace(cluster, cases={case: view for case, view in cluster.cases.items() if case not in doomed})
