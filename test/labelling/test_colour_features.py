"""Each kernel of the colour trackers against a plain statement of the same thing."""

import cv2
import numpy as np
import pytest
from scipy import ndimage

from cbr_tracker_ros.core.features import colour
from cbr_tracker_ros.core.features.flow import horn_schunck
from cbr_tracker_ros.core.features.matching import correlations
from cbr_tracker_ros.core.labelling.geometry import INSIDE, OUTSIDE
from cbr_tracker_ros.core.trackers.colour.mean_shift import mean_shift

RED, GREEN, BLUE = (40, 40, 200), (40, 200, 40), (200, 40, 40)


def noise(*shape):
    return np.random.default_rng(0).integers(0, 256, shape, np.uint8)


def painted(target, background):
    return np.where(INSIDE[..., None] > 0, target, background).astype(np.uint8)


def test_there_are_49_features_and_none_is_a_multiple_of_another():
    directions = colour.FEATURES / np.linalg.norm(colour.FEATURES, axis=1, keepdims=True)
    assert len(directions) == 49
    assert (np.abs(directions @ directions.T) > 0.999).sum() == 49


def test_bins_cut_each_features_whole_range_evenly():
    window = noise(9, 13, 3)
    window[0, :8] = 255 * np.array(list(np.ndindex(2, 2, 2)))
    values = window.astype(int) @ colour.FEATURES.T - 255 * colour.FEATURES.clip(max=0).sum(axis=1)
    expected = (values + 0.5) * colour.BINS // (255 * np.abs(colour.FEATURES).sum(axis=1) + 1)
    found = colour.feature_bins(window, colour.FEATURES)
    assert np.array_equal(found, expected.transpose(2, 0, 1))
    assert (found.min(), found.max()) == (0, colour.BINS - 1)


def test_histograms_and_lookups_agree_with_numpy():
    bins, weights = noise(5, 9, 13) % colour.BINS, noise(9, 13).astype(np.float32)
    found = colour.histograms(bins, weights)
    expected = [np.bincount(feature.ravel(), weights.ravel(), colour.BINS) / weights.sum() for feature in bins]
    assert found == pytest.approx(np.array(expected), abs=1e-6)
    looked_up = np.mean([table[feature] for table, feature in zip(found, bins, strict=True)], axis=0)
    assert colour.mean_lookup(bins, found) == pytest.approx(looked_up, abs=1e-6)


def test_the_variance_ratio_is_equation_2():
    target, background = np.random.default_rng(0).dirichlet(np.ones(colour.BINS), (2, 1)).astype(np.float32)
    ratio = colour.log_likelihood_ratio(target, background)[0]
    total, *parts = (np.cov(ratio, aweights=p[0], ddof=0) for p in (target + background, target, background))
    assert colour.extended_variance_ratio(target, background)[0] == pytest.approx(total / sum(parts), rel=0.01)


def test_the_best_features_use_the_one_channel_in_which_the_target_differs():
    window = noise(40, 40, 3)
    window[..., 2] = np.where(INSIDE, 190, 60)
    model = colour.ColourModel(window, INSIDE, OUTSIDE)
    assert tuple(colour.FEATURES[model.top[0]]) == (0, 0, 1)
    assert (model.vote(model.bins(window)) == INSIDE).mean() > 0.9


@pytest.mark.parametrize(("anchor", "remembered"), [(0.0, False), (0.5, True)])
def test_only_an_anchored_model_keeps_the_first_colour(anchor, remembered):
    model = colour.ColourModel(painted(RED, BLUE), INSIDE, OUTSIDE, anchor)
    for _ in range(30):
        model.learn(painted(GREEN, BLUE), INSIDE, OUTSIDE, 0.5)
    assert model.likelihood(model.bins(painted(GREEN, GREEN))).min() > 0.9
    assert (model.likelihood(model.bins(painted(RED, RED))).min() > 0.9) == remembered


def test_a_window_without_target_pixels_leaves_the_targets_colours():
    window = painted(RED, BLUE)
    model = colour.ColourModel(window, INSIDE, OUTSIDE)
    model.learn(painted(GREEN, BLUE), 0 * INSIDE, OUTSIDE, 1.0)
    assert np.array_equal(model.vote(model.bins(window)), INSIDE)


def test_flow_is_horn_and_schuncks_iteration():
    before, after = noise(2, 11, 14).astype(np.float32)
    slopes = np.array(np.gradient((before + after) / 2)[::-1])
    flow = np.zeros((2, 11, 14))
    for _ in range(4):
        mean = ndimage.convolve(flow, np.array([[[0, 1, 0], [1, 0, 1], [0, 1, 0]]]) / 4)
        flow = mean - slopes * ((slopes * mean).sum(axis=0) + after - before) / (15**2 + (slopes**2).sum(axis=0))
        flow = np.pad(flow[:, 1:-1, 1:-1], ((0, 0), (1, 1), (1, 1)), mode="edge")
    assert horn_schunck(before, after, 15.0, 4) == pytest.approx(flow, abs=1e-3)


def test_flow_finds_a_small_shift():
    before = ndimage.gaussian_filter(noise(40, 40).astype(np.float32), 2)
    flow = horn_schunck(before, ndimage.shift(before, (-0.2, 0.4), mode="nearest"), 2.0, 100)
    assert np.median(flow, axis=(1, 2)) == pytest.approx((0.4, -0.2), abs=0.05)


def test_mean_shift_climbs_to_each_features_own_mode():
    bins = np.zeros((2, 60, 60), np.uint8)
    bins[0, 20:30, 32:42] = bins[1, 34:44, 18:28] = 1
    table = np.zeros((2, colour.BINS), np.float32)
    table[:, 1] = 1
    assert mean_shift(bins, table, table, 6.0, 30.0, 30.0) == pytest.approx(np.array([[37, 25], [23, 39]]), abs=0.1)


def test_correlations_with_even_weights_are_opencvs():
    window = noise(20, 27).astype(np.float32)
    picture = window[3:11, 9:17].copy()
    found = correlations((picture - picture.mean()) / picture.std(), np.full((8, 8), 1 / 64, np.float32), window)
    assert found == pytest.approx(cv2.matchTemplate(window, picture, cv2.TM_CCOEFF_NORMED), abs=2e-3)
