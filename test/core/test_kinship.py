import numpy as np
import pytest

from cbr_tracker_ros.core.features.kinship import SAME_PERSON, kinships, signatures
from cbr_tracker_ros.core.features.view import DESCRIPTOR_SIZE, View


def at(cosine):
    return np.pad(np.array([cosine, (1 - cosine**2) ** 0.5], np.float32), (0, DESCRIPTOR_SIZE - 2))


def test_a_fair_likeness_convinces_across_two_settings_but_not_within_one():
    known = signatures([View(at(1), at(1))])
    elsewhere, same_studio = kinships(known, signatures([View(at(0.4), at(0.5)), View(at(0.9), at(0.5))]))[0]
    assert elsewhere == pytest.approx(0.5)
    assert same_studio < SAME_PERSON < elsewhere
