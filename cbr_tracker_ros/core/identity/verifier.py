"""Is this the same person? Tracking, ids and the case base all ask here."""

import math

import numpy as np

from cbr_tracker_ros.core.calibration import shipped_weights
from cbr_tracker_ros.core.frame import Floats
from cbr_tracker_ros.core.identity.faces import Face

#: The log-odds, before looking, that a face is a stranger's and not that of any one of the known people.
STRANGER_ODDS = 1.0
#: The chance from which a face is said to be somebody's.
CERTAIN = 0.9
# Strangers in one room resemble each other. Two perfect looks, which leave one person ample margin, forfeit this much.
_LOOKALIKE = 4.0


def verifier_cues(similarities: Floats, expected: Floats) -> Floats:
    """(N,) twice -> (N, 5). `expected` is the similarity that one person would give: the product of the qualities.

    With these, the ratio of two Gaussians of one width is a weighted sum.
    """
    return np.stack([similarities, similarities * expected, np.ones_like(expected), expected, expected**2], axis=-1)


def log_ratios(face: Face, embeddings: Floats, qualities: Floats) -> Floats:
    """(N,): the log-likelihood ratio, same person against another, of `face` and each of (N, D) and (N,)."""
    expected = qualities * face.quality
    fitted = verifier_cues(embeddings @ face.embedding, expected) @ shipped_weights("verifier")
    return np.asarray(fitted - _LOOKALIKE * expected**4, np.float32)


def log_ratio(face: Face, other: Face) -> float:
    return float(log_ratios(face, other.embedding[None], np.array([other.quality], np.float32))[0])


def log_prior(known: int) -> float:
    """The log-odds, before looking, of one among so many known people against a stranger."""
    return -STRANGER_ODDS - math.log(max(known, 1))


def posteriors(ratios: Floats) -> Floats:
    """(N,) log-likelihood ratios -> the chance of each of the N people. What is left to 1 is a stranger's."""
    odds = ratios + np.float32(log_prior(len(ratios)))
    top = odds.max(initial=0.0)
    weights = np.exp(odds - top)
    return np.asarray(weights / (weights.sum() + np.exp(-top)), np.float32)
