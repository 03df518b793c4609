"""Who a view shows. Two people must never share a cluster, so a doubt splits rather than joins."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from cbr_tracker_ros.core.casebase.cases import View
from cbr_tracker_ros.core.casebase.contents import Cluster, identities
from cbr_tracker_ros.core.casebase.link import DoubtfulView
from cbr_tracker_ros.core.features.descriptor import SAME_PERSON
from cbr_tracker_ros.core.frame import Floats

#: Views of one track nearly always show one person, so less likeness will do.
SAME_PERSON_IN_TRACK = 0.75 * SAME_PERSON
_RECENT_VIEWS = 5


class Group(NamedTuple):
    """Views of one person from one track."""

    track: str
    views: list[View]


def group_by_person(pending: Iterable[DoubtfulView]) -> list[Group]:
    """The largest group comes first. A view that resembles no other in its track is left out."""
    tracks: dict[str, list[View]] = defaultdict(list)
    for doubtful in pending:
        tracks[doubtful.track].append(doubtful.view)
    groups = [Group(track, views) for track, seen in tracks.items() for views in _joined(_runs(seen))]
    return sorted(groups, key=lambda group: -len(group.views))


def recognise(group: Group, clusters: Sequence[Cluster]) -> str | None:
    """The known person whom the group shows, if any."""
    needed = [SAME_PERSON_IN_TRACK if cluster.track == group.track else SAME_PERSON for cluster in clusters]
    best = _best_match(identities(group.views), [cluster.identities for cluster in clusters], needed)
    return None if best is None else clusters[best].person


def tracks_showing(erased: Sequence[Cluster], pending: Sequence[DoubtfulView]) -> set[str]:
    """The tracks that taught these clusters, or in which even one pending view may show their people."""
    waiting = identities(doubtful.view for doubtful in pending)
    tracks = {cluster.track for cluster in erased}
    for cluster in erased:
        alike = (waiting @ cluster.identities.T).max(axis=1) >= SAME_PERSON
        tracks.update(pending[index].track for index in np.flatnonzero(alike))
    return tracks


def _runs(views: Sequence[View]) -> list[list[View]]:
    """A track may have slipped to someone else, so each view extends the run whose latest views it resembles."""
    runs: list[list[View]] = []
    latest = np.zeros_like(identities(views))
    for view in views:
        scores = latest[: len(runs) + 1] @ view.identity
        best = int(scores.argmax())
        if scores[best] < SAME_PERSON:
            best = len(runs)
            runs.append([])
        runs[best].append(view)
        latest[best] = identities(runs[best][-_RECENT_VIEWS:]).mean(axis=0)
    return [run for run in runs if len(run) > 1]


def _joined(runs: list[list[View]]) -> list[list[View]]:
    """Put together the runs of one track that show one person in different poses."""
    groups: list[list[View]] = []
    known: list[Floats] = []
    for run in sorted(runs, key=len, reverse=True):
        own = identities(run)
        best = _best_match(own, known, [SAME_PERSON_IN_TRACK] * len(known))
        if best is None:
            groups.append(run)
            known.append(own)
        else:
            groups[best] += run
            known[best] = np.concatenate([known[best], own])
    return groups


def _best_match(own: Floats, candidates: Sequence[Floats], needed: Sequence[float]) -> int | None:
    """The set of identities that is furthest above the likeness it needs, if any is.

    Likeness is each view's similarity to its nearest in the other set, averaged over both sets. One chance
    resemblance counts for little, and so does a pose that only one side has.
    """
    if not candidates:
        return None
    sizes = np.array([len(candidate) for candidate in candidates])
    starts = sizes.cumsum() - sizes
    similarities = own @ np.concatenate(candidates).T
    ours = np.maximum.reduceat(similarities, starts, axis=1).mean(axis=0)
    theirs = np.add.reduceat(similarities.max(axis=0), starts) / sizes
    margins = (ours + theirs) / 2 - needed
    return int(margins.argmax()) if margins.max() >= 0 else None
