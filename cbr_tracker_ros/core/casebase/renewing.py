"""Embeddings for stored faces that have none of this release's: those of format 1, and those of another network."""

from dataclasses import replace

import cv2
import numpy as np

from cbr_tracker_ros.core.casebase.contents import Cluster, Contents, evenly_spaced
from cbr_tracker_ros.core.casebase.photographs import SOUND_QUALITY
from cbr_tracker_ros.core.casebase.screening import Screen
from cbr_tracker_ros.core.detection.choice import create_detector
from cbr_tracker_ros.core.features.matching import unit
from cbr_tracker_ros.core.features.view import View
from cbr_tracker_ros.core.identity.embedder import EMBEDDING_VERSION, Embedder, create_embedder
from cbr_tracker_ros.core.identity.faces import PICTURE_SIDE, Face, align, embed, pooled
from cbr_tracker_ros.core.identity.verifier import log_ratio
from cbr_tracker_ros.core.video.pictures import checked_header

#: The `embedding_version` of faces that no network has looked at yet.
UNSEEN = 0
# Pool views of each cluster that are looked at beside its cases.
_WITNESSES = 4


def renewed(contents: Contents) -> Contents:
    """Without the networks, outdated faces stay as they are until a later start."""
    outdated = {cluster.person for cluster in contents.learned if cluster.embedding_version != EMBEDDING_VERSION}
    if not outdated or (embedder := create_embedder()) is None or not create_detector().precise:
        return contents
    clusters, by_person = dict(contents.clusters), contents.by_person()
    for person in outdated:
        own = [cluster for cluster in by_person[person] if cluster.embedding_version != EMBEDDING_VERSION]
        faces = {view: _embedded_again(embedder, view) for cluster in own for view in cluster.views}
        unseen = [view for cluster in own if cluster.embedding_version == UNSEEN for view in sample_of(cluster)]
        faces |= _agreeing({view: face for view in unseen if (face := face_in_patch(view))})
        clusters |= {cluster.id: _with_faces(cluster, faces) for cluster in own}
    return contents.holding(clusters.values())


def sample_of(cluster: Cluster) -> list[View]:
    """Its cases and a few views from its pool."""
    return [*cluster.cases.values(), *evenly_spaced(cluster.pool, _WITNESSES)]


def face_in_patch(view: View) -> Face | None:
    """What the network makes of a view's grey patch, if that is sound."""
    embedder = create_embedder()
    if embedder is None or view.patch is None or (found := Screen().face_in(view.patch)) is None:
        return None
    shown, detection = found
    face = None if detection.landmarks is None else embed(embedder, align(shown, detection.landmarks), detection)
    return face if face and face.quality >= SOUND_QUALITY else None


def _embedded_again(embedder: Embedder, view: View) -> Face | None:
    if view.face is None:
        return None
    if checked_header(view.jpeg).size != (PICTURE_SIDE, PICTURE_SIDE):
        raise ValueError("it is damaged (a face's picture has the wrong size)")
    picture = cv2.imdecode(np.frombuffer(view.jpeg, np.uint8), cv2.IMREAD_COLOR)
    return Face(unit(embedder.embed(np.asarray(picture, np.uint8))), view.face.quality)


def _agreeing(faces: dict[View, Face]) -> dict[View, Face]:
    """An old key may hold several people. It stands for the one who has most of its faces, or else for nobody."""
    sides = ([other for other in faces.values() if log_ratio(face, other) > 0] for face in faces.values())
    largest = max(sides, key=len, default=[])
    if 2 * len(largest) <= len(faces):
        return {}
    person = pooled(largest)
    return {view: face for view, face in faces.items() if log_ratio(face, person) > 0}


def _with_faces(cluster: Cluster, faces: dict[View, Face | None]) -> Cluster:
    def fresh(view: View) -> View:
        return replace(view, face=faces[view]).packed()

    cases = {case: fresh(view) for case, view in cluster.cases.items()}
    return replace(cluster, cases=cases, pool=tuple(map(fresh, cluster.pool)), embedding_version=EMBEDDING_VERSION)
