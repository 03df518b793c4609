"""A tracked face's landmarks, found on a small crop in which it stands upright. A roll is clockwise, in radians."""

import math

import numpy as np

from cbr_tracker_ros.core.box import Box
from cbr_tracker_ros.core.detection.base import Detection, Detector
from cbr_tracker_ros.core.features.window import cut
from cbr_tracker_ros.core.frame import Floats, Frame
from cbr_tracker_ros.core.geometry.camera import Doubles

_SIZE = 64
_CONTEXT = 1.4
# A face further than this from the crop's centre, as a share of the crop, is somebody else's.
_FURTHEST = 0.25
# YuNet's landmarks show only this share of a face's roll in the crop, up to about 30°.
_ROLL_SHOWN = 0.4
# From the eyes to the mouth, plus a fifth of the way out to the tip of the nose: YuNet puts the mouth that far back.
_DOWNWARDS = np.array([-0.55, -0.55, 0.2, 0.45, 0.45])
_MIRRORED_ORDER = [1, 0, 2, 4, 3]


def window_of(box: Box) -> Box:
    return Box.around(*box.centre, _CONTEXT * box.side, _CONTEXT * box.side)


def roll_of(landmarks: Floats | Doubles) -> float:
    """From a line down the face, which a turn to the side leaves upright."""
    across, down = (_DOWNWARDS @ landmarks).tolist()
    return math.atan2(-across, down)


def find_face(detector: Detector, frame: Frame, window: Box, roll: float) -> Detection | None:
    """The mean of the face on the crop and on its mirror image. Either alone reads a turn some degrees to one side."""
    crop = cut(frame, window, (_SIZE, _SIZE), roll)
    plain, mirrored = _faces_in(detector, [crop, crop[:, ::-1]])
    if plain is None or mirrored is None or plain.landmarks is None or mirrored.landmarks is None:
        return None
    unmirrored = (mirrored.landmarks * (-1, 1) + (2 * _SIZE, 0))[_MIRRORED_ORDER]
    offsets = ((plain.landmarks + unmirrored) / (2 * _SIZE) - 0.5) * window.w
    frontal = min(math.dist(*offsets[:2]) / max(math.hypot(*(_DOWNWARDS @ offsets)), 1.0), 1.0) ** 2
    roll += roll_of(offsets) * (1 / _ROLL_SHOWN - 1) * frontal  # A profile's roll is too unsure to be magnified.
    cos, sin = math.cos(roll), math.sin(roll)
    landmarks = np.asarray(offsets @ [[cos, sin], [-sin, cos]] + window.centre, np.float32)
    return Detection(window.grown(1 / _CONTEXT), (plain.score + mirrored.score) / 2, landmarks)


def search_roll(detector: Detector, frame: Frame, window: Box, guess: float) -> float | None:
    """Take the eighth of a turn from `guess` at which the window looks most like a face, and refine that."""
    pair = [cut(frame, window, (_SIZE, _SIZE), guess + eighths * math.tau / 8) for eighths in range(2)]
    faces = _faces_in(detector, [np.rot90(crop, quarters) for quarters in range(4) for crop in pair])
    best = int(np.argmax([face.score if face else 0.0 for face in faces]))
    face = find_face(detector, frame, window, guess + best * math.tau / 8)
    return None if face is None or face.landmarks is None else roll_of(face.landmarks)


def _faces_in(detector: Detector, crops: list[Frame]) -> list[Detection | None]:
    """The face in the middle of each crop. They go to the detector side by side, which costs little more than one."""
    faces = detector.detect(np.hstack(crops))
    centres = [((index + 0.5) * _SIZE, _SIZE / 2) for index in range(len(crops))]
    return [
        next((face for face in faces if math.dist(face.box.centre, at) < _FURTHEST * _SIZE), None) for at in centres
    ]
