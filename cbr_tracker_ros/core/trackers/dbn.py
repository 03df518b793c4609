"""Chen and Ji's tracker, section 4."""

from cbr_tracker_ros.core.box import Box
from cbr_tracker_ros.core.frame import Floats, Frame
from cbr_tracker_ros.core.labelling.geometry import INSIDE
from cbr_tracker_ros.core.labelling.labeller import Labels
from cbr_tracker_ros.core.labelling.network import shipped_network
from cbr_tracker_ros.core.trackers.colour.base import ColourTracker

_REACH = 16  # pixels of the window, around the median of the modes


class DbnTracker(ColourTracker):
    """Learns only from the pixels that a dynamic Bayesian network labels as target, and so needs no colour anchor."""

    anchor = 0.0
    selective = True
    network = shipped_network()

    def _start(self, frame: Frame) -> None:
        super()._start(frame)
        self._labels = Labels(self._window, INSIDE, self._colours, self.network)
        self._labels.label(self._window)  # step 2, which also compiles the flow before the first update

    def _locate(self, frame: Frame, start: Box) -> Box:
        """The network compares each pixel with its own past, so the box goes where the labelled pixels have gone."""
        return self._picture.search(frame, self._mean_shift.search(frame, start), _REACH, self._colours)

    def _label(self, window: Frame) -> Floats:
        return self._labels.label(window)
