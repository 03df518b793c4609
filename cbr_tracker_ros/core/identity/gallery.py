"""A person's cases, and the search of many people's for a face: retain and retrieve."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from cbr_tracker_ros.core.frame import Floats
from cbr_tracker_ros.core.identity.embedder import EMBEDDING_SIZE
from cbr_tracker_ros.core.identity.faces import Face, pooling_terms
from cbr_tracker_ros.core.identity.verifier import log_ratios, posteriors

MOST_CASES = 12
#: The quality of the looks from which a stranger gets a person key. Lower remembers more people, and some twice.
KEY_QUALITY = 0.7


def retained(faces: Sequence[Face], most: int = MOST_CASES) -> list[int]:
    """The indices of the `most` faces of one person that pool to the best quality: sharp, and unlike each other."""
    kept = list(range(len(faces)))
    while len(kept) > most:
        signals, products = pooling_terms([faces[index] for index in kept])
        without = (signals.sum() - signals) / np.sqrt(products.sum() - 2 * products.sum(axis=0) + products.diagonal())
        del kept[len(kept) - 1 - int(without[::-1].argmax())]
    return kept


class Recognition(NamedTuple):
    """The known person whom a face most resembles, their pooled cases, and the chance that it is they."""

    person: str
    name: str
    face: Face
    chance: float


@dataclass(frozen=True, eq=False)
class Galleries:
    """The pooled cases of P people: persons (P,), names (P,), embeddings (P, EMBEDDING_SIZE), qualities (P,)."""

    persons: tuple[str, ...]
    names: tuple[str, ...]
    embeddings: Floats
    qualities: Floats

    @classmethod
    def of(cls, faces: Mapping[str, Face], names: Mapping[str, str]) -> Galleries:
        """Both by person key."""
        return cls(
            tuple(faces),
            tuple(names.get(person, "") for person in faces),
            np.array([face.embedding for face in faces.values()], np.float32).reshape(-1, EMBEDDING_SIZE),
            np.array([face.quality for face in faces.values()], np.float32),
        )

    def retrieve(self, face: Face) -> Recognition | None:
        """None when nobody is known."""
        if not self.persons:
            return None
        chances = posteriors(log_ratios(face, self.embeddings, self.qualities))
        best = int(chances.argmax())
        known = Face(self.embeddings[best], self.qualities.item(best))
        return Recognition(self.persons[best], self.names[best], known, chances.item(best))


NOBODY = Galleries.of({}, {})
