"""Case deleting (section 3.2 of the case-based paper)."""

from dataclasses import replace

from cbr_tracker_ros.core.casebase.contents import Cluster, Contents

#: Key cases are spared, so clusters need a bound of their own: one for this many cases of the cap.
CASES_PER_CLUSTER = 5


def pruned(contents: Contents, size: int) -> Contents:
    """Delete the least used cases down to `size`, sparing key cases. At equal utility the fullest cluster gives."""
    excess = len(contents) - size
    if excess <= 0:
        return contents
    order = []
    for cluster in contents.clusters.values():
        spare = sorted((contents.utility[case], case) for case in cluster.cases if case != cluster.key)
        order += [(utility, gone - len(spare), case) for gone, (utility, case) in enumerate(spare)]
    doomed = {case for _, _, case in sorted(order)[:excess]}
    return contents.holding(_without_cases(cluster, doomed) for cluster in contents.clusters.values())


def bounded(before: Contents, after: Contents, cap: int) -> Contents:
    """`after` within the cap. A case base that was larger `before`, say by an import, keeps that size."""
    excess = len(after.learned) - max(cap // CASES_PER_CLUSTER, len(before.learned), 1)

    def worth(cluster: Cluster) -> tuple[bool, int, int]:
        just_learned = before.clusters.get(cluster.id) is not cluster
        return just_learned, sum(after.utility[case] for case in cluster.cases), cluster.id

    doomed = set(sorted(after.learned, key=worth)[: max(excess, 0)])
    kept = after.holding(cluster for cluster in after.clusters.values() if cluster not in doomed)
    return pruned(kept, max(cap, len(before)))


def _without_cases(cluster: Cluster, doomed: set[int]) -> Cluster:
    if doomed.isdisjoint(cluster.cases):
        return cluster
    return replace(cluster, cases={case: view for case, view in cluster.cases.items() if case not in doomed})
