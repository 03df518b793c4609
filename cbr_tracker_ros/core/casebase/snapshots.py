"""What trackers are given of a case base."""

import numpy as np

from cbr_tracker_ros.core.casebase.cases import CaseBase
from cbr_tracker_ros.core.casebase.contents import Contents, descriptors
from cbr_tracker_ros.core.casebase.settings import ManagerSettings
from cbr_tracker_ros.core.identity.gallery import Galleries
from cbr_tracker_ros.core.result import TargetKind


def snapshot(contents: Contents, kind: TargetKind, settings: ManagerSettings) -> CaseBase:
    """Every frame is compared with every descriptor, so of named people only the latest seen give theirs."""
    strangers = settings.learn_strangers
    clusters = [
        cluster
        for cluster in contents.clusters.values()
        if cluster.kind == kind and (strangers or not contents.is_stranger(cluster))
    ]
    unnamed = [cluster for cluster in clusters if not contents.name(cluster)]
    named = sorted(filter(contents.name, clusters), key=lambda cluster: -contents.people[cluster.person].seen)
    cases = [(case, cluster) for cluster in unnamed for case in cluster.cases]
    cases += [(case, cluster) for cluster in named for case in cluster.cases][: settings.cap]
    names = {cluster.person: contents.name(cluster) for cluster in clusters}
    return CaseBase(
        np.array([case for case, _ in cases], np.int64),
        descriptors(cluster.cases[case] for case, cluster in cases),
        tuple(cluster.person for _, cluster in cases),
        Galleries.of({key: face for key, face in contents.faces().items() if key in names}, names),
        strangers,
    )
