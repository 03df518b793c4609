"""Every encoding is written here from its definition, and must read back as the picture."""

import io
import struct
import zlib

import cv2
import numpy as np
import PIL.Image
import pytest
from footage import film
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from sensor_msgs.msg import CompressedImage, Image
from std_msgs.msg import Header

from cbr_tracker_ros.core import create_tracker
from cbr_tracker_ros.core.frame import checked_frame
from cbr_tracker_ros.core.scenes.demo import demo_scene
from cbr_tracker_ros.nodes.images import frame_from_compressed, frame_from_image, image_from_frame

ORDERS = {"bgr": "bgr", "rgb": "rgb", "bgra": "bgra", "rgba": "rgba", "UC3": "bgr", "UC4": "bgra"}
COLOUR = [
    *("bgr8", "rgb8", "bgra8", "rgba8", "8UC3", "8UC4"),
    *("bgr16", "rgb16", "bgra16", "rgba16", "16UC3", "16UC4"),
]
GREY = ["mono8", "8UC1", "mono16", "16UC1"]
BAYER = [f"bayer_{pattern}{bits}" for pattern in ("rggb", "bggr", "gbrg", "grbg") for bits in (8, 16)]
YUV = ["uyvy", "yuv422", "yuyv", "yuv422_yuy2", "nv12", "nv21", "nv24"]
ENCODINGS = COLOUR + GREY + BAYER + YUV


def yuv_planes(picture, encoding):
    b, g, r = np.moveaxis(picture / 255, 2, 0)
    luma = 0.299 * r + 0.587 * g + 0.114 * b
    y, u, v = 16 + 219 * luma, 128 + 224 * (b - luma) / 1.772, 128 + 224 * (r - luma) / 1.402
    if encoding == "nv24":
        return [y, np.dstack([u, v])]
    if encoding in ("nv12", "nv21"):
        return [y, np.dstack([u, v] if encoding == "nv12" else [v, u])[::2, ::2]]
    first, second, u, v = y[:, ::2], y[:, 1::2], u[:, ::2], v[:, ::2]
    return [np.dstack([u, first, v, second] if encoding in ("uyvy", "yuv422") else [first, u, second, v])]


def mosaic(picture, pattern):
    samples = np.empty(picture.shape[:2], picture.dtype)
    for place, colour in enumerate(pattern):
        row, column = divmod(place, 2)
        samples[row::2, column::2] = picture[row::2, column::2, "bgr".index(colour)]
    return samples


def planes(picture, encoding, bits):
    if encoding in YUV:
        return yuv_planes(picture, encoding)
    gain, opaque = ((2**bits - 1) / 255, 65535) if "16" in encoding else (1, 255)
    if encoding in GREY:
        return [cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY) * float(gain)]
    if encoding in BAYER:
        return [mosaic(picture * float(gain), encoding[6:10])]
    channels = np.dstack([picture * float(gain), np.full(picture.shape[:2], opaque)])
    return [channels[..., ["bgra".index(name) for name in ORDERS[encoding.replace("16", "").replace("8", "")]]]]


