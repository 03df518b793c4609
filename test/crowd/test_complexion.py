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
    ruddier, below_the_eyes = frame.copy(), slice(round(face.centre[1]), None)
    ruddier[below_the_eyes] = cv2.multiply(frame[below_the_eyes], (0.92, 1, 1.1, 0))
    assert gain_from_colours(shot(0), (frame, face)) > 0.05
    assert gain_from_colours(shot(0), (ruddier, face)) < -0.1


@pytest.mark.parametrize("light", [(0.85, 1, 1.03, 0), (1, 0.9, 0.8, 0), (0.5, 0.5, 0.5, 0)])
def test_another_white_balance_or_exposure_does_not_speak_against_a_face(light):
    frame, face = shot(1)
    assert gain_from_colours(shot(0), (cv2.multiply(frame, light), face)) > 0


@pytest.mark.parametrize("cast", [None, (1, 1, 1, 0), (1.1, 1, 1.15, 0)])
def test_a_grey_camera_gives_no_witness_even_with_a_cast(cast):
    frame, face = shot(0)
    grey = cv2.cvtColor(frame, cv2.COLOR_BGR2GRAY)
    picture = grey if cast is None else cv2.multiply(cv2.cvtColor(grey, cv2.COLOR_GRAY2BGR), cast)
    assert gain_from_colours((picture, face), (picture, face)) == 0


def test_colours_count_as_far_as_the_views_look_alike():
    complexion = complexion_of(*shot(0))
    others = complexion + np.float32([0, 0.02, 0.1, 0.1, 0.1])[:, None, None]
    added = colour_kinships(complexion, others, np.float32([1, 1, 1, 0.8, 0.5]))
    assert added == pytest.approx([0.13, -0.045, -0.22, -0.11, 0], abs=1e-3)
