"""Case updating for views that have no embedding: equation 2 and Table 1 of the case-based paper."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import count

import numpy as np

from cbr_tracker_ros.core.casebase.contents import MAX_POOL, Cluster, Contents, Person, descriptors, evenly_spaced
from cbr_tracker_ros.core.casebase.link import DoubtfulView
from cbr_tracker_ros.core.casebase.names import new_key
from cbr_tracker_ros.core.features.descriptor import COVERED
from cbr_tracker_ros.core.features.view import View
from cbr_tracker_ros.core.frame import Floats
from cbr_tracker_ros.core.result import TargetKind

#: Ts. Doubtful views are less than `COVERED` like every case, so a higher value would never rebuild a cluster.
SAME_CLUSTER = COVERED / 2
# The mean similarity from which another track's views show a known object. At Ts, unrelated ones would often pass.
_SAME_OBJECT = 0.85 * COVERED
PENALTY_SLOPE, PENALTY_MIDPOINT, PENALTY_HEIGHT = 0.005, 500, 0.02
# At a rebuild, more new views than this would outvote the pool, and the cluster would lose its earlier poses.
_MAX_NEW_VIEWS = 2 * MAX_POOL


def penalty(size: int) -> float:
    """g(|D|) |D| of equation 2."""
    return size * PENALTY_HEIGHT / (1 + math.exp(-PENALTY_SLOPE * (size - PENALTY_MIDPOINT)))


def learn(contents: Contents, pending: Sequence[DoubtfulView], now: float) -> Contents:
    """Update the case base from screened views, one track at a time."""
    tracks: dict[tuple[TargetKind, str], list[View]] = defaultdict(list)
    for doubtful in pending:
        tracks[doubtful.kind, doubtful.track].append(View(doubtful.view.descriptor, doubtful.view.patch))
    for (kind, track), views in tracks.items():
        contents = update_cases(contents, kind, track, views, now)
    return contents


def update_cases(contents: Contents, kind: TargetKind, track: str, seen: list[View], now: float) -> Contents:
    """CaseUpdating of Table 1, for the views of one track."""
    if not choose_cases(_all_cases(contents.clusters.values(), kind), descriptors(seen)):
        return contents
    own = _own_clusters(contents, kind, track, descriptors(seen))
    old = _nearest_cluster(seen, own)
    views = old.views + evenly_spaced(seen, _MAX_NEW_VIEWS) if old else seen
    others = [cluster for cluster in contents.clusters.values() if cluster is not old]
    chosen = choose_cases(_all_cases(others, kind), descriptors(views))
    if not chosen:
        return contents

    fresh, person = count(contents.next_id), (old or own[0]).person if own else new_key()
    old_ids = list(old.cases) if old else []
    cases = {old_ids[index] if index < len(old_ids) else next(fresh): views[index] for index in chosen}
    cluster = Cluster(old.id if old else next(iter(cases)), kind, person, cases, _pool(views, chosen), track)
    utility = {**dict.fromkeys(cases, contents.lowest_utility), **contents.utility}
    people = {**contents.people, person: contents.people.get(person, Person())._replace(seen=now)}
    return Contents.of([*others, cluster], utility, next(fresh), people)


def _own_clusters(contents: Contents, kind: TargetKind, track: str, views: Floats) -> list[Cluster]:
    """Those that the track has taught; for an object also those that look like it. Descriptors tell no faces apart."""

    def alike(cluster: Cluster) -> bool:
        return kind != TargetKind.FACE and (views @ cluster.descriptors.T).max(axis=1).mean() >= _SAME_OBJECT

    return [each for each in contents.learned if each.kind == kind and (each.track == track or alike(each))]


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
        pool += evenly_spaced(share, (MAX_POOL - len(pool)) // (len(shares) - served))
    return tuple(pool)
