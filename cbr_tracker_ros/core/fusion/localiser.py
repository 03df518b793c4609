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
from cbr_tracker_ros.core.fusion.rotated_box import RotatedBox
from cbr_tracker_ros.core.fusion.spectra import CONTEXT, SHIFTS, Window, reach_for
from cbr_tracker_ros.core.labelling.labeller import Labeller, centred_mask

# The long-term weights' share in the response: after `adapt`, near the last place, and in a search.
_LONG_TERM_ADAPTED, _LONG_TERM_NEAR, _LONG_TERM_FAR = 0.1, 0.45, 0.7
_COLOUR_SHARE = 0.2  # beside the filter's response
_NEARNESS = 0.15  # how strongly a short move is preferred
# In frames that are learned from.
_UPDATE_EVERY, _LABELS_EVERY, _SAMPLE_EVERY = 2, 6, 6
# Samples are remembered, and some join each update: the case-based paper's anchor against drift.
_SAMPLES, _REPLAYS = 24, 2
_LABEL_WEIGHT = 0.5  # how much less the filter learns from a pixel that is labelled as background
_COLOUR_RATE, _COLOUR_ANCHOR = 0.15, 0.3
_LABEL_CONTEXT, _LABEL_SIDE = 2.0, 32

_NEAR = np.exp(-_NEARNESS * (SHIFTS[:, None] ** 2 + SHIFTS**2) * (CONTEXT / CELLS) ** 2).astype(np.float32)
_CENTRE_FIRST = np.fft.ifftshift(np.arange(CELLS * CELLS).reshape(CELLS, CELLS))


class Peak(NamedTuple):
    """The best place in a window, with the responses there of both sets of weights and of the colours."""

    place: RotatedBox
    window: Window
    short_term: float
    long_term: float
    colour: float
    merit: float


class Localiser:
    def __init__(self, frame: Frame, place: RotatedBox) -> None:
        #: The width and height of what `locate` looks at, in units of the target's.
        self.reach = reach_for(place.box)
        self._samples = [Window.around(frame, place, self.reach).spectrum]
        self._filter = CorrelationFilter(self._samples[0], self.reach)
        inside = centred_mask((_LABEL_SIDE, _LABEL_SIDE), _LABEL_CONTEXT)
        self.labeller = Labeller(_surroundings(frame, place), inside, _COLOUR_ANCHOR)
        self._core = [int(0.8 * CELLS / side) | 1 for side in self.reach]  # the target's middle, in cells
        self._label_of_cell = _label_of_cell(self.reach)
        self._updates = 0
        #: The share of the box that the network labelled as the target, when it last ran.
        self.foreground = 1.0
        self._random = random.Random(0)

    def locate(self, frame: Frame, place: RotatedBox, *, near: bool = True, adapted: bool = False) -> Peak:
        """Search around `place`. With `near`, a short move is preferred; with `adapted`, the newest look."""
        window = Window.around(frame, place, self.reach)
        short_term, long_term = self._filter.responses(window.spectrum)
        share = _LONG_TERM_ADAPTED if adapted else _LONG_TERM_NEAR if near else _LONG_TERM_FAR
        response = np.asarray(cv2.addWeighted(short_term, 1 - share, long_term, share, 0), np.float32)
        colour = cv2.blur(self.labeller.likelihood(window.picture), self._core).take(_CENTRE_FIRST)
        merit = cv2.scaleAdd(colour, _COLOUR_SHARE, response)
        best = int((merit * _NEAR if near else merit).argmax())
        across, down = peak(response, *divmod(best, CELLS))
        at = round(down), round(across)
        found = window.place_at(across, down)
        return Peak(found, window, short_term.item(at), long_term.item(at), colour.item(best), merit.item(best))

    def learn(self, frame: Frame, window: Window, place: RotatedBox, *, sure: bool) -> None:
        """Learn the target at `place` in `window`. Only what is `sure` is remembered for long."""
        self._updates += 1
        if self._updates % _LABELS_EVERY == 1:
            self._relabel(_surroundings(frame, place))
        if self._updates % _UPDATE_EVERY:
            return
        sample = window.centred_on(place)
        self._filter.learn([*self._random.choices(self._samples, k=_REPLAYS), sample])
        if sure:
            self._filter.update_long_term()
            if self._updates % _SAMPLE_EVERY == 0:
                self._samples.append(sample)
            if len(self._samples) > _SAMPLES:
                del self._samples[self._random.randrange(1, _SAMPLES)]  # the first is the only certain one

    def adapt(self, window: Window, place: RotatedBox) -> None:
        """Teach the short-term weights alone, which soon forget, a look that may be changing fast."""
        self._filter.learn([window.centred_on(place)])

    def _relabel(self, surroundings: Frame) -> None:
        labels = np.asarray(cv2.blur(self.labeller.label(surroundings), (3, 3)), np.float32).take(self._label_of_cell)
        self._filter.confine(1 - _LABEL_WEIGHT * (1 - labels))
        self.labeller.learn(surroundings, _COLOUR_RATE)
        self.foreground = self.labeller.foreground


def _surroundings(frame: Frame, place: RotatedBox) -> Frame:
    return cut(frame, place.box.grown(_LABEL_CONTEXT), (_LABEL_SIDE, _LABEL_SIDE), place.angle, smooth=False)


def _label_of_cell(reach: tuple[float, float]) -> NDArray[np.intp]:
    """(CELLS, CELLS): the flat index of the labelled pixel that is nearest to each cell of a window."""
    offsets = (np.arange(CELLS) + 0.5) / CELLS - 0.5
    x, y = (((offsets * side / _LABEL_CONTEXT + 0.5) * _LABEL_SIDE).clip(0, _LABEL_SIDE - 1) for side in reach)
    return y.astype(np.intp)[:, None] * _LABEL_SIDE + x.astype(np.intp)
