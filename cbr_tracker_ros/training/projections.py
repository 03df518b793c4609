"""Learn the projections of `core.features.descriptor`."""

from collections import defaultdict
from pathlib import Path

import numpy as np
import scipy.linalg
from numpy.random import Generator

from cbr_tracker_ros.core.features.descriptor import Projection, Projections, as_table, pooled_magnitudes
from cbr_tracker_ros.core.features.view import DESCRIPTOR_SIZE
from cbr_tracker_ros.core.frame import Floats, Frame
from cbr_tracker_ros.training.material import Portrait, read_portraits, read_stills
from cbr_tracker_ros.training.samples import Framing, background_patch, degraded, face_patch

_HELD_OUT = 0.25  # the share of people, last by name, who are left for measuring
_BACKGROUNDS = 9000
_FACES = 18000
_GROUPS, _GROUP_SIZE = 3000, 8
_PROTOTYPES, _PROTOTYPE_SIZE = 512, 30
# Cameras see faces from the front more often than from the side.
_FRONT_WEIGHT, _PROFILE_WEIGHT = 2.0, 0.5
# Added to a covariance before whitening by it, in units of its mean variance. More whitens less.
_DESCRIPTOR_RIDGE = 3.0
_IDENTITY_RIDGE = 1.0
# How much pose and framing count as nuisance, beside what varies within one of them.
_FRAMING_NUISANCE = 3.0


def learn_projections(portraits: Path, clips: Path) -> Projections:
    """Learn from a folder of portraits and one of videos. The same inputs give the same result."""
    rng, people, stills = np.random.default_rng(0), read_portraits(portraits), read_stills(clips)
    names = sorted({portrait.person for portrait in people})
    kept = names[: max(1, int(len(names) * (1 - _HELD_OUT)))]
    backgrounds = [background_patch(stills, rng) for _ in range(_BACKGROUNDS)]
    studio = _Studio([portrait for portrait in people if portrait.person in kept], backgrounds, rng)
    descriptor = descriptor_projection(
        np.array([studio.any_face() for _ in range(_FACES)]),
        np.array([pooled_magnitudes(degraded(patch, rng)) for patch in backgrounds]),
    )
    averages = np.array([studio.average_face() for _ in range(_PROTOTYPES)])
    identity = identity_projection(np.array([studio.one_person() for _ in range(_GROUPS)]), averages)
    return Projections(descriptor, identity, as_table(np.array([identity(face) for face in averages])))


def descriptor_projection(faces: Floats, backgrounds: Floats) -> Projection:
    """The axes along which faces (N, F) stand out most from backgrounds (M, F)."""
    mean = backgrounds.mean(0)
    _, axes = _discriminant(_moment(faces - mean), _moment(backgrounds - mean), _DESCRIPTOR_RIDGE)
    return Projection.of(mean, axes)


def identity_projection(groups: Floats, averages: Floats) -> Projection:
    """Equally weighted axes along which groups (G, K, F) differ, but their members and average faces (P, F) do not."""
    centres, mean = groups.mean(1), groups.mean((0, 1))
    within = (groups - centres[:, None]).reshape(-1, len(mean))
    nuisance = _moment(within) + _FRAMING_NUISANCE * _moment(averages - mean)
    ratios, axes = _discriminant(_moment(centres - mean), nuisance, _IDENTITY_RIDGE)
    return Projection.of(mean, axes / np.sqrt(ratios / ratios.mean())[:, None])


class _Studio:
    """Draws pooled magnitudes of faces."""

    def __init__(self, portraits: list[Portrait], backgrounds: list[Frame], rng: Generator) -> None:
        self._portraits, self._backgrounds, self._rng = portraits, backgrounds, rng
        self._by_pose: dict[str, list[Portrait]] = defaultdict(list)
        for portrait in portraits:
            self._by_pose[portrait.pose].append(portrait)

    def any_face(self) -> Floats:
        """(F,): anybody, in any pose, framed as the detector does."""
        portrait = self._portraits[self._rng.integers(len(self._portraits))]
        return self._shot(portrait, Framing(side=int(self._rng.choice((1, -1)))))

    def one_person(self) -> Floats:
        """(_GROUP_SIZE, F): one person in one pose and framing, with every expression."""
        posed, framing = self._posed(), Framing.of_a_user(self._rng)
        person = posed[self._rng.integers(len(posed))].person
        own = [portrait for portrait in posed if portrait.person == person]
        return np.array([self._shot(own[shot % len(own)], framing) for shot in range(_GROUP_SIZE)])

    def average_face(self) -> Floats:
        """(F,): the mean of many people in one pose, framing and light, before a plain wall or clutter."""
        rng, posed, framing = self._rng, self._posed(), Framing.of_a_user(self._rng)
        plain, spoiled, light = rng.random() < 1 / 2, rng.random() < 2 / 3, int(rng.integers(2**32))
        wall, faces = np.full_like(self._backgrounds[0], rng.integers(256)), []
        for row in rng.permutation(len(posed))[:_PROTOTYPE_SIZE]:
            patch = face_patch(posed[row], framing, wall if plain else self._background())
            faces.append(pooled_magnitudes(degraded(patch, np.random.default_rng(light)) if spoiled else patch))
        return np.asarray(np.mean(faces, 0), np.float32)

    def _shot(self, portrait: Portrait, framing: Framing) -> Floats:
        patch = face_patch(portrait, framing.jittered(self._rng), self._background())
        return pooled_magnitudes(degraded(patch, self._rng))

    def _posed(self) -> list[Portrait]:
        poses = list(self._by_pose)
        weights = np.array(
            [_FRONT_WEIGHT ** ("front" in pose) * _PROFILE_WEIGHT ** ("profile" in pose) for pose in poses]
        )
        return self._by_pose[poses[self._rng.choice(len(poses), p=weights / weights.sum())]]

    def _background(self) -> Frame:
        return self._backgrounds[self._rng.integers(len(self._backgrounds))]


def _moment(rows: Floats) -> Floats:
    return rows.T @ rows / len(rows)


def _discriminant(signal: Floats, nuisance: Floats, ridge: float) -> tuple[Floats, Floats]:
    """Two second moments (F, F) -> the largest ratios of signal to nuisance (D,), and their axes (D, F)."""
    size = len(signal)
    softened = nuisance / nuisance.diagonal().mean() + ridge * np.eye(size)
    ratios, axes = scipy.linalg.eigh(signal, softened, subset_by_index=(size - DESCRIPTOR_SIZE, size - 1))
    return ratios[::-1].astype(np.float32), np.ascontiguousarray(axes.T[::-1], np.float32)
