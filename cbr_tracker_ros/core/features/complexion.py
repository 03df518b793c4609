"""How the colours of a face are laid out, which tells lookalikes apart where grey features cannot.

The mean colour is left out, as it drifts with a camera's white balance. The layout changes with pose and shadows, so
it counts only between views that look alike.
"""

import cv2
import numpy as np

from cbr_tracker_ros.core.box import Box
from cbr_tracker_ros.core.features.window import as_colour, cut
from cbr_tracker_ros.core.frame import Floats, Frame
from cbr_tracker_ros.core.jit import kernel

_SAMPLES, _BINS = 32, 8  # along a side
_DARK = np.float32(6)  # grey levels that are added, so that the noise of shadows has no colour
_GREY = 0.015  # a face whose colours vary less is taken to be grey, perhaps with a cast
# From the first descriptor similarity to the second, the colours come to count in full.
_OTHER_LOOK, _SAME_LOOK = 0.7, 0.9
# Two root mean square differences between complexions, and the kinship that each adds.
_SAME_COLOURS, _OTHER_COLOURS = 0.01, 0.03
_FOR, _AGAINST = 0.13, -0.22

#: Of a view whose colours are not known.
NO_COMPLEXION = np.zeros((_BINS * (_BINS // 2 - 1), 2), np.float32)


def complexion_of(frame: Frame, face: Box) -> Floats:
    """(N, 2): the logarithms of blue and of red over green, less their means, in bins of the face folded in half."""
    picture = as_colour(cut(frame, face, (_SAMPLES, _SAMPLES)))
    logarithms = np.log(cv2.resize(picture, (_BINS, _BINS), interpolation=cv2.INTER_AREA) + _DARK)
    hues = logarithms[..., ::2] - logarithms[..., 1:2]
    folded = ((hues + hues[:, ::-1]) / 2)[:, 1 : _BINS // 2].reshape(-1, 2)  # the outermost bins hold background
    layout = folded - folded.mean(axis=0)
    return layout if layout.std() > _GREY else NO_COMPLEXION


@kernel
def colour_kinships(complexion: Floats, others: Floats, looks: Floats) -> Floats:
    """(N, 2), (M, N, 2) -> (M,): what the colours add to the kinships of views with the similarities `looks` (M,)."""
    added = np.zeros(len(others), np.float32)
    for row in range(len(others)):
        squares, known = 0.0, False
        for i in range(complexion.size):  # numba's `any` and `mean` would load SciPy
            own, other = complexion.flat[i], others[row].flat[i]
            squares, known = squares + (own - other) ** 2, known or own * other != 0
        if known:
            difference = _ramp(np.sqrt(squares / complexion.size), _SAME_COLOURS, _OTHER_COLOURS)
            added[row] = _ramp(looks[row], _OTHER_LOOK, _SAME_LOOK) * (_FOR + difference * (_AGAINST - _FOR))
    return added


@kernel
def _ramp(value: float, low: float, high: float) -> float:
    return min(max((value - low) / (high - low), 0.0), 1.0)
