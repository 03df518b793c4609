"""Views whose similarities are known exactly, whatever the descriptor's present projections and thresholds."""

from collections import Counter, deque
from dataclasses import replace

import numpy as np

from cbr_tracker_ros.core.casebase.contents import picture
from cbr_tracker_ros.core.casebase.link import DoubtfulView, Experience
from cbr_tracker_ros.core.casebase.shipped import shipped_cases
from cbr_tracker_ros.core.features.descriptor import COVERED
from cbr_tracker_ros.core.features.view import DESCRIPTOR_SIZE, PATCH_SIDE, View
from cbr_tracker_ros.core.identity.embedder import EMBEDDING_SIZE
from cbr_tracker_ros.core.identity.faces import PICTURE_SIDE, Face
from cbr_tracker_ros.core.result import TargetKind

OBJECT, FACE = TargetKind.OBJECT, TargetKind.FACE
SHIPPED = len(shipped_cases(TargetKind.FACE))
_AXES = np.eye(DESCRIPTOR_SIZE, dtype=np.float32)
_POSES, _PEOPLE = 15, 8
_random = np.random.default_rng(0)


def view(person, pose, *, alike=0.9 * COVERED):
    """One of 8 people in one of 15 poses, with a picture of its own. Two poses are `alike` alike."""
    look, turn = _AXES[person * (_POSES + 1)], _AXES[person * (_POSES + 1) + 1 + pose]
    descriptor = (alike**0.5 * look + (1 - alike) ** 0.5 * turn).astype(np.float32)
    return View(descriptor, _random.integers(0, 256, (PATCH_SIDE, PATCH_SIDE), np.uint8))


def views(person, poses, each=4, **options):
    return [view(person, pose, **options) for pose in poses for _ in range(each)]


def look(person, pose, quality=0.85):
    """A face of one of 8 people in one of 200 poses. Two poses are `quality` squared alike."""
    embedding = np.zeros(EMBEDDING_SIZE, np.float32)
    embedding[[person, _PEOPLE + (pose + 31 * person) % 200]] = quality, (1 - quality**2) ** 0.5
    picture = _random.integers(0, 256, (PICTURE_SIDE, PICTURE_SIDE, 3), np.uint8)
    return replace(view(person, pose % _POSES), face=Face(embedding, quality, picture))


def meet(manager, key, person, poses):
    """A tracker sees somebody, whom it knows by `key`, and the manager has its turn. Returns the looks."""
    seen = [look(person, pose) for pose in poses]
    manager.absorb(Experience(deque(DoubtfulView(each, FACE, f"track of {key}", True, key) for each in seen)))
    manager.maintain_if_due()
    return seen


def enrol(manager, name, person, pose=0):
    with manager.naming() as register:
        return register.enrol(name, look(person, pose))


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


def whose(seen):
    return int(seen.face.embedding[:_PEOPLE].argmax() if seen.face else seen.descriptor.argmax() // (_POSES + 1))


def learned(manager, person=None):
    return [case for case in manager.cases() if case.person and (person is None or whose(case.view) == person)]


def held(contents):
    """All that a store keeps, in a form that can be compared."""
    return (
        contents.next_id,
        contents.names,
        {
            cluster.id: (
                cluster.kind,
                cluster.person,
                [(case, contents.utility[case]) for case in cluster.cases],
                [(picture(each), each.descriptor.tobytes(), each.jpeg) for each in cluster.views],
            )
            for cluster in contents.clusters.values()
        },
    )


def on_disk(folder, seen):
    """How many of the views have even one row of their picture in some file of the folder."""
    data = b"".join(path.read_bytes() for path in folder.iterdir())
    return sum(any(row.tobytes() in data for row in each.patch[::9]) for each in seen)
