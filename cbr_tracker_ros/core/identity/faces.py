"""What the identity network has made of a face, and how far that can be relied on."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from cbr_tracker_ros.core.box import Box
from cbr_tracker_ros.core.calibration import shipped_weights
from cbr_tracker_ros.core.detection.base import Detection
from cbr_tracker_ros.core.features.window import as_colour, cut
from cbr_tracker_ros.core.frame import Floats, Frame
from cbr_tracker_ros.core.identity.embedder import Embedder

PICTURE_SIDE = 128
# Where the network's model card wants the eyes, the nose and the mouth's corners, as x + iy from the centre.
_ACROSS, _DOWN = (0.31557, 0.68262, 0.50026, 0.34947, 0.65344), (0.46157, 0.46157, 0.64051, 0.82469, 0.82469)
_LANDMARKS = np.array(_ACROSS) + 1j * np.array(_DOWN) - (0.5 + 0.5j)


@dataclass(frozen=True, eq=False)
class Face:
    """One look at a face, or several pooled.

    embedding: (EMBEDDING_SIZE,), of length 1.
    quality:   0 to 1: the cosine that is expected between this embedding and the person's true one.
    picture:   the aligned picture behind a single look.
    """

    embedding: Floats
    quality: float
    picture: Frame | None = None


def align(frame: Frame, landmarks: Floats) -> Frame:
    """(PICTURE_SIDE, PICTURE_SIDE, 3): the face, turned and scaled so that its five landmarks fit the network's."""
    points, wanted = landmarks @ np.array([1, 1j]), _LANDMARKS - _LANDMARKS.mean()
    step = np.vdot(points - points.mean(), points - points.mean()) / np.vdot(points - points.mean(), wanted)
    centre = points.mean() - step * _LANDMARKS.mean()
    box = Box.around(centre.real, centre.imag, abs(step), abs(step))
    return as_colour(cut(frame, box, (PICTURE_SIDE, PICTURE_SIDE), float(np.angle(step))))


def embed(embedder: Embedder, picture: Frame, detection: Detection) -> Face:
    """From the aligned `picture` of that detection."""
    values = embedder.embed(picture)
    length = float(np.linalg.norm(values))
    odds = math.exp(shipped_weights("quality") @ quality_cues(length, detection))
    return Face(values / length, odds / (1 + odds), picture)


def quality_cues(length: float, detection: Detection) -> Floats:
    """The network's output is shorter for a face that is blurred, turned or hidden."""
    return np.array([1, math.log(length), 1 / detection.box.h, detection.score], np.float32)


def pooled(faces: Sequence[Face]) -> Face:
    """The mean of one person's faces, weighted by quality.

    Errors that differ cancel and shorten the sum, so its length tells the quality: copies of one look gain nothing.
    """
    qualities = np.array([face.quality for face in faces], np.float32)
    total = qualities**2 @ np.array([face.embedding for face in faces])
    length = float(np.linalg.norm(total))
    return Face(total / length, min(float((qualities**3).sum()) / length, 1.0))
