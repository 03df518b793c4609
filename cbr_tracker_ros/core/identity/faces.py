"""What the identity network has made of a face, and how far that can be relied on."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from cbr_tracker_ros.core.box import Box
from cbr_tracker_ros.core.calibration import shipped_weights
from cbr_tracker_ros.core.detection.base import Detection
from cbr_tracker_ros.core.frame import Floats, Frame
from cbr_tracker_ros.core.identity.embedder import Embedder

PICTURE_SIDE = 128
_USUAL_LENGTH = 14.0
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
    from cbr_tracker_ros.core.features.window import as_colour, cut  # numba, which `import core` does without

    points, wanted = landmarks @ np.array([1, 1j]), _LANDMARKS - _LANDMARKS.mean()
    step = np.vdot(points - points.mean(), points - points.mean()) / np.vdot(points - points.mean(), wanted)
    centre = points.mean() - step * _LANDMARKS.mean()
    box = Box.around(centre.real, centre.imag, abs(step), abs(step))
    picture = as_colour(cut(frame, box, (PICTURE_SIDE, PICTURE_SIDE), float(np.angle(step))))
    if box.grown(math.sqrt(2)).share_inside(Box.of_frame(frame)) < 1:  # a repeated edge would make strangers alike
        offsets = (np.arange(PICTURE_SIDE) + 0.5) / PICTURE_SIDE - 0.5
        at = centre + step * (offsets + 1j * offsets[:, None])
        picture[(at.real < 0) | (at.imag < 0) | (at.real > frame.shape[1]) | (at.imag > frame.shape[0])] = 0
    return picture


def embed(embedder: Embedder, picture: Frame, detection: Detection) -> Face:
    """From the aligned `picture` of that detection."""
    values = embedder.embed(picture)
    length = float(np.linalg.norm(values))
    return Face(values / length, quality_of(detection, length), picture)


def quality_of(detection: Detection, length: float = _USUAL_LENGTH) -> float:
    """Without the `length` of the network's output, it says what the network is likely to give."""
    odds = math.exp(shipped_weights("quality") @ quality_cues(detection, length))
    return odds / (1 + odds)


def quality_cues(detection: Detection, length: float) -> Floats:
    """The network's output is shorter for a face that is blurred, turned or hidden."""
    return np.array([1, math.log(length), 1 / max(detection.box[2:]), detection.score], np.float32)


def pooled(faces: Sequence[Face]) -> Face:
    """The mean of one person's faces, weighted by quality. Only errors that differ cancel, so copies gain nothing."""
    total = np.array([face.embedding * face.quality**2 for face in faces]).sum(axis=0)
    signals, products = pooling_terms(faces)
    return Face(total / np.linalg.norm(total), float(signals.sum() / np.sqrt(products.sum())))


def pooling_terms(faces: Sequence[Face]) -> tuple[Floats, Floats]:
    """(N,) and (N, N), which sum to the weighted sum's part along the true embedding and to its squared length.

    Two faces count as no less alike than independent errors would leave them, or an outlier would seem a gain.
    """
    qualities, embeddings = (
        np.array([face.quality for face in faces], np.float32),
        np.array([face.embedding for face in faces]),
    )
    independent = np.outer(qualities, qualities)
    return qualities**3, independent**2 * np.maximum(embeddings @ embeddings.T, independent)
