"""A depth camera's messages, written from the definitions of their formats."""

import itertools
import struct

import cv2
import numpy as np
from sensor_msgs.msg import CompressedImage, Image


def raw(metres):
    height, width = metres.shape
    millimetres = np.round(metres * 1000).astype("<u2")
    return Image(width=width, height=height, step=2 * width, encoding="16UC1", data=millimetres.tobytes())


def compressed(metres, encoding="16UC1", codec="png"):
    scale, offset = 100 * 101, 1 - 100 * 101 / 10  # compressed_depth_image_transport's defaults
    with np.errstate(divide="ignore"):
        samples = metres * 1000 if encoding == "16UC1" else np.where(metres > 0, scale / metres + offset, 0)
    samples = np.round(samples).astype(np.uint16)
    data = rvl(samples) if codec == "rvl" else cv2.imencode(".png", samples)[1].tobytes()
    name = f"{encoding}; compressedDepth {codec}".strip()
    return CompressedImage(format=name, data=struct.pack("<iff", 0, scale, offset) + data)


def rvl(samples):
    numbers, last, pixels = [], 0, samples.ravel().tolist()
    runs = [list(run) for _, run in itertools.groupby(pixels, bool)]
    runs = [[]] * bool(pixels[0]) + runs + [[]] * (not pixels[-1])
    for holes, readings in zip(runs[::2], runs[1::2], strict=True):
        numbers += [len(holes), len(readings)]
        for reading in readings:
            numbers.append(2 * (reading - last) if reading >= last else 2 * (last - reading) - 1)
            last = reading
    digits = ""
    for number in numbers:
        *more, final = (int(digit) for digit in reversed(f"{number:o}"))
        digits += "".join(f"{digit + 8:x}" for digit in more) + f"{final:x}"
    words = [int(digits[at : at + 8].ljust(8, "0"), 16) for at in range(0, len(digits), 8)]
    return struct.pack(f"<2I{len(words)}I", *samples.shape[::-1], *words)
