"""Views whose similarities are known exactly, whatever the descriptor's present projections and thresholds."""

from collections import Counter, deque

import numpy as np

from cbr_tracker_ros.core.casebase.contents import picture
from cbr_tracker_ros.core.casebase.link import DoubtfulView, Experience
from cbr_tracker_ros.core.casebase.shipped import shipped_cases
from cbr_tracker_ros.core.casebase.updating import SAME_CLUSTER
from cbr_tracker_ros.core.features.descriptor import COVERED
from cbr_tracker_ros.core.features.view import DESCRIPTOR_SIZE, PATCH_SIDE, View
from cbr_tracker_ros.core.result import TargetKind

OBJECT = TargetKind.OBJECT
SHIPPED = len(shipped_cases(TargetKind.FACE))
_AXES = np.eye(DESCRIPTOR_SIZE, dtype=np.float32)
_POSES = 15
_random = np.random.default_rng(0)


def view(person, pose, *, kinship=(SAME_CLUSTER + COVERED) / 2):
    """One of 8 people in one of 15 poses, with a picture of its own. Two poses are `kinship` alike."""
    look, turn = _AXES[person * (_POSES + 1)], _AXES[person * (_POSES + 1) + 1 + pose]
    descriptor = (kinship**0.5 * look + (1 - kinship) ** 0.5 * turn).astype(np.float32)
    return View(descriptor, _AXES[person], _random.integers(0, 256, (PATCH_SIDE, PATCH_SIDE), np.uint8))


def views(person, poses, each=4, **options):
    return [view(person, pose, **options) for pose in poses for _ in range(each)]


def experience(seen, track="a", *, kind=OBJECT, verified=True, frames=0, successes=0):
    doubtful = deque(DoubtfulView(each, kind, track, verified) for each in seen)
    return Experience(doubtful, frames=Counter({track: frames}), successes=Counter({track: successes}))


def teach(manager, person, poses, each=4):
    """Learn and save. Returns the views."""
    seen = views(person, poses, each)
    manager.absorb(experience(seen, f"track of {person}"))
    manager.update()
    return seen


def teach_unasked(manager, person, poses, each=4):
    """Learn by automatic maintenance. Returns the views."""
    seen = views(person, poses, each)
    manager.absorb(experience(seen, f"track of {person}", frames=1000))
    assert manager.maintain_if_due() is not None
    return seen


def learned(manager, person=None):
    return [case for case in manager.cases() if case.person and (person is None or case.view.identity[person])]


def held(contents):
    """All that a store keeps, in a form that can be compared."""
    return contents.next_id, {
        cluster.id: (
            cluster.kind,
            cluster.person,
            [(case, contents.utility[case]) for case in cluster.cases],
            [(picture(each), each.descriptor.tobytes(), each.identity.tobytes()) for each in cluster.views],
        )
        for cluster in contents.clusters.values()
    }


def on_disk(folder, seen):
    """How many of the views have even one row of their picture in some file of the folder."""
    data = b"".join(path.read_bytes() for path in folder.iterdir())
    return sum(any(row.tobytes() in data for row in each.patch[::9]) for each in seen)
