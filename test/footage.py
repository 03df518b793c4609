"""Frames that show their own number, and videos of them as other programs write them."""

from fractions import Fraction

import av
import numpy as np

BITS = 8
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
