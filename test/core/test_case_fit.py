import numpy as np
import pytest

from cbr_tracker_ros.core import TargetKind
from cbr_tracker_ros.core.features.case_fit import fit_case
from cbr_tracker_ros.core.features.descriptor import cut_patch, describe
from cbr_tracker_ros.core.features.gabor import gabor_cells
from cbr_tracker_ros.core.features.matching import summit
from cbr_tracker_ros.core.features.pooling import pool, tents, unpool
from cbr_tracker_ros.core.scenes.portraits import grace_hopper

CELLS = np.random.default_rng(0).random((3, 16, 16), np.float32)


def test_pooling_is_a_product_with_tents_on_both_sides():
    expected = tents(16, -0.5, 1.1) @ CELLS @ tents(16, 1.25, 1.1).T
    assert pool(CELLS, 1.25, -0.5, 1.1) == pytest.approx(expected.ravel(), abs=1e-5)


def test_tents_average_evenly_over_the_moved_and_grown_box():
    weights = tents(16, 1.0, 1.1)
    assert weights.sum(axis=1) == pytest.approx(1)
    assert (weights @ np.arange(16))[1:-1] == pytest.approx(8.5 + 1.65 * np.arange(-2.5, 3), abs=0.1)
    assert not weights[:, 0].any()


def test_unpooled_weights_give_the_same_sum_over_the_boxs_cells():
    weights = np.random.default_rng(1).standard_normal(3 * 64, np.float32)
    assert np.vdot(unpool(weights), CELLS[:, 2:-2, 2:-2]) == pytest.approx(
        weights @ pool(CELLS, 0.0, 0.0, 1.0), abs=1e-4
    )


def test_a_summit_is_found_between_the_samples():
    y, x = np.mgrid[-3:4, -3:4].astype(np.float32)
    assert summit(1 - (x - 1.3) ** 2 - (y + 0.4) ** 2) == pytest.approx((1.3, -0.4, 1), abs=1e-5)


@pytest.mark.parametrize(("across", "down", "growth"), [(0, 0, 1), (0.1, -0.06, 1), (0, 0.1, 1.07), (-0.05, 0, 0.93)])
def test_a_fit_leads_back_to_the_box_of_the_case(across, down, growth):
    portrait = grace_hopper()
    picture, face = portrait.picture[..., :3].copy(), portrait.face
    astray = face.moved(across * face.w, down * face.h).grown(growth)

    fit = fit_case(gabor_cells(cut_patch(picture, astray)), describe(picture, face, TargetKind.FACE).descriptor)

    assert (fit.across, fit.down, fit.growth * growth) == pytest.approx((-across, -down, 1), abs=0.035)
