"""Who a view shows. Two people must never share a cluster, so a doubt splits rather than joins."""

import uuid
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from cbr_tracker_ros.core.casebase.contents import Cluster
from cbr_tracker_ros.core.casebase.link import DoubtfulView
from cbr_tracker_ros.core.features.kinship import MAYBE_SAME, SAME_PERSON, kinships, same_person_among, signatures
from cbr_tracker_ros.core.features.view import View
from cbr_tracker_ros.core.frame import Floats

#: Views of one track nearly always show one person, so `MAYBE_SAME` joins them. Still less gives a separate cluster
#: the same person key, since forgetting a person must not miss their profile.
SAME_KEY_IN_TRACK = 0.5 * SAME_PERSON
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


def recognise(group: Group, clusters: Sequence[Cluster]) -> tuple[str, list[Cluster]]:
    """The group's person key, new for a stranger, and those of that person's clusters that it may join."""
    likeness = _likeness(signatures(group.views), [cluster.signatures for cluster in clusters])
    same = same_person_among(len({cluster.person for cluster in clusters}))
    in_track = np.array([cluster.track == group.track for cluster in clusters], bool)
    margins = likeness - np.where(in_track, SAME_KEY_IN_TRACK, same)
    if margins.max(initial=-1) < 0:
        return uuid.uuid4().hex[:12], []
    person = clusters[int(margins.argmax())].person
    sure = np.flatnonzero(likeness >= np.where(in_track, MAYBE_SAME, same))
    return person, [clusters[index] for index in sure if clusters[index].person == person]


def tracks_showing(erased: Sequence[Cluster], pending: Sequence[DoubtfulView]) -> set[str]:
    """The tracks that taught these clusters, or in which even one pending view may show their people."""
    waiting = signatures(doubtful.view for doubtful in pending)
    tracks = {cluster.track for cluster in erased}
    for cluster in erased:
        alike = kinships(waiting, cluster.signatures).max(axis=1) >= SAME_PERSON
        tracks.update(pending[index].track for index in np.flatnonzero(alike))
    return tracks


def _runs(views: Sequence[View]) -> list[list[View]]:
    """A track may have slipped to someone else, so each view extends the run whose latest views it resembles."""
    runs: list[list[View]] = []
    seen = signatures(views)
    latest = np.zeros_like(seen)
    for view, signature in zip(views, seen, strict=True):
        scores = kinships(latest[: len(runs) + 1], signature[None])[:, 0]
        best = int(scores.argmax())
        if scores[best] < SAME_PERSON:
            best = len(runs)
            runs.append([])
        runs[best].append(view)
        latest[best] = signatures(runs[best][-_RECENT_VIEWS:]).mean(axis=0)
    return [run for run in runs if len(run) > 1]


def _joined(runs: list[list[View]]) -> list[list[View]]:
    """Put together the runs of one track that show one person in different poses."""
    groups: list[list[View]] = []
    known: list[Floats] = []
    for run in sorted(runs, key=len, reverse=True):
        own = signatures(run)
        likeness = _likeness(own, known)
        if likeness.max(initial=-1) < MAYBE_SAME:
            groups.append(run)
            known.append(own)
        else:
            best = int(likeness.argmax())
            groups[best] += run
            known[best] = np.concatenate([known[best], own])
    return groups


def _likeness(own: Floats, candidates: Sequence[Floats]) -> Floats:
    """Of one set of signatures to each of several: every view's kinship to its nearest in the other set, averaged.

    One chance resemblance counts for little, and so does a pose that only one side has.
    """
    if not candidates:
        return np.zeros(0, np.float32)
    sizes = np.array([len(candidate) for candidate in candidates])
    starts = sizes.cumsum() - sizes
    similarities = kinships(own, np.concatenate(candidates))
    ours = np.maximum.reduceat(similarities, starts, axis=1).mean(axis=0)
    theirs = np.add.reduceat(similarities.max(axis=0), starts) / sizes
    return np.asarray((ours + theirs) / 2, np.float32)
