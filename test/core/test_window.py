import cv2
import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from cbr_tracker_ros.core import Box
from cbr_tracker_ros.core.features.window import cut

places = st.floats(-30, 60)
sides = st.floats(1, 90)


@settings(derandomize=True, deadline=None, max_examples=300)
@given(
    st.integers(1, 40),
    st.integers(1, 40),
    st.sampled_from([(), (3,)]),
    st.builds(Box, places, places, sides, sides),
    st.floats(-3.2, 3.2),
)
def test_a_window_is_the_bilinear_sample_of_the_turned_box(rows, columns, channels, box, angle):
    frame = np.random.default_rng(0).integers(0, 256, (rows, columns, *channels), np.uint8)
    u, v = np.meshgrid(((np.arange(12) + 0.5) / 12 - 0.5) * box.w, ((np.arange(9) + 0.5) / 9 - 0.5) * box.h)
    x = np.clip(box.centre[0] - 0.5 + np.cos(angle) * u - np.sin(angle) * v, 0, columns - 1)
    y = np.clip(box.centre[1] - 0.5 + np.sin(angle) * u + np.cos(angle) * v, 0, rows - 1)
    across, down = (np.maximum(1 - abs(at[..., None] - np.arange(count)), 0) for at, count in ((x, columns), (y, rows)))
    expected = np.einsum("ijy,ijx,yx...->ij...", down, across, frame)

    assert abs(cut(frame, box, (12, 9), angle, smooth=False) - expected).max() <= 2


def test_shrinking_averages_fine_stripes_away():
    stripes = np.tile(np.uint8([0, 0, 200, 200]), (64, 16))

    assert cut(stripes, Box(1, 0, 60, 60), (15, 15)).tolist() == np.full((15, 15), 100).tolist()


def test_views_and_read_only_frames_give_the_same_window():
    frame = cv2.blur(np.random.default_rng(0).integers(0, 256, (60, 80, 3), np.uint8), (3, 3))
    view = np.repeat(frame, 2, axis=1)[:, ::2]
    view.flags.writeable = False

    assert np.array_equal(cut(view, Box(5, 5, 40, 30), (20, 20)), cut(frame, Box(5, 5, 40, 30), (20, 20)))
