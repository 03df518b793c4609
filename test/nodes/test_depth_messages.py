import contextlib

import numpy as np
import pytest
from depth_camera import compressed
from hypothesis import given
from hypothesis import strategies as st
from sensor_msgs.msg import Image

from cbr_tracker_ros.nodes.depth_images import depth_from_compressed, depth_from_image

ROOM = np.random.default_rng(0).integers(300, 9000, (24, 31)) / 1000
ROOM[ROOM > 7], ROOM[5:9] = 0, 0


@pytest.mark.parametrize(
    ("encoding", "sample", "unit"), [("16UC1", "<u2", 1), ("16UC1", ">u2", 1), ("32FC1", "<f4", 1e3)]
)
def test_depth_is_read_in_metres(encoding, sample, unit):
    rows = (np.array([[0, 1500, 9], [250, 40_000, 9]]) / unit).astype(sample)
    message = Image(height=2, width=2, encoding=encoding, step=rows.strides[0], data=rows.tobytes())
    message.is_bigendian = sample[0] == ">"
    np.testing.assert_allclose(depth_from_image(message), [[0, 1.5], [0.25, 40]], rtol=1e-6)


def test_a_colour_image_is_no_depth():
    with pytest.raises(ValueError, match="'bgr8'"):
        depth_from_image(Image(width=1, height=1, step=3, encoding="bgr8", data=bytes(3)))


@pytest.mark.parametrize("encoding", ["16UC1", "32FC1"])
@pytest.mark.parametrize("codec", ["png", "rvl", ""])
@pytest.mark.parametrize("metres", [ROOM, ROOM[:9], ROOM[5:], ROOM * 0, ROOM * 0 + 2])
def test_compressed_depth_is_the_same_as_raw(encoding, codec, metres):
    np.testing.assert_allclose(depth_from_compressed(compressed(metres, encoding, codec)), metres, rtol=5e-4)


@given(st.sampled_from(["png", "rvl"]), st.floats(0, 0.99))
def test_compressed_depth_that_is_cut_off_is_refused(codec, share):
    message = compressed(ROOM, codec=codec)
    message.data = message.data[: int(share * len(message.data))]
    with pytest.raises(ValueError, match="cut off"):
        depth_from_compressed(message)


@given(st.integers(20, 900), st.binary(min_size=1, max_size=30))
def test_damaged_rvl_is_refused_or_keeps_its_size(at, damage):
    message = compressed(ROOM, codec="rvl")
    message.data = bytes(message.data[:at]) + damage + bytes(message.data[at + len(damage) :])
    depth = ROOM
    with contextlib.suppress(ValueError):
        depth = depth_from_compressed(message)
    assert depth.shape == ROOM.shape
