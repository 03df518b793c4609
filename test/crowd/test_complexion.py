"""Colours as a second witness of who a face is."""

import cv2
import numpy as np
import pytest
from crowd_helpers import HOPPER, SMALL, stay

from cbr_tracker_ros.core.crowd.likeness import Impression, Likeness, impression_of
from cbr_tracker_ros.core.features.complexion import colour_kinships, complexion_of
from cbr_tracker_ros.core.scenes.scene import Scene


def shot(index):
    scene = Scene([stay(HOPPER, 0, 1, 0.5)], 1, SMALL)
    return scene.frame(index), scene.truth(index)[HOPPER]


def gain_from_colours(first, second):
    likeness, impression = Likeness(impression_of(*first)), impression_of(*second)
    return likeness.resemblance(impression) - likeness.resemblance(Impression(impression.signature))


def test_the_same_colours_speak_for_a_face_and_others_against_it():
    frame, face = shot(1)
    ruddier = cv2.multiply(frame, (0.95, 1, 1.08, 0))
    assert gain_from_colours(shot(0), (frame, face)) > 0.05
    assert gain_from_colours(shot(0), (ruddier, face)) < -0.15


@pytest.mark.parametrize("cast", [None, (1, 1, 1, 0), (1.1, 1, 1.15, 0)])
def test_a_grey_camera_gives_no_witness_even_with_a_cast(cast):
    frame, face = shot(0)
    grey = cv2.cvtColor(frame, cv2.COLOR_BGR2GRAY)
    picture = grey if cast is None else cv2.multiply(cv2.cvtColor(grey, cv2.COLOR_GRAY2BGR), cast)
    assert gain_from_colours((picture, face), (picture, face)) == 0


def test_colours_count_as_far_as_the_views_share_their_light():
    complexion = complexion_of(*shot(0))
    others = complexion + np.float32([0, 0.02, 0.1, 0.1, 0.1])[:, None, None]
    added = colour_kinships(complexion, others, np.float32([1, 1, 1, 0.8, 0.5]))
    assert added == pytest.approx([0.12, -0.08, -0.28, -0.14, 0], abs=1e-3)
