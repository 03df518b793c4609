"""Learn the projection of `core.features.descriptor`."""

from pathlib import Path

import numpy as np
import scipy.linalg
from numpy.random import Generator

from cbr_tracker_ros.core.features.descriptor import Projection, pooled_magnitudes
from cbr_tracker_ros.core.features.view import DESCRIPTOR_SIZE
from cbr_tracker_ros.core.frame import Floats, Frame
from cbr_tracker_ros.training.material import Portrait, read_portraits, read_stills
from cbr_tracker_ros.training.samples import Framing, background_patch, degraded, face_patch

_HELD_OUT = 0.25  # the share of people, last by name, who are left for measuring
_BACKGROUNDS = 9000
_FACES = 18000
# Added to a covariance before whitening by it, in units of its mean variance. More whitens less.
_DESCRIPTOR_RIDGE = 3.0


def learn_projection(portraits: Path, clips: Path) -> Projection:
    """Learn from a folder of portraits and one of videos. The same inputs give the same result."""
    rng, people, stills = np.random.default_rng(0), read_portraits(portraits), read_stills(clips)
    names = sorted({portrait.person for portrait in people})
    kept = names[: max(1, int(len(names) * (1 - _HELD_OUT)))]
    backgrounds = [background_patch(stills, rng) for _ in range(_BACKGROUNDS)]
    models = [portrait for portrait in people if portrait.person in kept]
    return descriptor_projection(
        np.array([_any_face(models, backgrounds, rng) for _ in range(_FACES)]),
        np.array([pooled_magnitudes(degraded(patch, rng)) for patch in backgrounds]),
    )


def descriptor_projection(faces: Floats, backgrounds: Floats) -> Projection:
    """The axes along which faces (N, F) stand out most from backgrounds (M, F)."""
    mean = backgrounds.mean(0)
    signal, nuisance, size = _moment(faces - mean), _moment(backgrounds - mean), len(mean)
    softened = nuisance / nuisance.diagonal().mean() + _DESCRIPTOR_RIDGE * np.eye(size)
    _, axes = scipy.linalg.eigh(signal, softened, subset_by_index=(size - DESCRIPTOR_SIZE, size - 1))
    return Projection.of(mean, np.ascontiguousarray(axes.T[::-1], np.float32))


def _any_face(portraits: list[Portrait], backgrounds: list[Frame], rng: Generator) -> Floats:
    """(F,): the pooled magnitudes of anybody, in any pose, framed as the detector does."""
    portrait = portraits[rng.integers(len(portraits))]
    framing = Framing(side=int(rng.choice((1, -1)))).jittered(rng)
    return pooled_magnitudes(degraded(face_patch(portrait, framing, backgrounds[rng.integers(len(backgrounds))]), rng))


def _moment(rows: Floats) -> Floats:
    return rows.T @ rows / len(rows)
