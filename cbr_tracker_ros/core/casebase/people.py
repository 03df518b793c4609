"""Who a view shows. Two people must never share a cluster, so a doubt splits rather than joins."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np

from cbr_tracker_ros.core.casebase.cases import View
from cbr_tracker_ros.core.casebase.contents import Cluster, identities
from cbr_tracker_ros.core.casebase.link import DoubtfulView
from cbr_tracker_ros.core.features.descriptor import SAME_PERSON

_RECENT_VIEWS = 5


def group_by_person(pending: Iterable[DoubtfulView]) -> list[list[View]]:
    """Views in groups that each show one person, the largest group first."""
    tracks: dict[str, list[View]] = defaultdict(list)
    for doubtful in pending:
        tracks[doubtful.track].append(doubtful.view)
    return sorted((group for views in tracks.values() for group in _split(views)), key=len, reverse=True)


def recognise(views: Sequence[View], clusters: Sequence[Cluster]) -> str | None:
    """The known person whom these views show, if any."""
    mean = identities(views).mean(axis=0)
    scores = [float(identities(cluster.views).mean(axis=0) @ mean) for cluster in clusters]
    return clusters[int(np.argmax(scores))].person if scores and max(scores) >= SAME_PERSON else None


def tracks_showing(views: Iterable[View], pending: Sequence[DoubtfulView]) -> set[str]:
    """The tracks in which even one pending view may show the person in `views`."""
    alike = identities(doubtful.view for doubtful in pending) @ identities(views).T >= SAME_PERSON
    return {doubtful.track for doubtful, shows in zip(pending, alike.sum(axis=1), strict=True) if shows}


def _split(views: Sequence[View]) -> list[list[View]]:
    """A track may have slipped to someone else: each view joins the group whose latest views it resembles."""
    groups: list[list[View]] = []
    latest = np.zeros_like(identities(views))
    for view in views:
        scores = latest[: len(groups) + 1] @ view.identity
        best = int(scores.argmax())
        if scores[best] < SAME_PERSON:
            best = len(groups)
            groups.append([])
        groups[best].append(view)
        latest[best] = identities(groups[best][-_RECENT_VIEWS:]).mean(axis=0)
    return groups
