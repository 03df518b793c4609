"""Label the pixels around a target frame after frame, and learn its colours from the labels."""

import numpy as np

from cbr_tracker_ros.core.features.colour import ColourModel
from cbr_tracker_ros.core.frame import Floats, Frame
from cbr_tracker_ros.core.labelling.measurements import Gauge
from cbr_tracker_ros.core.labelling.network import THRESHOLD, Network, shipped_network


def centred_mask(size: tuple[int, int], context: float) -> Floats:
    """(height, width): 1 in the target's box, for a window of `size` (width, height) that is `context` boxes wide."""
    across, down = (np.abs(np.arange(side) + 0.5 - side / 2) < side / context / 2 for side in size)
    return np.outer(down, across).astype(np.float32)


class Labels:
    """The network, run over BGR or grey windows of one size. Each is centred on the target, so labels move with it.

    `inside` (H, W) is 1 in the target's box, and gives the first labels.
    """

    def __init__(self, window: Frame, inside: Floats, colours: ColourModel, network: Network) -> None:
        self._gauge, self._network = Gauge(window, inside), network
        self.colours = colours
        #: (H, W): P(L = 1) in the last labelled window.
        self.posterior = inside

    def label(self, window: Frame) -> Floats:
        """Step the network to the next window, and return the new `posterior`."""
        vote = self.colours.vote(self.colours.bins(window))  # eq. 4
        self.posterior = self._network.posterior(self.posterior, self._gauge.measure(window, vote))  # eq. 6
        return self.posterior


class Labeller(Labels):
    """The shipped network with a colour model of its own, for a tracker that finds its target by other means."""

    def __init__(self, window: Frame, inside: Floats, anchor: float = 0.0) -> None:
        self._inside = inside
        self._outside = 1 - inside
        super().__init__(window, inside, ColourModel(window, inside, self._outside, anchor), shipped_network())

    @property
    def foreground(self) -> float:
        """The mean of the last labels in the target's box."""
        return float(np.vdot(self.posterior, self._inside) / self._inside.sum())

    def likelihood(self, window: Frame) -> Floats:
        """The chance, by colour alone, that each pixel of a window of any size and place shows the target."""
        return self.colours.likelihood(self.colours.bins(window))

    def learn(self, window: Frame, rate: float) -> None:
        """Learn colours from the window that was labelled last."""
        self.colours.learn(window, self._inside * (self.posterior > THRESHOLD), self._outside, rate)
