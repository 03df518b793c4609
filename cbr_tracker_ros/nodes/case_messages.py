"""Cases and experience to messages and back. A message that does not fit raises `ValueError`."""

from array import array
from collections import Counter

import numpy as np
from numpy.typing import ArrayLike
from rclpy.qos import DurabilityPolicy, QoSProfile

from cbr_tracker_ros import msg
from cbr_tracker_ros.core.casebase.cases import Case, CaseBase
from cbr_tracker_ros.core.casebase.link import DoubtfulView, Experience
from cbr_tracker_ros.core.casebase.report import Entry
from cbr_tracker_ros.core.features.view import DESCRIPTOR_SIZE, DESCRIPTOR_VERSION, PATCH_SIDE, View
from cbr_tracker_ros.core.frame import Floats
from cbr_tracker_ros.core.identity.embedder import EMBEDDING_SIZE, EMBEDDING_VERSION
from cbr_tracker_ros.core.identity.faces import Face
from cbr_tracker_ros.core.identity.gallery import Galleries
from cbr_tracker_ros.core.result import TargetKind

LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)


def case_message(case: Case) -> msg.CaseInfo:
    owner = {"kind": str(case.kind), "person": case.person, "name": case.name}
    return msg.CaseInfo(id=case.id, cluster=case.cluster, key=case.key, utility=case.utility, **owner)


def person_message(entry: Entry) -> msg.PersonInfo:
    return msg.PersonInfo(
        person=entry.person, name=entry.name, kind=str(entry.kind), cases=entry.cases, last_seen=entry.seen
    )


def snapshot_message(cases: CaseBase) -> msg.CaseSnapshot:
    known = cases.galleries
    return msg.CaseSnapshot(
        descriptor_version=DESCRIPTOR_VERSION,
        ids=cases.ids.tolist(),
        descriptors=_packed("f", cases.descriptors),
        persons=list(cases.persons),
        embedding_version=EMBEDDING_VERSION,
        known_persons=list(known.persons),
        known_names=list(known.names),
        known_embeddings=_packed("f", known.embeddings),
        known_qualities=_packed("f", known.qualities),
        learns_strangers=cases.learns_strangers,
    )


def snapshot_from(message: msg.CaseSnapshot) -> CaseBase:
    _check_versions(message)
    count, known = len(message.ids), len(message.known_persons)
    if (len(message.persons), len(message.known_names)) != (count, known):
        raise ValueError("its lists differ in length")
    galleries = Galleries(
        tuple(message.known_persons),
        tuple(message.known_names),
        _floats(message.known_embeddings, known, EMBEDDING_SIZE),
        _floats(message.known_qualities, known),
    )
    descriptors = _floats(message.descriptors, count, DESCRIPTOR_SIZE)
    ids, persons = np.array(message.ids, np.int64), tuple(message.persons)
    return CaseBase(ids, descriptors, persons, galleries, message.learns_strangers)


def view_message(doubtful: DoubtfulView) -> msg.CaseView:
    view = doubtful.view.packed()
    return msg.CaseView(
        track=doubtful.track,
        verified=bool(doubtful.verified),
        descriptor=_packed("f", view.descriptor),
        patch=_packed("B", np.asarray(view.patch)),
        person=doubtful.person,
        embedding=_packed("f", view.face.embedding if view.face else []),
        quality=float(view.face.quality if view.face else 0),
        picture=array("B", view.jpeg),
    )


def view_from(message: msg.CaseView, kind: TargetKind) -> DoubtfulView:
    patch = np.frombuffer(message.patch, np.uint8).reshape(PATCH_SIDE, PATCH_SIDE)
    face = Face(_floats(message.embedding, EMBEDDING_SIZE), message.quality) if message.embedding else None
    view = View(_floats(message.descriptor, DESCRIPTOR_SIZE), patch, face, bytes(message.picture))
    return DoubtfulView(view, kind, message.track, message.verified, message.person)


def experience_message(experience: Experience, kind: TargetKind) -> msg.Experience:
    return msg.Experience(
        kind=str(kind),
        descriptor_version=DESCRIPTOR_VERSION,
        embedding_version=EMBEDDING_VERSION,
        views=[view_message(doubtful) for doubtful in experience.views if doubtful.view.patch is not None],
        used_cases=list(experience.uses),
        uses=list(experience.uses.values()),
        tracks=list(experience.frames),
        frames=list(experience.frames.values()),
        successes=[int(experience.successes[track]) for track in experience.frames],
    )


def experience_from(message: msg.Experience) -> Experience:
    _check_versions(message)
    experience = Experience(
        uses=Counter(dict(zip(message.used_cases, message.uses, strict=True))),
        frames=Counter(dict(zip(message.tracks, message.frames, strict=True))),
        successes=Counter(dict(zip(message.tracks, message.successes, strict=True))),
    )
    experience.views.extend(view_from(view, TargetKind(message.kind)) for view in message.views)
    return experience


def _packed(typecode: str, values: ArrayLike) -> "array[float]":
    """A message takes an `array` whole, and any other sequence value by value."""
    return array(typecode, np.asarray(values, typecode).tobytes())


def _floats(values: "array[float]", *shape: int) -> Floats:
    floats = np.frombuffer(values, np.float32).reshape(shape)
    if not np.isfinite(floats).all():
        raise ValueError("a vector holds a value that is not a finite number")
    return floats


def _check_versions(message: msg.CaseSnapshot | msg.Experience) -> None:
    for what, version, own in (
        ("descriptors", message.descriptor_version, DESCRIPTOR_VERSION),
        ("embeddings", message.embedding_version, EMBEDDING_VERSION),
    ):
        if version != own:
            raise ValueError(f"its {what} are of version {version}, not {own}; run one release")
