"""Learn the two projections of `core.features.descriptor`."""

from pathlib import Path

import numpy as np
import scipy.linalg
from numpy.typing import NDArray

from cbr_tracker_ros.core.casebase.cases import DESCRIPTOR_SIZE
from cbr_tracker_ros.core.features.descriptor import Projection, pooled_magnitudes
from cbr_tracker_ros.core.frame import Floats
from cbr_tracker_ros.training.material import Portrait, Still, read_portraits, read_stills
from cbr_tracker_ros.training.samples import backdrop_of, background_patch, degraded, face_patch

_COPIES = 12
# Added to a covariance before whitening by it, in units of its mean variance. More whitens less.
_DESCRIPTOR_RIDGE = 3.0
_IDENTITY_RIDGE = 1.0


def learn_projections(portraits: Path, clips: Path, out: Path) -> None:
    """Write both projections to `out`, an .npz file."""
    faces, groups, backgrounds = draw_samples(read_portraits(portraits), read_stills(clips))
    learned = {"descriptor": descriptor_projection(faces, backgrounds), "identity": identity_projection(faces, groups)}
    arrays = {
        f"{name}_{part}": values.astype(np.float16)
        for name, projection in learned.items()
        for part, values in projection._asdict().items()
    }
    with out.open("wb") as file:
        np.savez_compressed(file, allow_pickle=False, **arrays)


def draw_samples(portraits: list[Portrait], stills: list[Still]) -> tuple[Floats, NDArray[np.intp], Floats]:
    """Pooled magnitudes of faces (N, F), a number for each one's person, pose and side (N,), and backgrounds."""
    rng = np.random.default_rng(0)
    faces, groups, backgrounds = [], [], []
    for portrait in portraits:
        backdrop = backdrop_of(portrait)
        for _ in range(_COPIES):
            background = background_patch(stills, rng)
            backgrounds.append(pooled_magnitudes(degraded(background, rng)))
            for side in (1, -1):
                patch = face_patch(portrait, backdrop, background, rng)[:, ::side]
                faces.append(pooled_magnitudes(degraded(patch, rng)))
                groups.append(f"{portrait.person} {portrait.pose} {side}")
    return np.array(faces), np.unique(groups, return_inverse=True)[1], np.array(backgrounds)


def descriptor_projection(faces: Floats, backgrounds: Floats) -> Projection:
    """The axes along which faces stand out most from backgrounds."""
    mean = backgrounds.mean(0)
    _, axes = _discriminant(faces - mean, backgrounds - mean, _DESCRIPTOR_RIDGE)
    return Projection(mean, axes)


def identity_projection(faces: Floats, groups: NDArray[np.intp]) -> Projection:
    """The axes along which people differ most, relative to how pictures of one person differ, equally weighted."""
    mean = faces.mean(0)
    centres = np.array([faces[groups == group].mean(0) for group in range(groups.max() + 1)])
    ratios, axes = _discriminant(centres - mean, faces - centres[groups], _IDENTITY_RIDGE)
    return Projection(mean, axes / np.sqrt(ratios / ratios.mean())[:, None])


def _discriminant(signal: Floats, nuisance: Floats, ridge: float) -> tuple[Floats, Floats]:
    """(N, F), (M, F) -> the largest ratios of signal to nuisance (D,), and their axes (D, F)."""
    size = signal.shape[1]
    wanted, unwanted = (np.asarray(rows.T @ rows / len(rows), np.float64) for rows in (signal, nuisance))
    unwanted = unwanted / unwanted.diagonal().mean() + ridge * np.eye(size)
    ratios, axes = scipy.linalg.eigh(wanted, unwanted, subset_by_index=(size - DESCRIPTOR_SIZE, size - 1))
    return ratios[::-1].astype(np.float32), np.ascontiguousarray(axes.T[::-1], np.float32)