def encoded(picture, encoding, *, padding=0, big_endian=False, bits=16):
    sample = (">u2" if big_endian else "<u2") if "16" in encoding else "u1"
    rows = [
        np.ascontiguousarray(p.round(), sample).reshape(len(p), -1).view("u1") for p in planes(picture, encoding, bits)
    ]
    padded = [np.pad(r, [(0, 0), (0, padding * r.shape[1] // rows[0].shape[1])], constant_values=255) for r in rows]
    height, width = picture.shape[:2]
    message = Image(height=height, width=width, encoding=encoding, is_bigendian=big_endian, step=padded[0].shape[1])
    message.data.frombytes(b"".join(plane.tobytes() for plane in padded))
    return message


def expected(picture, encoding):
    return cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY) if encoding in GREY else picture


def compressed(picture, extension, stated=""):
    return CompressedImage(format=stated, data=cv2.imencode(extension, picture)[1].tobytes())


def difference(frame, picture):
    assert (frame.dtype, frame.shape) == (np.uint8, picture.shape)
    return np.abs(frame.astype(int) - picture).mean()


@pytest.fixture(scope="module")
def picture():
    """Smooth and strongly coloured, with a white corner."""
    coarse = np.random.default_rng(0).integers(0, 256, (4, 5, 3), np.uint8)
    coarse[0, 0] = 255
    return cv2.resize(coarse, (160, 120))


@pytest.mark.parametrize("encoding", ENCODINGS)
@pytest.mark.parametrize(("padding", "big_endian", "bits"), [(0, False, 16), (13, True, 12), (1, False, 10)])
def test_each_encoding_shows_the_picture(picture, encoding, padding, big_endian, bits):
    message = encoded(picture, encoding, padding=padding, big_endian=big_endian, bits=bits)
    tolerance = 2.0 if encoding in YUV else 0.3 if encoding in BAYER else 0
    assert difference(frame_from_image(message), expected(picture, encoding)) <= tolerance


def test_a_step_need_not_be_a_whole_number_of_pixels(picture):
    wide = cv2.resize(picture, (321, 240))
    message = encoded(wide, "bgr8", padding=13)
    assert message.step == 976
    assert difference(frame_from_image(message), wide) == 0


@pytest.fixture(scope="module")
def walk():
    scene = demo_scene((320, 240))
    return [scene.frame(index) for index in range(0, 24, 2)], scene.truth(0)[0]


def last_box(frames, first_box):
    tracker = create_tracker("cbr")
    tracker.init(frames[0], first_box)
    return [tracker.update(frame) for frame in frames[1:]][-1].box


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_each_encoding_tracks_like_bgr8(walk, encoding):
    frames, first_box = walk
    received = [frame_from_image(encoded(frame, encoding, bits=10)) for frame in frames]
    assert last_box(received, first_box) == pytest.approx(last_box(frames, first_box), abs=2)


@given(
    arrays(np.uint8, st.tuples(st.integers(1, 9), st.integers(1, 9), st.just(3))),
    st.sampled_from(COLOUR + GREY),
    st.integers(0, 9),
    st.booleans(),
    st.sampled_from([10, 12, 14, 16]),
)
def test_lossless_encodings_read_back_exactly(picture, encoding, padding, big_endian, bits):
    picture[0, 0] = 255
    message = encoded(picture, encoding, padding=padding, big_endian=big_endian, bits=bits)
    assert difference(frame_from_image(message), expected(picture, encoding)) == 0


@given(st.sampled_from(ENCODINGS), st.integers(0, 6), st.integers(0, 6), st.integers(0, 50), st.integers(0, 400))
def test_any_message_gives_a_frame_of_its_size_or_a_value_error(encoding, width, height, step, size):
    try:
        frame = frame_from_image(Image(encoding=encoding, width=width, height=height, step=step, data=bytes(size)))
    except ValueError as error:
        assert f"{width}x{height}" in str(error) or "even" in str(error)
    else:
        assert checked_frame(frame).shape[:2] == (height, width)


@pytest.mark.parametrize("encoding", ["nv12", "nv21", "nv24"])
def test_a_step_may_count_all_planes(picture, encoding):
    message = encoded(picture, encoding)
    message.step = len(message.data) // message.height
    assert difference(frame_from_image(message), picture) < 2


@pytest.mark.parametrize("encoding", ["bgr8", "mono8"])
def test_plain_images_are_not_copied(picture, encoding):
    message = encoded(picture, encoding)
    assert np.shares_memory(frame_from_image(message), np.frombuffer(message.data, np.uint8))


def test_a_black_16_bit_image_stays_black():
    assert not frame_from_image(encoded(np.zeros((4, 4, 3), np.uint8), "mono16")).any()


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"encoding": "32FC1"}, "'32FC1'"),
        ({"encoding": "16SC1"}, "'16SC1'"),
        ({"encoding": "8UC2"}, "'8UC2'"),
        ({"encoding": ""}, "encoding ''"),
        ({"width": 0, "height": 0}, "empty"),
        ({"width": 8193}, "limit is 8192x8192"),
        ({"height": 121}, "cut off"),
        ({"step": 479}, "step of 479"),
        ({"encoding": "yuyv", "width": 159}, "even width"),
        ({"encoding": "nv21", "height": 59}, "even height"),
    ],
)
def test_a_bad_image_is_refused_with_its_cause(picture, changes, cause):
    message = encoded(picture, "bgr8")
    for name, value in changes.items():
        setattr(message, name, value)
    with pytest.raises(ValueError, match=cause):
        frame_from_image(message)


