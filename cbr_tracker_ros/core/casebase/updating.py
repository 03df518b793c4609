"""Case updating: equation 2 and Table 1 of the case-based paper."""

import math
from collections.abc import Iterable, Sequence
from itertools import count

import numpy as np

from cbr_tracker_ros.core.casebase.contents import MAX_POOL, Cluster, Contents, descriptors
from cbr_tracker_ros.core.casebase.link import DoubtfulView
from cbr_tracker_ros.core.casebase.people import Group, group_by_person, recognise
from cbr_tracker_ros.core.features.descriptor import COVERED
from cbr_tracker_ros.core.features.view import View
from cbr_tracker_ros.core.frame import Floats
from cbr_tracker_ros.core.result import TargetKind

#: Ts. Doubtful views are less than `COVERED` like every case, so a higher value would never rebuild a cluster.
SAME_CLUSTER = COVERED / 2
PENALTY_SLOPE, PENALTY_MIDPOINT, PENALTY_HEIGHT = 0.005, 500, 0.02
# At a rebuild, more new views than this would outvote the pool, and the cluster would lose its earlier poses.
_MAX_NEW_VIEWS = 2 * MAX_POOL
# Somebody new who gave this many views gets a key case even if other people's cases cover them.
_NEWCOMER_VIEWS = 3


def penalty(size: int) -> float:
    """g(|D|) |D| of equation 2."""
    return size * PENALTY_HEIGHT / (1 + math.exp(-PENALTY_SLOPE * (size - PENALTY_MIDPOINT)))


def learn(contents: Contents, pending: Sequence[DoubtfulView]) -> Contents:
    """Update the case base from screened views, one person at a time."""
    for kind in TargetKind:
        for group in group_by_person(doubtful for doubtful in pending if doubtful.kind == kind):
            contents = update_cases(contents, kind, group)
    return contents


def update_cases(contents: Contents, kind: TargetKind, group: Group) -> Contents:
    """CaseUpdating of Table 1, for views of one person."""
    person, own = recognise(group, [cluster for cluster in contents.learned if cluster.kind == kind])
    newcomer = not own and len(group.views) >= _NEWCOMER_VIEWS
    if not (newcomer or choose_cases(_all_cases(contents.clusters.values(), kind), descriptors(group.views))):
        return contents
    old = _nearest_cluster(group.views, own)
    views = old.views + _evenly_spaced(group.views, _MAX_NEW_VIEWS) if old else group.views
    others = [cluster for cluster in contents.clusters.values() if cluster is not old]
    chosen = choose_cases(_all_cases(others, kind), descriptors(views))
    if newcomer and not chosen:
        chosen = choose_cases(descriptors([]), descriptors(views))[:1]
    if not chosen:
        return contents

    fresh = count(contents.next_id)
    old_ids = list(old.cases) if old else []
    cases = {old_ids[index] if index < len(old_ids) else next(fresh): views[index] for index in chosen}
    cluster = Cluster(old.id if old else next(iter(cases)), kind, person, cases, _pool(views, chosen), group.track)
    lowest = max(1, min(contents.utility.values(), default=1))
    return Contents.of([*others, cluster], {**dict.fromkeys(cases, lowest), **contents.utility}, next(fresh))


def choose_cases(cases: Floats, views: Floats) -> list[int]:
    """CaseAdding of Table 1: the rows of `views` to add to `cases`, for as long as equation 2 rises.

    A view counts as tracked when a case is at least `COVERED` like it, which makes this a cover problem.
    """
    missed = (views @ cases.T).max(axis=1, initial=-1) < COVERED
    covers = views[missed] @ views.T >= COVERED
    covers[np.arange(len(covers)), np.flatnonzero(missed)] = False
    rows = np.flatnonzero(missed)
    gains = covers.sum(axis=0)
    chosen: list[int] = []
    while True:
        best, size = int(gains.argmax()), len(cases) + len(chosen)
        if gains[best] / len(views) <= penalty(size + 1) - penalty(size):
            return chosen
        chosen.append(best)
        tracked = missed[rows] & (covers[:, best] | (rows == best))
        gains -= covers[tracked].sum(axis=0)
        missed[rows[tracked]] = False


def _nearest_cluster(views: Sequence[View], clusters: Sequence[Cluster]) -> Cluster | None:
    """The cluster whose key case is most like any of the views, unless it is less like them than Ts."""
    if not clusters:
        return None
    keys = descriptors(cluster.cases[cluster.key] for cluster in clusters)
    similarities = (descriptors(views) @ keys.T).max(axis=0)
    return clusters[int(similarities.argmax())] if similarities.max() >= SAME_CLUSTER else None


def _all_cases(clusters: Iterable[Cluster], kind: TargetKind) -> Floats:
    return np.concatenate([descriptors([]), *(cluster.descriptors for cluster in clusters if cluster.kind == kind)])


def _pool(views: Sequence[View], chosen: list[int]) -> tuple[View, ...]:
    """Views that were not chosen. Each case gets a like share, so a rare pose has witnesses at the next rebuild."""
    looks = descriptors(views)
    nearest = (looks @ looks[chosen].T).argmax(axis=1)
    nearest[chosen] = -1
    shares = sorted(([views[row] for row in np.flatnonzero(nearest == case)] for case in range(len(chosen))), key=len)
    pool: list[View] = []
    for served, share in enumerate(shares):
        pool += _evenly_spaced(share, (MAX_POOL - len(pool)) // (len(shares) - served))
    return tuple(pool)


def _evenly_spaced(views: Sequence[View], most: int) -> list[View]:
    return [views[index] for index in np.linspace(0, len(views) - 1, min(len(views), most)).astype(int)]
