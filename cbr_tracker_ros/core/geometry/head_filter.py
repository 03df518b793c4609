"""The heads of tracked faces, measured when they move and filtered over time."""

import math
from collections.abc import Collection, Iterable
from typing import cast

import cv2
import numpy as np

from cbr_tracker_ros.core.box import Box
from cbr_tracker_ros.core.crowd.targets import Target
from cbr_tracker_ros.core.detection.base import Detector
from cbr_tracker_ros.core.detection.choice import create_detector
from cbr_tracker_ros.core.features.window import cut
from cbr_tracker_ros.core.frame import Floats, Frame
from cbr_tracker_ros.core.geometry.camera import Camera, Doubles
from cbr_tracker_ros.core.geometry.head import SELLION_WEIGHTS, Head, Orientation, head_orientation
from cbr_tracker_ros.core.geometry.landmarks import find_face, roll_of, search_roll, window_of
from cbr_tracker_ros.core.geometry.rotations import rotation_matrix, rotation_vector
from cbr_tracker_ros.core.result import State

# Seconds between looks at a head that moves and at one that rests, and between checks of which way is up.
_MOVING_INTERVAL, _RESTING_INTERVAL, _UPRIGHT_INTERVAL = 0.09, 0.28, 1.0
# A head stays valid for so many seconds of looks that find no face.
_PATIENCE = 0.15
# Where the two ways up score closer than this, the orientation is not known.
_LEAST_LEAD = 0.03
# All heads share this many looks, so that a crowd costs no more than six people.
_LOOKS_A_SECOND = 60
# The change of a head's picture (one minus a correlation) at which a look counts as much as all before it; and the
# least that is assumed, so that a resting head still settles on the mean of its looks.
_EVEN_CHANGE, _LEAST_CHANGE = 0.01, 0.001
_THUMBNAIL, _CELL = 8, 4
# One standard deviation of what YuNet's landmarks miss of a roll and of a nod, in radians.
_UNSEEN = np.array([0.09, 0.25, 0.0])
# Without a calibration, a face is taken to be this many times its size away, straight ahead.
_USUAL_DISTANCE = 10.0


class Heads:
    """Give it every frame, with the targets whose heads are wanted. It forgets the others."""

    def __init__(self) -> None:
        self._detector = create_detector()
        self._filters: dict[int, HeadFilter] = {}
        self._seconds = -math.inf

    def known(self, targets: Iterable[Target]) -> dict[int, Head]:
        """The heads that have been measured so far, by target id. It takes no look, and so costs next to nothing."""
        known, self._filters = self._filters, {}
        for target in targets:
            one = self._filters[target.id] = known.get(target.id) or HeadFilter(self._detector)
            if not _is_in_sight(target):
                one.lose()
        return {number: one.head for number, one in self._filters.items() if one.head}

    def update(
        self, frame: Frame, targets: Collection[Target], seconds: float, camera: Camera | None = None
    ) -> dict[int, Head]:
        """As `known`, after the looks that are due. `seconds` must grow from frame to frame."""
        self.known(targets)
        looks = max(round(min(seconds - self._seconds, 1.0) * _LOOKS_A_SECOND), 1)
        for target in sorted(filter(_is_in_sight, targets), key=lambda target: self._filters[target.id].looked):
            if looks and (one := self._filters[target.id]).is_due(frame, seconds):
                one.look(frame, target.result.box, cast(Floats, target.landmarks), seconds, camera)
                looks -= 1
        self._seconds = seconds
        return self.known(targets)


def _is_in_sight(target: Target) -> bool:
    return target.landmarks is not None and target.result.state is State.TRACKING


