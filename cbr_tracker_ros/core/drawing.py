"""Targets drawn on a frame, for annotated videos and the debug image."""

from contextlib import suppress
from functools import lru_cache
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from cbr_tracker_ros.core.crowd.targets import Target, Targets
from cbr_tracker_ros.core.features.window import as_colour
from cbr_tracker_ros.core.frame import Frame
from cbr_tracker_ros.core.result import State

_BGR = {State.TRACKING: (110, 220, 70), State.OCCLUDED: (40, 190, 255), State.LOST: (90, 90, 250)}
_INK = (25, 25, 25)
_FONT = cv2.FONT_HERSHEY_SIMPLEX
_SYSTEM_FONTS = Path("/usr/share/fonts")


def annotated(frame: Frame, targets: Targets) -> Frame:
    """A BGR copy of `frame` with a labelled box on each target in view. The main target's box is bolder."""
    image = np.array(as_colour(frame), order="C")
    for target in targets.all:
        _draw_target(image, target, bold=target is targets.main)
    if targets.main not in targets.all:
        _draw_label(image, f"#{targets.main.id} lost" if targets.main else "no target", (0, 0), _BGR[State.LOST])
    return image


def _draw_target(image: Frame, target: Target, *, bold: bool) -> None:
    result, colour = target.result, _BGR[target.result.state]
    x, y, w, h = map(round, result.box)
    cv2.rectangle(image, (x, y), (x + w, y + h), colour, max(1, round(_zoom(image) * (2 if bold else 1))))
    state = f" {result.state}" if bold else ""
    _draw_label(image, f"#{target.id}{state} {result.confidence:.2f}", (x, y), colour)
    if target.person:
        label = _name_label(target.name, target.person, round(15 * _zoom(image)), colour)
        height, width = min(label.shape[0], image.shape[0]), min(label.shape[1], image.shape[1])
        top, left = max(0, min(y + h, image.shape[0] - height)), max(0, min(x, image.shape[1] - width))
        image[top : top + height, left : left + width] = label[:height, :width]


@lru_cache(maxsize=256)
def _name_label(name: str, key: str, size: int, colour: tuple[int, int, int]) -> Frame:
    """The name in the first font that has all its letters, as OpenCV writes only ASCII; without one, the key."""
    from matplotlib import get_data_path
    from matplotlib.ft2font import FT2Font

    usual = Path(get_data_path(), "fonts/ttf/DejaVuSans.ttf")
    for path in [usual, *sorted(_SYSTEM_FONTS.rglob("*.[ot]t[fc]"))] if name else []:
        with suppress(OSError, RuntimeError):  # a font of bitmaps comes in one size only
            if all(map(FT2Font(str(path)).get_char_index, map(ord, name))):
                return _label(name, ImageFont.truetype(str(path), size), size, colour)
    return _label(key, ImageFont.truetype(str(usual), size), size, colour)


def _label(text: str, font: ImageFont.FreeTypeFont, size: int, colour: tuple[int, int, int]) -> Frame:
    label = Image.new("RGB", (round(font.getlength(text)) + size // 2, size * 4 // 3), colour)
    ImageDraw.Draw(label).text((size // 4, size // 12), text, _INK, font)
    return np.asarray(label)


def _draw_label(image: Frame, text: str, corner: tuple[int, int], colour: tuple[int, int, int]) -> None:
    """Write above `corner`, or as near to there as the image allows."""
    zoom = _zoom(image)
    scale, thickness, margin = 0.45 * zoom, max(1, round(zoom)), round(4 * zoom)
    width, height = (side + 2 * margin for side in cv2.getTextSize(text, _FONT, scale, thickness)[0])
    x, y = max(0, min(corner[0], image.shape[1] - width)), max(height, corner[1])
    cv2.rectangle(image, (x, y - height), (x + width, y), colour, cv2.FILLED)
    cv2.putText(image, text, (x + margin, y - margin), _FONT, scale, _INK, thickness, cv2.LINE_AA)


def _zoom(image: Frame) -> float:
    return max(0.75, float(image.shape[0]) / 480)
