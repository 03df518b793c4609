"""Whether views show one person.

Two strangers who are photographed in the same pose and light have more alike identities than one person in two
rooms. So the closer two descriptors are, the more is asked of the identities.
"""

import math
from collections.abc import Iterable

import numpy as np

from cbr_tracker_ros.core.features.view import DESCRIPTOR_SIZE, View
from cbr_tracker_ros.core.frame import Floats

#: The kinship from which two views probably show one person.
SAME_PERSON = 0.38
#: Below this they surely do not.
MAYBE_SAME = 0.75 * SAME_PERSON
# Descriptor similarity beyond the first value is taken from the identities' at the second.
_SAME_LOOK, _SAME_LOOK_DISCOUNT = 0.45, 0.4
# What each doubling of the known people adds, and how that step grows: close lookalikes are rare, but very close.
_FOR_TWICE_AS_MANY, _STEEPENING = 0.015, 0.003


def signatures(views: Iterable[View]) -> Floats:
    """(N, 2, DESCRIPTOR_SIZE): each view's descriptor and identity."""
    return np.array([(view.descriptor, view.identity) for view in views], np.float32).reshape(-1, 2, DESCRIPTOR_SIZE)


def kinships(these: Floats, those: Floats) -> Floats:
    """Signatures (N, 2, D) and (M, 2, D) -> (N, M)."""
    looks, identities = these.transpose(1, 0, 2) @ those.transpose(1, 2, 0)
    return np.asarray(identities - _SAME_LOOK_DISCOUNT * np.maximum(looks - _SAME_LOOK, 0), np.float32)


def same_person_among(known: int) -> float:
    """The kinship that picks one out of so many known people, any of whom may resemble a stranger by chance."""
    doublings = math.log2(1 + known)
    return SAME_PERSON + (_FOR_TWICE_AS_MANY + _STEEPENING * doublings) * doublings
