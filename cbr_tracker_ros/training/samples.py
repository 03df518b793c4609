"""Patches as a robot's camera would give them: off centre, on clutter, badly lit, blurred and noisy."""

import cv2
import numpy as np
from numpy.random import Generator

from cbr_tracker_ros.core.box import Box
from cbr_tracker_ros.core.casebase.cases import PATCH_SIDE
from cbr_tracker_ros.core.features.descriptor import cut_patch
from cbr_tracker_ros.core.frame import Floats, Frame
from cbr_tracker_ros.training.material import Portrait, Still

_SIZE = (PATCH_SIDE, PATCH_SIDE)


def backdrop_of(portrait: Portrait) -> Frame:
    """255 where the studio's pale, colourless wall shows, and 0 on the person."""
    darkest, brightest = portrait.image.min(2), portrait.image.max(2)
    pale = ((darkest > 170) & (brightest - darkest < 14)).astype(np.uint8)
    regions = cv2.connectedComponents(pale)[1]
    wall = np.isin(regions, np.unique(regions[0])) & (pale == 1)
    return np.asarray(cv2.GaussianBlur(wall.astype(np.uint8) * 255, (0, 0), 1.5), np.uint8)


def background_patch(stills: list[Still], rng: Generator) -> Frame:
    """A patch of some clip, at any size and angle, that holds no face."""
    while True:
        still = stills[rng.integers(len(stills))]
        side = np.exp(rng.uniform(np.log(24), np.log(200)))
        box = Box.around(*(rng.uniform(0.05, 0.95, 2) * still.image.shape[1::-1]), side, side * rng.uniform(1, 1.4))
        patch = cut_patch(still.image, box, rng.uniform(-np.pi, np.pi) * (rng.random() < 0.5))
        if patch.std() > 8 and all(box.overlap(face) < 0.2 for face in still.faces):
            return patch


def face_patch(portrait: Portrait, backdrop: Frame, background: Frame, rng: Generator) -> Frame:
    """The portrait's face in a slightly wrong box, before `background`."""
    face = portrait.face
    w, h = np.exp(rng.normal(0.03, 0.06) + rng.normal(0, 0.03, 2)) * (face.w, face.h)
    box = Box.around(*(face.centre + rng.normal(0, 0.035, 2) * (face.w, face.h)), w, h)
    angle = rng.normal(0, 0.1)
    wall = cut_patch(backdrop, box, angle) / 255
    return np.asarray(cut_patch(portrait.image, box, angle) * (1 - wall) + background * wall, np.uint8)


def degraded(patch: Frame, rng: Generator) -> Frame:
    """The patch under uneven light, through a poor lens and a noisy sensor."""
    light = np.exp(_smooth_noise(2, rng) * rng.uniform(0, 0.6) + _smooth_noise(5, rng) * rng.uniform(0, 0.25))
    image = (patch.astype(np.float32) / 255) ** np.exp(rng.normal(0, 0.35)) * light * rng.uniform(100, 330)
    image = np.minimum(image, 255).astype(np.float32)
    blur = 0.3 + rng.exponential(0.6, 2) * rng.uniform(0.3, 1.3)
    image = cv2.GaussianBlur(image, (0, 0), sigmaX=blur[0], sigmaY=blur[1])
    noise = _smooth_noise(int(rng.integers(24, PATCH_SIDE + 1)), rng) * rng.exponential(1.5)
    return np.asarray(np.clip(image + noise, 0, 255), np.uint8)


def _smooth_noise(knots: int, rng: Generator) -> Floats:
    return np.asarray(cv2.resize(rng.standard_normal((knots, knots), np.float32), _SIZE), np.float32)
