"""Chen and Ji's tracker, which learns only from the pixels that a dynamic Bayesian network labels as target."""

from cbr_tracker_ros.core.box import Box
from cbr_tracker_ros.core.frame import Floats, Frame
from cbr_tracker_ros.core.labelling.geometry import INSIDE
from cbr_tracker_ros.core.labelling.measurements import Gauge
from cbr_tracker_ros.core.labelling.network import shipped_network
from cbr_tracker_ros.core.trackers.colour.base import ColourTracker

_REACH = 16
_CEN = 0.5
_PULL = 0.05


class DbnTracker(ColourTracker):
    anchor = 0.3
    scale_rate = 0.5
    selective = True
    network = shipped_network()

    def _start(self, frame: Frame) -> None:
        super()._start(frame)
        self._gauge = Gauge(self._window, INSIDE)
        self._posterior = INSIDE

    def _label(self, window: Frame) -> Floats:
        seen = self._gauge.measure(window, self._colours.vote(self._colours.bins(window)))  # eq. 4
        self._posterior = self.network.posterior(self._posterior, seen)  # eq. 6
        return self._posterior

    def _locate(self, frame: Frame, start: Box) -> Box:
        mode = self._mean_shift.search(frame, start)
        fitted = self._picture.search(frame, start.towards(mode, _CEN), _REACH, self._colours)
        return self._resized(Box.around(*fitted.towards(mode, _PULL).centre, start.w, start.h), fitted)
