"""Whose face is each detection? One matrix of log-odds against a new person, and one assignment."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cbr_tracker_ros.core.assignment import best_columns
from cbr_tracker_ros.core.box import Box
from cbr_tracker_ros.core.crowd.continuity import BROKEN, UNBROKEN, move_odds
from cbr_tracker_ros.core.crowd.track import Track
from cbr_tracker_ros.core.detection.base import Detection
from cbr_tracker_ros.core.features.view import View
from cbr_tracker_ros.core.identity.faces import Face, pooled
from cbr_tracker_ros.core.identity.verifier import log_prior, log_ratios

Odds = NDArray[np.float64]

_NEVER = -1e3
_NEIGHBOUR = 1.0  # the log-odds that a place loses once the box has left the face, as others stand there too
_SLIPPED = 0.5  # seconds without the detector's word, after which a track's person may be anywhere
_UNMET = 6  # people who count in the prior beside the missing ones, or the first few strangers would pass too easily
_SPOILT = 3.0  # the chance that a look is spoilt is this power of the detector's doubt
_ALIKE, _UNLIKE = 0.7, 10.0  # a similarity of descriptors, and the log-odds lost for each unit below it
_MERGE_MARGIN = 2.0  # the further log-odds that it takes to change an id


class Candidate(NamedTuple):
    """A detection, its view if its owner was in question, and the tracks whose boxes were on it."""

    detection: Detection
    look: View | None
    holders: Mapping[Track, Box]

    @property
    def face(self) -> Face | None:
        return self.look.face if self.look else None


class Assignment(NamedTuple):
    """track: None for a new person. odds: against that. lead: over the best other track.

    duplicate: the track on this face, where it has proved to be a second one of the same person.
    priors:    the log-odds of each track before the face was compared.
    """

    candidate: Candidate
    track: Track | None
    odds: float
    lead: float
    duplicate: Track | None
    priors: Mapping[Track, float]


def associate(candidates: Sequence[Candidate], tracks: Sequence[Track], seconds: float) -> list[Assignment]:
    """`seconds` is the time of the candidates' frame."""
    columns = _Columns(candidates, tracks, seconds)
    priors = np.array([columns.priors_of(candidate) for candidate in candidates])
    direct = priors + [columns.evidence_of(candidate) for candidate in candidates]
    merged = np.array([columns.odds_of_a_duplicate(*row) for row in zip(candidates, direct, strict=True)])
    new_people = np.where(np.eye(len(candidates)), 0.0, _NEVER)
    odds = np.hstack([np.maximum(direct, merged), new_people])
    assignments = []
    for row, column in enumerate(best_columns(odds)):
        candidate, known = candidates[row], column < len(tracks)
        rival = np.delete(odds[row], column)[: len(tracks) - known].max(initial=_NEVER)
        duplicate = _sole_holder(candidate) if known and merged[row, column] >= direct[row, column] else None
        track = tracks[column] if known else None
        best, before = odds[row, column], dict(zip(tracks, priors[row].tolist(), strict=True))
        assignments.append(Assignment(candidate, track, best, best - rival, duplicate, before))
    return assignments


def nearness(track: Track, face: Box) -> float:
    """The log-odds, by place and size alone, that a face is that of a missing track."""
    return min(track.continuity.odds, BROKEN) - _NEIGHBOUR + move_odds(track.last_box, face, track.absence)


class _Columns:
    def __init__(self, candidates: Sequence[Candidate], tracks: Sequence[Track], seconds: float) -> None:
        self._tracks = list(tracks)
        self._held = held = {track for candidate in candidates for track in candidate.holders}
        self._missing = np.array(
            [not track.tracking or (track not in held and seconds - track.seen > _SLIPPED) for track in tracks], bool
        )
        self._prior = log_prior(int(self._missing.sum()) + _UNMET)
        self._known = np.array([track.person.gallery is not None for track in tracks], bool)
        galleries = [gallery for track in tracks if (gallery := track.person.gallery)]
        self._embeddings = np.array([gallery.embedding for gallery in galleries], np.float32)
        self._qualities = np.array([track.person.expected_quality for track in tracks], np.float32)[self._known]

    def priors_of(self, candidate: Candidate) -> Odds:
        """A face that can be compared may also be any missing person's, wherever it is."""
        priors = np.array([self._prior_by_place(track, candidate) for track in self._tracks])
        return np.where(self._missing & self._known & bool(candidate.face), np.logaddexp(priors, self._prior), priors)

    def _prior_by_place(self, track: Track, candidate: Candidate) -> float:
        """Continuity, for a track that holds the face, and nearness for one that is free to take it."""
        box, continuity = candidate.detection.box, track.continuity
        if track in candidate.holders and (track.tracking or not track.absence):
            return (continuity.odds if candidate.look else UNBROKEN) + candidate.holders[track].overlap(box) - 0.5
        busy, awaits_check = track.tracking and track in self._held, continuity.open and not candidate.look
        if busy or awaits_check or not track.sightings:
            return _NEVER
        # Without the network, a return must look much as before.
        if candidate.look and not continuity.checked and track.descriptor is not None:
            alike = _UNLIKE * (float(track.descriptor @ candidate.look.descriptor) - _ALIKE)
            return nearness(track, box) + min(alike, _NEIGHBOUR)
        return nearness(track, box)

    def evidence_of(self, candidate: Candidate) -> Odds:
        """The less sure the detector is, the likelier a blur or a hand, which would make anybody look a stranger."""
        spoilt = _SPOILT * np.log(1.001 - candidate.detection.score)
        return np.asarray(np.logaddexp(self._ratios(candidate.face), spoilt))

    def odds_of_a_duplicate(self, candidate: Candidate, direct: Odds) -> Odds:
        """That the face is its holder's, and the holder a second track of somebody who is missing."""
        holder, face = _sole_holder(candidate), candidate.face
        if not (holder and face):
            return np.full_like(direct, -np.inf)
        earlier = self._missing & self._known & np.array([holder not in track.met for track in self._tracks])
        priors = np.array([max(holder.origins.get(track, _NEVER), self._prior) for track in self._tracks])
        looks = pooled([face, estimate]) if (estimate := holder.person.estimate) else face
        gains = priors + self._ratios(looks) - _MERGE_MARGIN * bool(holder.id)
        return np.where(earlier, direct[self._tracks.index(holder)] + gains, -np.inf)

    def _ratios(self, face: Face | None) -> Odds:
        ratios = np.zeros(len(self._tracks))
        if face and self._known.any():
            ratios[self._known] = log_ratios(face, self._embeddings, self._qualities)
        return ratios


def _sole_holder(candidate: Candidate) -> Track | None:
    tracking = [track for track in candidate.holders if track.tracking]
    return tracking[0] if len(tracking) == 1 else None
