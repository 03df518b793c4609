"""A drawn room: the background of every scene."""

import cv2
import numpy as np

from cbr_tracker_ros.core.box import Box
from cbr_tracker_ros.core.frame import Frame

Colour = tuple[int, int, int]
_CANVAS = (1280, 960)
_BOOK_COLOURS = ((70, 80, 170), (140, 105, 60), (85, 130, 85), (90, 170, 215), (200, 210, 220), (90, 70, 75))


def room(size: tuple[int, int], seed: int = 0) -> Frame:
    """A wall with a window and shelves of books, slightly out of focus. `size` is (width, height)."""
    canvas = _shaded(_CANVAS, (214, 226, 234), (176, 190, 203))
    _fill(canvas, Box(0, 760, 1280, 200), (128, 138, 132))
    _fill(canvas, Box(0, 748, 1280, 16), (236, 240, 242))
    _draw_window(canvas, Box(70, 90, 400, 460))
    for top in (110, 290, 470):
        _draw_shelf(canvas, Box(900, top, 340, 130), np.random.default_rng([seed, top]))
    return np.asarray(cv2.resize(cv2.GaussianBlur(canvas, (0, 0), 2.5), size, interpolation=cv2.INTER_AREA), np.uint8)


def pillar(size: tuple[int, int]) -> Frame:
    """A fluted column, lit from the left."""
    across = np.linspace(0, 1, size[0])
    light = 0.55 + 0.42 * np.sin(0.75 + 2.3 * across) + 0.035 * np.cos(16 * np.pi * across)
    down = np.linspace(1, 0.88, size[1])
    return np.asarray(np.outer(down, light)[..., None] * (226, 233, 238), np.uint8)


def _draw_window(canvas: Frame, box: Box) -> None:
    x, y, w, h = map(int, box)
    white = (246, 248, 248)
    _fill(canvas, Box(x - 18, y - 18, w + 36, h + 36), white)
    view = _shaded((w, h), (232, 190, 140), (246, 236, 222))
    cv2.ellipse(view, (w // 5, h), (w // 2, h // 4), 0, 0, 360, (150, 182, 140), cv2.FILLED)
    cv2.ellipse(view, (w, h), (w * 2 // 3, h // 6), 0, 0, 360, (112, 160, 108), cv2.FILLED)
    canvas[y : y + h, x : x + w] = view
    _fill(canvas, Box(x + w / 2 - 6, y, 12, h), white)
    _fill(canvas, Box(x, y + h / 3, w, 12), white)


def _draw_shelf(canvas: Frame, box: Box, random: np.random.Generator) -> None:
    floor, x = box.y + box.h, box.x + 10
    while x < box.x + box.w - 50:
        w, h = random.uniform(16, 36), box.h * random.uniform(0.65, 1)
        _fill(canvas, Box(x, floor - h, w, h), _BOOK_COLOURS[random.integers(len(_BOOK_COLOURS))])
        x += w + 3
    _fill(canvas, Box(box.x, floor, box.w, 16), (70, 100, 140))


def _shaded(size: tuple[int, int], top: Colour, bottom: Colour) -> Frame:
    return np.linspace(top, bottom, size[1]).astype(np.uint8)[:, None].repeat(size[0], axis=1)


def _fill(canvas: Frame, box: Box, colour: Colour) -> None:
    x, y, w, h = map(int, box)
    canvas[y : y + h, x : x + w] = colour
