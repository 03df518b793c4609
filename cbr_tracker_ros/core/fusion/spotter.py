"""Find the target by its look: a correlation filter and its colours, both taught through the pixel labels."""

import random
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from cbr_tracker_ros.core.features.window import cut
from cbr_tracker_ros.core.frame import Frame
from cbr_tracker_ros.core.fusion.correlation import CorrelationFilter, peak
from cbr_tracker_ros.core.fusion.fourier import CELLS
from cbr_tracker_ros.core.fusion.place import Place
from cbr_tracker_ros.core.fusion.spectra import CONTEXT, SHIFTS, Window, reach_for
from cbr_tracker_ros.core.labelling.labeller import Labeller, centred_mask

# The settled weights' share in the response: after `adapt`, near the last place, and in a search.
_SETTLED_ADAPTED, _SETTLED_NEAR, _SETTLED_FAR = 0.1, 0.45, 0.7
_COLOUR_SHARE = 0.2  # beside the filter's response
_NEARNESS = 0.15  # how strongly a short move is preferred
# In frames that are learned from.
_LESSON_EVERY, _LABELS_EVERY, _SAMPLE_EVERY = 2, 6, 6
# Samples are remembered, and some join each lesson: the case-based paper's anchor against drift.
_SAMPLES, _REPLAYS = 24, 2
_LABEL_WEIGHT = 0.5  # how much less the filter learns from a pixel that is labelled as background
_COLOUR_RATE, _COLOUR_ANCHOR = 0.15, 0.3
_LABEL_CONTEXT, _LABEL_SIDE = 2.0, 32

_NEAR = np.exp(-_NEARNESS * (SHIFTS[:, None] ** 2 + SHIFTS**2) * (CONTEXT / CELLS) ** 2).astype(np.float32)
_CENTRE_FIRST = np.fft.ifftshift(np.arange(CELLS * CELLS).reshape(CELLS, CELLS))


class Spot(NamedTuple):
    """The best place in a window, with the responses there of the newest weights, the settled ones and the colours."""

    place: Place
    window: Window
    newest: float
    settled: float
    colour: float
    merit: float


class Spotter:
    def __init__(self, frame: Frame, place: Place) -> None:
        #: The width and height of what `locate` looks at, in units of the target's.
        self.reach = reach_for(place.box)
        self._samples = [Window.around(frame, place, self.reach).spectrum]
        self._filter = CorrelationFilter(self._samples[0], self.reach)
        inside = centred_mask((_LABEL_SIDE, _LABEL_SIDE), _LABEL_CONTEXT)
        self._labeller = Labeller(_surroundings(frame, place), inside, _COLOUR_ANCHOR)
        self._core = [int(0.8 * CELLS / side) | 1 for side in self.reach]  # the target's middle, in cells
        self._label_of_cell = _label_of_cell(self.reach)
        self._lessons = 0
        self._random = random.Random(0)

    def locate(self, frame: Frame, place: Place, *, near: bool = True, adapted: bool = False) -> Spot:
        """Search around `place`. With `near`, a short move is preferred; with `adapted`, the newest look."""
        window = Window.around(frame, place, self.reach)
        newest, settled = self._filter.responses(window.spectrum)
        share = _SETTLED_ADAPTED if adapted else _SETTLED_NEAR if near else _SETTLED_FAR
        response = np.asarray(cv2.addWeighted(newest, 1 - share, settled, share, 0), np.float32)
        colour = cv2.blur(self._labeller.likelihood(window.picture), self._core).take(_CENTRE_FIRST)
        merit = cv2.scaleAdd(colour, _COLOUR_SHARE, response)
        best = int((merit * _NEAR if near else merit).argmax())
        across, down = peak(response, *divmod(best, CELLS))
        at = round(down), round(across)
        found = window.place_at(across, down)
        return Spot(found, window, newest.item(at), settled.item(at), colour.item(best), merit.item(best))

    def learn(self, frame: Frame, window: Window, place: Place, *, sure: bool) -> None:
        """Learn the target at `place` in `window`. Only what is `sure` is remembered for long."""
        self._lessons += 1
        if self._lessons % _LABELS_EVERY == 1:
            self._relabel(_surroundings(frame, place))
        if self._lessons % _LESSON_EVERY:
            return
        sample = window.centred_on(place)
        self._filter.learn([*self._random.choices(self._samples, k=_REPLAYS), sample])
        if sure:
            self._filter.settle()
            if self._lessons % _SAMPLE_EVERY == 0:
                self._samples.append(sample)
            if len(self._samples) > _SAMPLES:
                del self._samples[self._random.randrange(1, _SAMPLES)]  # the first is the only certain one

    def adapt(self, window: Window, place: Place) -> None:
        """Teach the newest weights alone, which soon forget, a look that may be changing fast."""
        self._filter.learn([window.centred_on(place)])

    def _relabel(self, surroundings: Frame) -> None:
        labels = np.asarray(cv2.blur(self._labeller.label(surroundings), (3, 3)), np.float32).take(self._label_of_cell)
        self._filter.confine(1 - _LABEL_WEIGHT * (1 - labels))
        self._labeller.learn(surroundings, _COLOUR_RATE)


def _surroundings(frame: Frame, place: Place) -> Frame:
    return cut(frame, place.box.grown(_LABEL_CONTEXT), (_LABEL_SIDE, _LABEL_SIDE), place.angle, smooth=False)


def _label_of_cell(reach: tuple[float, float]) -> NDArray[np.intp]:
    """(CELLS, CELLS): the flat index of the labelled pixel that is nearest to each cell of a window."""
    offsets = (np.arange(CELLS) + 0.5) / CELLS - 0.5
    x, y = (((offsets * side / _LABEL_CONTEXT + 0.5) * _LABEL_SIDE).clip(0, _LABEL_SIDE - 1) for side in reach)
    return y.astype(np.intp)[:, None] * _LABEL_SIDE + x.astype(np.intp)
