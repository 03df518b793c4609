from dataclasses import dataclass

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cbr_tracker_ros.core import Box, create_tracker
from cbr_tracker_ros.core.box import checked_box
from cbr_tracker_ros.core.frame import checked_frame
from cbr_tracker_ros.core.settings import Settings, setting

FRAME = np.zeros((48, 64, 3), np.uint8)


@given(st.tuples(*4 * [st.floats() | st.floats(-80, 80)]))
def test_any_four_numbers_are_a_box_on_the_frame_or_an_error_that_names_them(values):
    try:
        box = checked_box(values, FRAME)
    except ValueError as error:
        assert f"the box ({values[0]:g}, " in str(error)
    else:
        assert box.overlap(Box.of_frame(FRAME)) > 0


@pytest.mark.parametrize("values", [None, (1, 2, 3), "1,2,3,4", (1, 2, 0, 4), (1, 2, -3, 4), (64, 0, 9, 9)])
def test_refuses_a_bad_box(values):
    with pytest.raises(ValueError, match="the box"):
        checked_box(values, FRAME)


@pytest.mark.parametrize(
    ("frame", "cause"),
    [
        (None, "got NoneType"),
        (FRAME.astype(float), "got float64"),
        (np.zeros((4, 4, 4), np.uint8), r"shape \(4, 4, 4\)"),
        (FRAME[:0], "empty"),
        (np.broadcast_to(np.uint8(0), (9000, 9000)), "limit is 8192x8192"),
    ],
)
def test_refuses_a_bad_frame(frame, cause):
    with pytest.raises(ValueError, match=cause):
        checked_frame(frame)


def test_an_unknown_name_lists_the_known_ones():
    with pytest.raises(ValueError, match="'fuse'; choose from fused, cbr"):
        create_tracker("fuse")
    with pytest.raises(ValueError, match="'cat'; choose from face, object"):
        create_tracker(target="cat")


@dataclass(frozen=True)
class Example(Settings):
    rate: float = setting(0.5, "A share.", (0, 1))


def test_a_whole_number_serves_as_a_float():
    assert repr(Example(rate=1).rate) == "1.0"


@pytest.mark.parametrize("value", [2.0, float("nan"), "0.5", True])
def test_a_bad_setting_is_named(value):
    with pytest.raises(ValueError, match=r"^rate must be"):
        Example(rate=value)
