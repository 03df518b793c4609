"""The faces in a photograph, and whose they are."""

import math
from dataclasses import replace
from typing import NamedTuple

import cv2
import numpy as np

from cbr_tracker_ros.core.box import Box
from cbr_tracker_ros.core.calibration import shipped_weights
from cbr_tracker_ros.core.detection import regions
from cbr_tracker_ros.core.detection.base import Detection, Detector
from cbr_tracker_ros.core.detection.choice import create_detector
from cbr_tracker_ros.core.features.descriptor import describe
from cbr_tracker_ros.core.features.view import View
from cbr_tracker_ros.core.frame import Floats, Frame, checked_frame
from cbr_tracker_ros.core.identity.embedder import Embedder, create_embedder
from cbr_tracker_ros.core.identity.faces import Face, align, embed
from cbr_tracker_ros.core.identity.gallery import Galleries, Recognition
from cbr_tracker_ros.core.identity.verifier import CERTAIN, log_prior, posteriors
from cbr_tracker_ros.core.result import TargetKind

#: `CERTAIN` as log-odds.
CERTAIN_ODDS = math.log(CERTAIN / (1 - CERTAIN))
#: A face of lower quality is too small, blurred or hidden to stand for a person.
SOUND_QUALITY = 0.5
# The detector is shown the longer side at these sizes, as it finds neither very large nor very small faces.
_SIDES = (160, 640, 1920)
# Black around a tight crop lets the detector find the face. A repeated edge would make strangers alike.
_BORDER = 0.25
# An empty picture of a wall scores up to about this. Lower finds more profiles, and more things that are no face.
_SURE_FACE = 0.7
_SAME_FACE_OVERLAP = 0.3
# Most upright faces score more than this, and turned ones less.
_CLEAR_FACE = 0.9
# A short list of people makes a lookalike no rarer, so the prior is never that of fewer than these.
_FEWEST_KNOWN = 500


class Portrayed(NamedTuple):
    """A face in a photograph. `view` has its embedding."""

    box: Box
    view: View
    face: Face


def networks() -> tuple[Detector, Embedder]:
    """The two that recognition needs, or a `ValueError`."""
    detector, embedder = create_detector(), create_embedder()
    if embedder is None or not detector.precise:
        raise ValueError("recognising people needs YuNet and the identity network; run: cbr-track models fetch")
    return detector, embedder


def faces_in(photograph: Frame) -> list[Portrayed]:
    """From left to right."""
    photograph, (detector, embedder) = checked_frame(photograph), networks()
    border = round(_BORDER * min(photograph.shape[:2]))
    padded = np.asarray(cv2.copyMakeBorder(photograph, border, border, border, border, cv2.BORDER_CONSTANT), np.uint8)
    faces = []
    for found in _the_right_way_up(detector, padded, max(photograph.shape[:2])):
        assert found.landmarks is not None, "a precise detector gives landmarks"
        face, box = embed(embedder, align(padded, found.landmarks), found), found.box.moved(-border, -border)
        view = describe(photograph, box.turned(found.roll), TargetKind.FACE, found.roll)
        faces.append(Portrayed(box, replace(view, face=face), face))
    return sorted(faces, key=lambda each: each.box.x)


def only_face_in(photograph: Frame) -> View:
    """The view to enrol, or a `ValueError` that says why there is none."""
    faces = faces_in(photograph)
    if len(faces) != 1:
        raise ValueError(f"it shows several faces ({len(faces)}); crop it to one" if faces else "it shows no face")
    return faces[0].view


def identify(galleries: Galleries, face: Face) -> Recognition | None:
    """The known person in a photograph; None for a stranger."""
    if not galleries.persons:
        return None
    chances = posteriors(photograph_odds(face, galleries.embeddings) - np.float32(log_prior(len(galleries.persons))))
    best = int(chances.argmax())
    known = Face(galleries.embeddings[best], galleries.qualities.item(best))
    found = Recognition(galleries.persons[best], galleries.names[best], known, chances.item(best))
    return found if found.chance >= CERTAIN else None


def photograph_odds(face: Face, embeddings: Floats) -> Floats:
    """(N, D) -> (N,): the log-odds of each known person against a stranger."""
    return _log_ratios(embeddings @ face.embedding) + np.float32(log_prior(max(len(embeddings), _FEWEST_KNOWN)))


def are_two_people(first: Face | None, second: Face | None) -> bool:
    """Whether faces that a user says are one person's are certainly not."""
    return bool(first and second and _log_ratios(first.embedding[None] @ second.embedding)[0] < -CERTAIN_ODDS)


def _log_ratios(similarities: Floats) -> Floats:
    """The verifier is fitted on video, and expects more of one person than photographs from other years give."""
    slope, offset = shipped_weights("photographs")
    return np.asarray(slope * similarities + offset, np.float32)


def _the_right_way_up(detector: Detector, padded: Frame, longer_side: int) -> list[Detection]:
    """The detector also takes a turned face for an upright one, but is less sure of it."""
    found = [_detections(detector, padded, longer_side, 0)]
    if _clearest(found[0]) < _CLEAR_FACE:
        found += [_detections(detector, padded, longer_side, math.radians(turn)) for turn in (90, 180, 270)]
    best = max(found, key=_clearest)
    return best if _clearest(best) >= _CLEAR_FACE else found[0]


def _clearest(faces: list[Detection]) -> float:
    return max((face.score for face in faces), default=0.0)


def _detections(detector: Detector, padded: Frame, longer_side: int, angle: float) -> list[Detection]:
    found = []
    for zoom in {min(side / longer_side, 1.0) for side in _SIDES}:
        size = np.maximum(np.rint(np.array(padded.shape[1::-1]) * zoom), 1).astype(int)
        fx, fy = (padded.shape[1::-1] / size).tolist()
        small = np.asarray(cv2.resize(padded, size, interpolation=cv2.INTER_AREA), np.uint8)
        found += [
            Detection(face.box.rescaled(fx, fy), face.score, face.landmarks * np.array([fx, fy], np.float32))
            for face in regions.faces_in(detector, small, Box.of_frame(small).turned(angle), angle, 1.0)
            if face.landmarks is not None
        ]
    boxes, scores = [list(face.box) for face in found], [face.score for face in found]
    return [found[index] for index in cv2.dnn.NMSBoxes(boxes, scores, _SURE_FACE, _SAME_FACE_OVERLAP)]