class HeadFilter:
    """Trusts a new look as far as the head's picture has changed since the last.

    A look is several degrees off, and differently for each crop. So a resting head is averaged, while a turning one
    is followed at once.
    """

    def __init__(self, detector: Detector) -> None:
        self.head: Head | None = None
        self.looked = -math.inf
        self._detector = detector
        self._found = self._checked = -math.inf
        self._roll = 0.0
        #: By how much the face has lately scored higher this way up than the other.
        self._lead = 0.0
        #: The last look that found the face: its window, and the thumbnail of that.
        self._seen: tuple[Box, Floats] | None = None

    def is_due(self, frame: Frame, seconds: float) -> bool:
        waited = seconds - self.looked
        return waited > _RESTING_INTERVAL or (waited > _MOVING_INTERVAL and self._change(frame) > _EVEN_CHANGE / 2)

    def lose(self) -> None:
        self._seen = None
        self.head = self.head and self.head._replace(valid=False)

    def look(self, frame: Frame, box: Box, rough: Floats, seconds: float, camera: Camera | None) -> None:
        """Measure the head in `box`. The tracker's `rough` landmarks give a new head's roll."""
        self.looked, window, camera = seconds, window_of(box), camera or _camera_facing(box)
        landmarks = self._landmarks(frame, window, rough)
        orientation = None if landmarks is None else head_orientation(camera, landmarks, self._roll)
        if landmarks is None or orientation is None:
            if seconds - self._found > _PATIENCE:
                self.lose()
            return
        change = self._change(frame) + _LEAST_CHANGE
        gain = change / (change + _EVEN_CHANGE) if self._seen else 1.0
        self._roll += gain * math.remainder(roll_of(landmarks) - self._roll, math.tau)
        sellion = (SELLION_WEIGHTS @ landmarks - box.centre) / box.side
        self.head = self._blended(orientation, sellion, camera.rays([box.centre])[0], gain)
        self._found, self._seen = seconds, (window, _thumbnail(frame, window))

    def _landmarks(self, frame: Frame, window: Box, rough: Floats) -> Floats | None:
        if self._seen is None:
            roll = search_roll(self._detector, frame, window, roll_of(rough))
            if roll is None:
                return None
            self._roll, self._lead, self._checked = roll, 0.0, -math.inf
        face = find_face(self._detector, frame, window, self._roll)
        if face and self.looked - self._checked > _UPRIGHT_INTERVAL:
            # The detector also finds a face that is upside down, and gives it upright landmarks, but a lower score.
            turned = find_face(self._detector, frame, window, self._roll + math.pi)
            self._lead, self._checked = self._lead / 2 + face.score - (turned.score if turned else 0.0), self.looked
            if self._lead < 0:
                face, self._roll, self._lead, self._seen = turned, self._roll + math.pi, -self._lead, None
            if self._lead < _LEAST_LEAD:
                self.lose()
                return None
        return face.landmarks if face else None

    def _change(self, frame: Frame) -> float:
        if self._seen is None:
            return 0.0
        window, before = self._seen
        return max(1 - float(before @ _thumbnail(frame, window)), 0.0)

    def _blended(self, measured: Orientation, sellion: Doubles, ray: Doubles, gain: float) -> Head:
        rotation, covariance = measured
        if self.head:
            before = self.head.orientation.rotation
            rotation = rotation_matrix(gain * rotation_vector(rotation @ before.T)) @ before
            sellion = self.head.sellion + gain * (sellion - self.head.sellion)
        unseen = rotation * _UNSEEN
        away = math.degrees(math.acos(min(max(-float(rotation[:, 0] @ ray), -1.0), 1.0)))
        return Head(Orientation(rotation, covariance + unseen @ unseen.T), sellion, away)


def _thumbnail(frame: Frame, window: Box) -> Floats:
    """A few large cells, in which a sensor's noise cancels, with a mean of 0 and a length of 1."""
    fine = cut(frame, window, (_THUMBNAIL * _CELL,) * 2, smooth=False, grey=True).astype(np.float32)
    cells = cv2.resize(fine, (_THUMBNAIL,) * 2, interpolation=cv2.INTER_AREA).ravel()
    cells = cells - cells.mean()
    return np.asarray(cells / max(math.sqrt(cells @ cells), 1.0), np.float32)


def _camera_facing(box: Box) -> Camera:
    return Camera(1, 1, _USUAL_DISTANCE * box.side, _USUAL_DISTANCE * box.side, *box.centre)