@pytest.mark.parametrize("extension", [".jpg", ".png", ".tiff", ".bmp", ".webp"])
@pytest.mark.parametrize("stated", ["", "jpeg", "png", "bgr8; jpeg compressed bgr8", "rgb8; png compressed bgr8"])
def test_compressed_images_are_read_whatever_format_they_state(picture, extension, stated):
    assert difference(frame_from_compressed(compressed(picture, extension, stated)), picture) < 2


@pytest.mark.parametrize(
    ("stored", "stated"),
    [
        (lambda picture: picture[..., ::-1], "rgb8; png compressed rgb8"),
        (lambda picture: picture[..., ::-1], "rgb8; tiff compressed "),
        (lambda picture: picture, "bgr8; tiff compressed "),
        (lambda picture: cv2.cvtColor(picture, cv2.COLOR_BGR2BGRA), "png"),
        (lambda picture: picture.astype(np.uint16) * 4, "bgr16; png compressed bgr16"),
        (lambda picture: mosaic(picture, "grbg"), "bayer_grbg8; png compressed "),
    ],
    ids=["rgb", "rgb tiff", "bgr tiff", "alpha", "10 bits", "bayer"],
)
def test_compressed_samples_become_bgr(picture, stored, stated):
    message = compressed(stored(picture), ".tiff" if "tiff" in stated else ".png", stated)
    assert difference(frame_from_compressed(message), picture) < 0.3


@pytest.mark.parametrize("stated", ["", "bayer_rggb8; jpeg compressed mono8"])
def test_a_grey_jpeg_stays_grey(picture, stated):
    assert difference(frame_from_compressed(compressed(picture[..., 1], ".jpg", stated)), picture[..., 1]) < 1


@pytest.mark.parametrize("stated", ["h264", ""])
def test_a_packet_of_h264_is_refused_by_name(tmp_path, stated):
    packet = film(tmp_path / "a.h264", "libx264", [0]).read_bytes()
    with pytest.raises(ValueError, match=r"H\.264"):
        frame_from_compressed(CompressedImage(format=stated, data=packet))


def test_a_jpeg_is_not_turned_away_from_its_calibration(picture):
    stream, tags = io.BytesIO(), PIL.Image.Exif()
    tags[0x0112] = 3  # upside down
    PIL.Image.fromarray(picture[..., ::-1].copy()).save(stream, "JPEG", exif=tags, quality=95)
    assert difference(frame_from_compressed(CompressedImage(data=stream.getvalue())), picture) < 2


def test_a_jpeg_may_be_followed_by_the_rest_of_the_drivers_buffer(picture):
    message = compressed(picture, ".jpg")
    message.data.frombytes(bytes(500))
    assert difference(frame_from_compressed(message), picture) < 2


@given(st.sampled_from([".jpg", ".png"]), st.floats(0, 0.99))
def test_a_cut_off_image_is_refused(picture, extension, share):
    data = compressed(picture, extension).data
    with pytest.raises(ValueError, match="cut off"):
        frame_from_compressed(CompressedImage(data=data[: int(share * len(data))]))


@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
@pytest.mark.parametrize("side", [8193, 12_000, 60_000])
def test_a_huge_compressed_image_is_refused_by_its_header(picture, side):
    data = bytearray(compressed(picture, ".png").data)
    data[16:24] = struct.pack(">II", side, side)
    data[29:33] = struct.pack(">I", zlib.crc32(data[12:29]))
    with pytest.raises(ValueError, match="limit is 8192x8192"):
        frame_from_compressed(CompressedImage(data=bytes(data)))


@pytest.mark.parametrize("view", [np.s_[:], np.s_[::2, 5:90], np.s_[..., 0]])
def test_a_frame_survives_being_sent(picture, view):
    message = image_from_frame(picture[view], Header(frame_id="eye"))
    assert message.header.frame_id == "eye"
    assert difference(frame_from_image(message), picture[view]) == 0
