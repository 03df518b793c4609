"""The loop of Chen and Ji's section 4.3, which all three colour trackers run."""

from typing import NamedTuple

import numpy as np

from cbr_tracker_ros.core.box import Box
from cbr_tracker_ros.core.features.colour import ColourModel
from cbr_tracker_ros.core.features.window import cut
from cbr_tracker_ros.core.frame import Floats, Frame
from cbr_tracker_ros.core.labelling.geometry import COLOUR_RATE, CONTEXT, INSIDE, KERNEL, OUTSIDE, SIZE
from cbr_tracker_ros.core.labelling.network import THRESHOLD
from cbr_tracker_ros.core.result import Result, State
from cbr_tracker_ros.core.trackers.base import Tracker
from cbr_tracker_ros.core.trackers.colour.confidence import Judge
from cbr_tracker_ros.core.trackers.colour.mean_shift import MeanShift
from cbr_tracker_ros.core.trackers.colour.picture import Picture
from cbr_tracker_ros.core.trackers.colour.sweep import sweep

# The confidence from which a sighting is taken, near the last one and anywhere else.
_SURE, _FOUND = 0.5, 0.85
_PATIENCE = 15  # frames of `occluded` before `lost`
_SCALE_REACH = 6  # pixels of the window
_SCALE_RATE = 0.3  # the share of a measured change of size that is taken


class Sighting(NamedTuple):
    box: Box
    window: Frame
    confidence: float


class ColourTracker(Tracker):
    """Collins and Liu's tracker. Subclasses change the steps that Chen and Ji change."""

    #: The share of the target's colours that stays as in the first frame.
    anchor = 0.7
    #: Whether templates take only the pixels with a positive log likelihood ratio.
    selective = False

    def _start(self, frame: Frame) -> None:
        self._window = window = cut(frame, self._box.grown(CONTEXT), SIZE)
        self._colours = ColourModel(window, KERNEL, OUTSIDE, self.anchor)
        self._mean_shift = MeanShift(frame, self._box, self._colours, selective=self.selective)
        self._picture = Picture(window)
        self._judge = Judge(frame, self._box, window, self._colours, self._picture)
        self._misses = 0

    def update(self, frame: Frame) -> Result:
        frame = self._admit(frame)
        seen = self._examine(frame, self._box)
        if self._misses and seen.confidence < _SURE:
            elsewhere = self._examine(frame, sweep(frame, self._box, self._misses, self._colours, self._picture))
            seen = elsewhere if elsewhere.confidence >= _FOUND else seen
        if seen.confidence < _SURE:
            self._misses += 1
            return Result(self._box, seen.confidence, State.OCCLUDED if self._misses < _PATIENCE else State.LOST)
        self._misses = 0
        if not self._frozen(frame):
            self._box, self._window = seen.box, seen.window
            self._learn(seen.window, self._label(seen.window))
        return Result(self._box, seen.confidence, State.TRACKING)

    def _frozen(self, frame: Frame) -> bool:
        """Whether the window that was learned last has come again, pixel for pixel."""
        return np.array_equal(cut(frame, self._box.grown(CONTEXT), SIZE), self._window)

    def _examine(self, frame: Frame, start: Box) -> Sighting:
        located = self._locate(frame, start)
        box = located.grown((start.side / located.side) ** (1 - _SCALE_RATE))
        window = cut(frame, box.grown(CONTEXT), SIZE)
        return Sighting(box, window, self._judge.confidence(frame, box, window))

    def _locate(self, frame: Frame, start: Box) -> Box:
        """Where the target is, and how large it seems in this one frame."""
        mode = self._mean_shift.search(frame, start)
        return mode.grown(self._picture.search(frame, mode, _SCALE_REACH).side / mode.side)

    def _label(self, window: Frame) -> Floats:
        """(H, W): P(L = 1) for each pixel."""
        return INSIDE

    def _learn(self, window: Frame, posterior: Floats) -> None:
        """Steps 2 to 4: densities, the ranking of features and the templates, from the pixels labelled target."""
        self._colours.learn(window, KERNEL * (posterior > THRESHOLD), OUTSIDE, COLOUR_RATE)
        self._picture.learn(window, posterior)
