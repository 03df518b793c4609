"""What the target looks like now: a correlation filter, its colours with their pixel labels, and its shape."""

import math
import random
from typing import NamedTuple

import cv2
import numpy as np

from cbr_tracker_ros.core.features.window import cut
from cbr_tracker_ros.core.frame import Frame
from cbr_tracker_ros.core.fusion.correlation import CELLS, CONTEXT, SHIFTS, CorrelationFilter, Window, centred, peak
from cbr_tracker_ros.core.fusion.place import Place
from cbr_tracker_ros.core.fusion.shape import ANGLE, PROPORTIONS, SIZE, ShapeFilter
from cbr_tracker_ros.core.labelling.labeller import Labeller, centred_mask

_COLOUR_SHARE = 0.25  # beside the filter's response
_NEARNESS = 0.15  # how strongly a short move is preferred
_LESSON_EVERY = 2
_LABELS_EVERY = 4
_SAMPLE_EVERY = 6
_SAMPLES = 24
_REPLAYS = 1
_LABEL_WEIGHT = 0.0
_COLOUR_RATE = 0.12
_COLOUR_ANCHOR = 0.2
_SHAPE_RATE = 0.04
_GAINS = (1.0, 1.0, 0.5)
# Per frame: the pull of the angle towards upright, the proportions towards the first, the size towards its mean.
_ANGLE_SPRING, _PROPORTION_SPRING, _SIZE_SPRING = 0.02, 0.03, 0.02
_MEAN_SIZE_RATE = 0.005
_TRUST_POWER = 2.0
_SMALLEST_SIDE = 8.0
_LABEL_CONTEXT = 2.0
_LABEL_SIZE = (32, 32)

_NEAR = np.exp(-_NEARNESS * (SHIFTS[:, None] ** 2 + SHIFTS**2) * (CONTEXT / CELLS) ** 2).astype(np.float32)
_CENTRE_FIRST = np.fft.ifftshift(np.arange(CELLS * CELLS).reshape(CELLS, CELLS))


class Spot(NamedTuple):
    """The best place in a window, `shift` cells off its centre, with the filter's response and the colours' there."""

    place: Place
    window: Window
    shift: tuple[float, float]
    response: float
    colour: float

    @property
    def merit(self) -> float:
        return self.response + _COLOUR_SHARE * self.colour


class Appearance:
    def __init__(self, frame: Frame, place: Place) -> None:
        self._filter = CorrelationFilter(frame, place)
        self._samples = [self._filter.first]
        self._labeller = Labeller(_around(frame, place), centred_mask(_LABEL_SIZE, _LABEL_CONTEXT), _COLOUR_ANCHOR)
        self._shapes = [ShapeFilter(change, frame, place) for change in (SIZE, ANGLE, PROPORTIONS)]
        self._inner = [int(0.8 * CELLS / context) | 1 for context in self.reach]
        self._proportions = place.box.w / place.box.h
        self._mean_side = place.box.side
        self._lessons = self._reshapings = 0
        self._random = random.Random(0)
        self._labels = None

    @property
    def reach(self) -> tuple[float, float]:
        """The width and height of what `locate` looks at, in units of the target's."""
        return self._filter.context

    def rescale(self, fx: float, fy: float) -> None:
        self._proportions *= fx / fy
        self._mean_side *= math.sqrt(fx * fy)

    def locate(self, frame: Frame, place: Place, *, near: bool = True) -> Spot:
        """Search around `place`. With `near`, a short move is preferred."""
        window = self._filter.window(frame, place)
        response = self._filter.response(window)
        colour = cv2.blur(self._labeller.likelihood(window.picture), self._inner).take(_CENTRE_FIRST)
        merit = response + _COLOUR_SHARE * colour
        y, x = divmod(int((merit * _NEAR if near else merit).argmax()), CELLS)
        shift = peak(response, y, x)
        height = response.item(round(shift[1]), round(shift[0]))
        return Spot(self._filter.shifted(place, *shift), window, shift, height, colour.item(y, x))

    def reshape(self, frame: Frame, place: Place, trust: float, *, learn: bool) -> Place:
        """Refine the size, the angle or the proportions, in turn. Springs keep their errors from adding up."""
        self._reshapings += 1
        turn = (0, 1, 0, 2)[self._reshapings % 4]
        refined = self._shapes[turn].refine(frame, place, _GAINS[turn] * trust**_TRUST_POWER, _SHAPE_RATE * learn)
        side, before = refined.box.side, place.box.side
        box, angle = refined if min(_SMALLEST_SIDE, before) <= side <= max(min(frame.shape[:2]), before) else place
        self._mean_side *= (box.side / self._mean_side) ** _MEAN_SIZE_RATE
        grow = (self._mean_side / box.side) ** _SIZE_SPRING
        widen = (self._proportions * box.h / box.w) ** (_PROPORTION_SPRING / 2)
        return Place(box, math.remainder(angle, math.tau) * (1 - _ANGLE_SPRING)).stretched(grow * widen, grow / widen)

    def learn(self, frame: Frame, window: Window, place: Place, *, keep: bool) -> None:
        """Learn the target at `place` in `window`. With `keep` the sample may be remembered, to be learned again."""
        self._lessons += 1
        if self._lessons % _LABELS_EVERY == 1:
            around = _around(frame, place)
            posterior = self._labeller.label(around)
            self._labeller.learn(around, _COLOUR_RATE)
            if _LABEL_WEIGHT:
                self._labels = 1 - _LABEL_WEIGHT * (1 - cut(np.asarray(cv2.blur(posterior, (3, 3)) * 255, np.uint8), Box.around(16, 16, 16 * self.reach[0], 16 * self.reach[1]), (CELLS, CELLS)) / np.float32(255))
        if self._lessons % _LESSON_EVERY == 0:
            across, down = window.place.offset_of(place)
            box = window.place.box
            sample = centred(window, (across * CELLS / (box.w * self.reach[0]), down * CELLS / (box.h * self.reach[1])))
            self._filter.learn([*self._random.choices(self._samples, k=_REPLAYS), sample], self._labels)
            if keep and self._lessons % _SAMPLE_EVERY == 0:
                self._samples.append(sample)
                if len(self._samples) > _SAMPLES:
                    del self._samples[self._random.randrange(1, _SAMPLES)]


def _around(frame: Frame, place: Place) -> Frame:
    return cut(frame, place.box.grown(_LABEL_CONTEXT), _LABEL_SIZE, place.angle, smooth=False)
from cbr_tracker_ros.core.box import Box
