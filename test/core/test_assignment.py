import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment

from cbr_tracker_ros.core.assignment import best_columns


@pytest.mark.parametrize("shape", [(0, 3), (1, 1), (3, 3), (5, 9), (32, 32), (32, 192)])
@pytest.mark.parametrize("ties", [False, True])
def test_gains_as_much_as_scipy(shape, ties):
    random = np.random.default_rng(0)
    for _ in range(50):
        gains = np.where(random.random(shape) < 0.3, -1e6, random.normal(0, 3, shape).round(0 if ties else 12))
        columns = best_columns(gains)
        assert len(set(columns)) == len(gains)
        most = gains[linear_sum_assignment(gains, maximize=True)].sum()
        assert gains[np.arange(len(gains)), columns].sum() == pytest.approx(most, abs=1e-6)


def test_minus_infinity_forbids_a_pair():
    assert best_columns(np.array([[5.0, -100.0], [0.0, -np.inf]])) == [1, 0]


@pytest.mark.parametrize("gains", [np.zeros((3, 2)), np.full((1, 2), np.nan)])
def test_refuses_what_has_no_answer(gains):
    with pytest.raises(ValueError, match="an assignment needs"):
        best_columns(gains)
