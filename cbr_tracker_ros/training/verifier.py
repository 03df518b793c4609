"""Fit the weights of a face's quality, and of the verifier, to labelled faces."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import least_squares, minimize
from scipy.special import expit

from cbr_tracker_ros.core.detection.base import Detector
from cbr_tracker_ros.core.frame import Floats
from cbr_tracker_ros.core.fusion.anchor import FaceAnchor
from cbr_tracker_ros.core.fusion.rotated_box import RotatedBox
from cbr_tracker_ros.core.identity.embedder import Embedder
from cbr_tracker_ros.core.identity.faces import Face, align, pooled, quality_cues
from cbr_tracker_ros.core.identity.verifier import verifier_cues
from cbr_tracker_ros.training.labelled import Labelled

Values = NDArray[np.float64]

_EVERY, _APART = 0.13, 0.9  # seconds between looks, and between two that are compared
_TRIALS = 1000  # for each video, at most
_STRANGERS = 20  # for each trial: half from its own video where that has others, and half from anywhere
_PRIOR = 0.05  # the share of true pairs that the fit assumes; low, since a wrong match does more harm than a missed one


class Look(NamedTuple):
    video: str
    person: str
    seconds: float
    embedding: Floats
    cues: Floats


class Trials(NamedTuple):
    """Pairs of a gallery and a face: the video of the face (N,), the verifier's cues (N, 5), and the truth (N,)."""

    videos: NDArray[np.str_]
    cues: Floats
    same: NDArray[np.bool_]


def looks_in(videos: Iterable[Labelled], detector: Detector, embedder: Embedder) -> Iterator[Look]:
    """The labelled faces, as a track's checks would see them."""
    for video in videos:
        for index in range(0, len(video.frames), max(round(_EVERY / video.step), 1)):
            for person, box in video.truth[index].items():
                frame, place = video.frames[index], RotatedBox(box)
                if (face := FaceAnchor(detector, detected=False).face_at(frame, place)) and face.landmarks is not None:
                    values = embedder.embed(align(frame, face.landmarks))
                    length = float(np.linalg.norm(values))
                    yield Look(video.name, person, index * video.step, values / length, quality_cues(face, length))


def fit_quality(looks: Sequence[Look]) -> Values:
    """So that the product of two qualities comes closest to the similarity of one person's two looks."""
    first, second = np.array([(gallery[0], probe[0]) for gallery, probe in _samples(looks)]).T
    cues, embeddings = np.array([look.cues for look in looks]), np.array([look.embedding for look in looks])
    similarities = (embeddings[first] * embeddings[second]).sum(axis=1)
    fit = least_squares(
        lambda w: expit(cues[first] @ w) * expit(cues[second] @ w) - similarities, np.zeros(len(cues.T))
    )
    return np.asarray(fit.x)


def trials_of(looks: Sequence[Look], quality: Values) -> Trials:
    faces = [Face(look.embedding, float(expit(look.cues @ quality))) for look in looks]
    samples, random = list(_samples(looks)), np.random.default_rng(0)
    galleries, probes = ([pooled([faces[i] for i in sample[side]]) for sample in samples] for side in (0, 1))
    videos, people = (np.array([looks[probe[0]][field] for _, probe in samples]) for field in (0, 1))
    pairs = []
    for row, (video, person) in enumerate(zip(videos, people, strict=True)):
        strangers = np.flatnonzero(people != person)
        near = strangers[videos[strangers] == video]
        pools = strangers, near if len(near) else strangers
        pairs += [(row, row), *((row, other) for pool in pools for other in random.choice(pool, _STRANGERS // 2))]
    values = [
        (probes[a].embedding @ galleries[b].embedding, probes[a].quality * galleries[b].quality) for a, b in pairs
    ]
    rows, columns = np.array(pairs).T
    return Trials(videos[rows], verifier_cues(*np.array(values, np.float32).T), rows == columns)


def fit_verifier(cues: Floats, same: NDArray[np.bool_]) -> Values:
    """Logistic regression, less the prior's log-odds."""
    shares, prior = np.where(same, _PRIOR / same.mean(), (1 - _PRIOR) / (~same).mean()), np.log(_PRIOR / (1 - _PRIOR))

    def loss(weights: Values) -> tuple[float, Values]:
        odds = cues @ weights + prior
        return float(shares @ np.logaddexp(0, np.where(same, -odds, odds))), (shares * (expit(odds) - same)) @ cues

    return np.asarray(minimize(loss, np.zeros(cues.shape[1]), jac=True).x)


def held_out_rates(looks: Sequence[Look], least_ratio: float) -> Iterator[tuple[str, float, float]]:
    """Each video, with the shares of its true and false pairs that pass under weights fitted on the others."""
    for video in dict.fromkeys(look.video for look in looks):
        videos, cues, same = trials_of(looks, fit_quality([look for look in looks if look.video != video]))
        out = videos == video
        if out.any():
            passed = cues @ fit_verifier(cues[~out], same[~out]) > least_ratio
            yield video, float(passed[out & same].mean()), float(passed[out & ~same].mean())


def _samples(looks: Sequence[Look]) -> Iterator[tuple[list[int], list[int]]]:
    """The indices of a gallery of some of a person's looks, and of a few in a row from another time."""
    videos: dict[str, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
    for index, look in enumerate(looks):
        videos[look.video][look.person].append(index)
    random = np.random.default_rng(0)
    for people in videos.values():
        own = list(people.values())
        for _ in range(min(5 * sum(map(len, own)), _TRIALS)):
            indices = own[random.integers(len(own))][:: random.choice((1, -1))]
            cut = int(random.integers(len(indices)))
            later = [i for i in indices[cut:] if abs(looks[i].seconds - looks[indices[cut]].seconds) > _APART]
            if later:
                gallery = random.permutation(indices[: cut + 1])[: random.choice((1, 2, 4, 10))]
                yield gallery.tolist(), later[random.integers(len(later)) :][: random.choice((1, 1, 2, 4))]
