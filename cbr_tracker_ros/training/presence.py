"""Fit the weights of a presence model to what a follower measured in labelled videos."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import expit

from cbr_tracker_ros.core.fusion.presence import FIRST_ODDS, filtered
from cbr_tracker_ros.core.jit import kernel

Values = NDArray[np.float64]

#: The edges of the bands of confidence in which calibration is reported.
BANDS = (0.0, 0.2, 0.5, 0.7, 0.9, 1.0)
_RIDGE = 1e-4
_TIME_CONSTANTS = (0.01, 0.1)  # seconds; a longer one would hold back a loss or a return


class Recording(NamedTuple):
    """One pass over a video: cues (N, C), the seconds since the frame before (N,), and whether the box was right."""

    video: str
    cues: Values
    steps: Values
    on_target: NDArray[np.bool_]


def fit_presence(recordings: Sequence[Recording]) -> Values:
    """The weights, in the order that `Presence` reads, with the least cross-entropy."""
    count, frames = recordings[0].cues.shape[1], sum(len(recording.steps) for recording in recordings)

    def loss(weights: Values) -> tuple[float, Values]:
        total, gradient = _RIDGE * weights[3:] @ weights[3:], np.r_[0, 0, 0, 2 * _RIDGE * weights[3:]]
        for _, cues, steps, on_target in recordings:
            odds, slopes = _run(weights, cues, steps)
            total += np.logaddexp(0, np.where(on_target, -odds, odds)).sum() / frames
            gradient += (expit(odds) - on_target) @ slopes / frames
        return float(total), gradient

    start, bounds = np.r_[0.05, 0.05, np.zeros(count + 1)], [_TIME_CONSTANTS] * 2 + [(None, None)] * (count + 1)
    return np.asarray(minimize(loss, start, jac=True, bounds=bounds).x)


def calibration(recordings: Sequence[Recording]) -> list[tuple[float, float, int]]:
    """For each band, the mean confidence, the share of right boxes and the frames, with each video left out in turn."""
    chances, truths = [], []
    for video in dict.fromkeys(recording.video for recording in recordings):
        weights = fit_presence([recording for recording in recordings if recording.video != video])
        for _, cues, steps, on_target in (recording for recording in recordings if recording.video == video):
            chances.append(expit(_run(weights, cues, steps)[0]))
            truths.append(on_target)
    chance, truth = np.concatenate(chances), np.concatenate(truths)
    bands = (np.digitize(chance, BANDS[1:-1]) == band for band in range(len(BANDS) - 1))
    return [(chance[band].mean(), truth[band].mean(), int(band.sum())) for band in bands if band.any()]


_filtered = kernel(filtered)


@kernel
def _run(weights: Values, cues: Values, steps: Values) -> tuple[Values, Values]:
    """The log-odds in each frame (N,), and their derivatives by the weights (N, C + 3)."""
    odds, slopes = np.empty(len(steps)), np.empty((len(steps), len(weights)))
    last, slope = FIRST_ODDS, np.zeros(len(weights))
    for i in range(len(steps)):
        evidence = weights[2] + (weights[3:] * cues[i]).sum()
        side = 0 if evidence > last else 1
        kept = np.exp(-steps[i] / weights[side])
        slope *= kept
        slope[side] += (last - evidence) * kept * steps[i] / weights[side] ** 2
        slope[2] += 1 - kept
        slope[3:] += (1 - kept) * cues[i]
        odds[i] = last = _filtered(last, evidence, steps[i], weights[0], weights[1])
        slopes[i] = slope
    return odds, slopes
