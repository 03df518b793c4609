"""A video of portraits that move through a room, with the exact box of every face."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np

from cbr_tracker_ros.core.box import Box
from cbr_tracker_ros.core.frame import Frame
from cbr_tracker_ros.core.scenes.portraits import Portrait
from cbr_tracker_ros.core.scenes.room import pillar, room

_NOISE_LEVELS = 7
_NOISE_ROWS = 61
# Where a face is probed for being visible, as shares of its box.
_PROBES = np.stack(np.meshgrid(*[np.linspace(0.05, 0.95, 10)] * 2), axis=-1).reshape(-1, 2)


class Mark(NamedTuple):
    """A face's centre and height at one time: `x` as a share of the image's width, the others of its height."""

    seconds: float
    x: float
    y: float
    height: float


@dataclass(frozen=True, eq=False)
class Visit:
    """A person is in the scene from the first mark to the last, and moves evenly between marks."""

    person: int
    portrait: Portrait
    marks: Sequence[Mark]


class Scene:
    """Iterate for BGR frames. Later visits pass in front of earlier ones, and pillars stand in front of all.

    pillars: the left and right edge of each, as shares of the width.
    """

    fps = 30.0

    def __init__(
        self,
        visits: Sequence[Visit],
        seconds: float,
        size: tuple[int, int] = (640, 480),
        *,
        pillars: Sequence[tuple[float, float]] = (),
        seed: int = 0,
    ) -> None:
        self.size = size
        self._visits = visits
        self._length = round(seconds * self.fps)
        self._room = room(size, seed)
        spans = [(round(left * size[0]), round(right * size[0])) for left, right in pillars]
        self._pillars = [(left, right, pillar((right - left, size[1]))) for left, right in spans]
        shape = (size[1] + _NOISE_ROWS, size[0], 3)
        self._noise = np.random.default_rng(seed).integers(0, _NOISE_LEVELS, shape, np.uint8)

    def __len__(self) -> int:
        return self._length

    def __iter__(self) -> Iterator[Frame]:
        return map(self.frame, range(len(self)))

    def frame(self, index: int) -> Frame:
        frame = self._room.copy()
        for visit, face in self._cast(index):
            _paste(frame, visit.portrait, face)
        for left, right, picture in self._pillars:
            frame[:, left:right] = picture
        return np.asarray(cv2.subtract(frame, self._noise[index * 17 % _NOISE_ROWS :][: len(frame)]), np.uint8)

    def truth(self, index: int, visible: float = 0.5) -> dict[int, Box]:
        """The face of each person of whom at least the share `visible` can be seen."""
        cast = self._cast(index)
        return {
            visit.person: face
            for depth, (visit, face) in enumerate(cast)
            if self._visible_share(face, cast[depth + 1 :]) >= visible
        }

    def _cast(self, index: int) -> list[tuple[Visit, Box]]:
        seconds, cast = index / self.fps, []
        for visit in self._visits:
            if visit.marks[0].seconds <= seconds < visit.marks[-1].seconds:
                times, *columns = zip(*visit.marks, strict=True)
                x, y, height = (float(np.interp(seconds, times, column)) for column in columns)
                face = visit.portrait.face.grown(height * self.size[1] / visit.portrait.face.h)
                cast.append((visit, Box.around(x * self.size[0], y * self.size[1], face.w, face.h)))
        return cast

    def _visible_share(self, face: Box, in_front: list[tuple[Visit, Box]]) -> float:
        points = _PROBES * face[2:] + face[:2]
        seen = ((points >= 0) & (points < self.size)).all(axis=1)
        for left, right, _ in self._pillars:
            seen &= (points[:, 0] < left) | (points[:, 0] >= right)
        for visit, other in in_front:
            picture, own = visit.portrait.picture, visit.portrait.face
            pixels = np.floor((points - other[:2]) * own.h / other.h + own[:2]).astype(int)
            on_picture = ((pixels >= 0) & (pixels < picture.shape[1::-1])).all(axis=1)
            seen[on_picture] &= picture[pixels[on_picture, 1], pixels[on_picture, 0], 3] < 128
        return float(seen.mean())


def _paste(frame: Frame, portrait: Portrait, face: Box) -> None:
    """Draw the portrait so that its face fills `face`, to a fraction of a pixel."""
    zoom = face.h / portrait.face.h
    x, y = face.x - zoom * portrait.face.x, face.y - zoom * portrait.face.y
    picture = cv2.resize(portrait.picture, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
    left, top = max(0, int(x)), max(0, int(y))
    behind = frame[top : max(0, int(y) + picture.shape[0]), left : max(0, int(x) + picture.shape[1])]
    if behind.size:
        placed = cv2.warpAffine(picture, np.array([[1, 0, x - left], [0, 1, y - top]]), behind.shape[1::-1])
        share = placed[..., 3].astype(np.float32) / 255
        behind[:] = cv2.blendLinear(cv2.cvtColor(placed, cv2.COLOR_BGRA2BGR), behind, share, 1 - share)
