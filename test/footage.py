"""Frames that show their own number, and videos and bags of them as other programs write them."""

from fractions import Fraction

import av
import cv2
import numpy as np
from rosbags.rosbag2 import CompressionFormat, CompressionMode, StoragePlugin, Writer
from rosbags.typesys import Stores, get_typestore

BITS = 8
TYPES = get_typestore(Stores.ROS2_JAZZY)
_OPTIONS = {"libx264": {"x264-params": "bframes=2:b-adapt=0:scenecut=0:threads=1"}, "mpeg4": {"bf": "2"}}


def numbered_frame(number):
    """Its top half has the number in black and white stripes; the rest is noise that makes every frame as long."""
    frame = np.random.default_rng(number).integers(0, 256, (64, 128, 3), np.uint8)
    frame[:32] = 255 * np.repeat(number >> np.arange(BITS) & 1, 16)[:, None]
    return frame


def number_of(frame):
    stripes = frame[4:28].reshape(24, BITS, -1).mean((0, 2))
    return int((stripes > 127) @ 2 ** np.arange(BITS))


def film(path, codec, ticks, *, rate=25, audio_seconds=0, **opening):
    """A numbered frame at each of `ticks`, of which a second has `rate`."""
    with av.open(str(path), "w", **opening) as container:
        video = container.add_stream(codec, rate, {"g": "12", "b": "800k", **_OPTIONS.get(codec, {})})
        context = video.codec_context
        context.width, context.height, context.pix_fmt = 128, 64, "yuvj420p" if codec == "mjpeg" else "yuv420p"
        audio = audio_seconds and container.add_stream("aac", 8000, layout="mono")
        for number, tick in enumerate(ticks):
            picture = av.VideoFrame.from_ndarray(numbered_frame(number), "bgr24")
            picture.pts, picture.time_base = tick, Fraction(1, rate)
            container.mux(video.encode(picture))
        container.mux(video.encode(None))
        if audio:
            noise = np.random.default_rng(0).uniform(-0.5, 0.5, (1, 8000 * audio_seconds)).astype(np.float32)
            sound = av.AudioFrame.from_ndarray(noise, "fltp", "mono")
            sound.pts, sound.sample_rate = 0, 8000
            container.mux([*audio.encode(sound), *audio.encode(None)])
    return path


def damage(path, start, share, noise=False):
    """Overwrite a share of the file with zeros or noise."""
    data = bytearray(path.read_bytes())
    at, length = int(start * len(data)), int(share * len(data))
    data[at : at + length] = np.random.default_rng(0).bytes(length) if noise else bytes(length)
    path.write_bytes(data)
    return path


def record(path, messages, storage="MCAP", compression=None):
    """A bag of (topic, recorded seconds, message), with each topic's type taken from its first message."""
    bag = Writer(path, version=9, storage_plugin=StoragePlugin[storage])
    if compression:
        bag.set_compression(CompressionMode[compression], CompressionFormat.ZSTD)
    with bag:
        connections = {}
        for topic, seconds, message in messages:
            if topic not in connections:
                connections[topic] = bag.add_connection(topic, message.__msgtype__, typestore=TYPES)
            data = message if isinstance(message, bytes) else TYPES.serialize_cdr(message, message.__msgtype__)
            bag.write(connections[topic], round(seconds * 1e9), data)
    return path


def raw(samples, stamp=0.0, encoding="bgr8"):
    height, width = samples.shape[:2]
    data = np.frombuffer(samples.tobytes(), np.uint8)
    return TYPES.types["sensor_msgs/msg/Image"](_header(stamp), height, width, encoding, 0, len(data) // height, data)


def jpeg(frame, stamp=0.0):
    return TYPES.types["sensor_msgs/msg/CompressedImage"](
        _header(stamp), "jpeg", cv2.imencode(".jpg", frame)[1].ravel()
    )


def _header(stamp):
    time = TYPES.types["builtin_interfaces/msg/Time"](*divmod(round(stamp * 1e9), 10**9))
    return TYPES.types["std_msgs/msg/Header"](time, "camera")
