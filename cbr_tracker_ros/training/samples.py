"""Patches as a robot's camera would give them: off centre, on clutter, badly lit, blurred and noisy."""

from __future__ import annotations

from typing import NamedTuple

import cv2
import numpy as np
from numpy.random import Generator

from cbr_tracker_ros.core.box import Box
from cbr_tracker_ros.core.features.descriptor import cut_patch
from cbr_tracker_ros.core.features.view import PATCH_SIDE
from cbr_tracker_ros.core.frame import Floats, Frame
from cbr_tracker_ros.training.material import Portrait, Still

_SIZE = (PATCH_SIDE, PATCH_SIDE)


def background_patch(stills: list[Still], rng: Generator) -> Frame:
    """A patch of some clip, at any size and angle, that holds no face."""
    while True:
        still = stills[rng.integers(len(stills))]
        side = np.exp(rng.uniform(np.log(24), np.log(200)))
        x, y = rng.uniform(0.05, 0.95, 2) * still.image.shape[1::-1]
        box = Box.around(x, y, side, side * rng.uniform(1, 1.4))
        patch = cut_patch(still.image, box, rng.uniform(-np.pi, np.pi) * (rng.random() < 0.5))
        if patch.std() > 8 and all(box.overlap(face) < 0.2 for face in still.faces):
            return patch


class Framing(NamedTuple):
    """How a box differs from the detector's: a shift in units of its size, stretches, a turn, and 1 or -1 to mirror."""

    across: float = 0.0
    down: float = 0.0
    wider: float = 1.0
    taller: float = 1.0
    angle: float = 0.0
    side: int = 1

    def jittered(self, rng: Generator) -> Framing:
        """As a tracker would keep it."""
        wider, taller = np.exp(rng.normal(0.03, 0.06) + rng.normal(0, 0.03, 2)) * (self.wider, self.taller)
        across, down = rng.normal((self.across, self.down), 0.035)
        return Framing(across, down, wider, taller, rng.normal(self.angle, 0.1), self.side)


def face_patch(portrait: Portrait, framing: Framing, background: Frame) -> Frame:
    """The portrait's face before `background`."""
    face = portrait.face.moved(framing.across * portrait.face.w, framing.down * portrait.face.h)
    box = Box.around(*face.centre, face.w * framing.wider, face.h * framing.taller)
    wall = cut_patch(portrait.wall, box, framing.angle) / 255
    patch = cut_patch(portrait.image, box, framing.angle) * (1 - wall) + background * wall
    return np.asarray(patch[:, :: framing.side], np.uint8)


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
