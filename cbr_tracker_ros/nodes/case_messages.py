"""Cases and experience to messages and back. A message that does not fit raises `ValueError`."""

from array import array
from collections import Counter

import numpy as np
from numpy.typing import ArrayLike
from rclpy.qos import DurabilityPolicy, QoSProfile

from cbr_tracker_ros import msg
from cbr_tracker_ros.core.casebase.cases import Case, CaseBase
from cbr_tracker_ros.core.casebase.link import DoubtfulView, Experience
from cbr_tracker_ros.core.features.view import DESCRIPTOR_SIZE, DESCRIPTOR_VERSION, PATCH_SIDE, View
from cbr_tracker_ros.core.frame import Floats
from cbr_tracker_ros.core.result import TargetKind

LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)


def case_message(case: Case) -> msg.CaseInfo:
    return msg.CaseInfo(
        id=case.id, kind=str(case.kind), person=case.person, cluster=case.cluster, key=case.key, utility=case.utility
    )


def snapshot_message(cases: CaseBase) -> msg.CaseSnapshot:
    return msg.CaseSnapshot(
        descriptor_version=DESCRIPTOR_VERSION,
        ids=cases.ids.tolist(),
        descriptors=_packed("f", cases.descriptors),
        identities=_packed("f", cases.identities),
        persons=list(cases.persons),
    )


def snapshot_from(message: msg.CaseSnapshot) -> CaseBase:
    _check_version(message.descriptor_version)
    count = len(message.ids)
    if len(message.persons) != count:
        raise ValueError(f"it has {count} ids and {len(message.persons)} persons")
    descriptors, identities = _rows(message.descriptors, count), _rows(message.identities, count)
    return CaseBase(np.array(message.ids, np.int64), descriptors, identities, tuple(message.persons))


def experience_message(experience: Experience, kind: TargetKind) -> msg.Experience:
    doubtful = [item for item in experience.views if item.view.patch is not None]
    return msg.Experience(
        kind=str(kind),
        descriptor_version=DESCRIPTOR_VERSION,
        view_tracks=[item.track for item in doubtful],
        view_verified=[bool(item.verified) for item in doubtful],
        view_descriptors=_packed("f", [item.view.descriptor for item in doubtful]),
        view_identities=_packed("f", [item.view.identity for item in doubtful]),
        view_patches=_packed("B", [np.asarray(item.view.patch) for item in doubtful]),
        used_cases=list(experience.uses),
        uses=list(experience.uses.values()),
        tracks=list(experience.frames),
        frames=list(experience.frames.values()),
        successes=[int(experience.successes[track]) for track in experience.frames],
    )


def experience_from(message: msg.Experience) -> Experience:
    _check_version(message.descriptor_version)
    kind, count = TargetKind(message.kind), len(message.view_tracks)
    experience = Experience(
        uses=Counter(dict(zip(message.used_cases, message.uses, strict=True))),
        frames=Counter(dict(zip(message.tracks, message.frames, strict=True))),
        successes=Counter(dict(zip(message.tracks, message.successes, strict=True))),
    )
    for track, verified, descriptor, identity, patch in zip(
        message.view_tracks,
        message.view_verified,
        _rows(message.view_descriptors, count),
        _rows(message.view_identities, count),
        np.frombuffer(message.view_patches, np.uint8).reshape(count, PATCH_SIDE, PATCH_SIDE),
        strict=True,
    ):
        # Copies, so that one view that is kept does not hold the whole message in memory.
        view = View(descriptor.copy(), identity.copy(), patch.copy())
        experience.views.append(DoubtfulView(view, kind, track, verified))
    return experience


def _packed(typecode: str, values: ArrayLike) -> "array[float]":
    """A message takes an `array` whole, and any other sequence value by value."""
    return array(typecode, np.asarray(values, typecode).tobytes())


def _rows(values: "array[float]", count: int) -> Floats:
    rows = np.frombuffer(values, np.float32).reshape(count, DESCRIPTOR_SIZE)
    if not np.isfinite(rows).all():
        raise ValueError("a descriptor holds a value that is not a finite number")
    return rows


def _check_version(version: int) -> None:
    if version != DESCRIPTOR_VERSION:
        raise ValueError(f"its descriptors are of version {version}, not {DESCRIPTOR_VERSION}; run one release")
