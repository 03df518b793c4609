"""Look for a lost target, in one tile of bounded cost a frame."""

import math

import cv2
import numpy as np

from cbr_tracker_ros.core.box import Box
from cbr_tracker_ros.core.features.colour import ColourModel
from cbr_tracker_ros.core.features.window import as_grey, cut
from cbr_tracker_ros.core.frame import Frame
from cbr_tracker_ros.core.labelling.geometry import BOX_SIDE
from cbr_tracker_ros.core.trackers.colour.picture import SIDE, Picture

# In pixels of a tile, which shows the scene at half the picture's resolution.
_TILE, _BOX, _PICTURE = 80, BOX_SIDE // 2, SIDE // 2
_STRIDE = (_TILE - _PICTURE) / _BOX  # boxes


def sweep(frame: Frame, box: Box, turn: int, colours: ColourModel, picture: Picture) -> Box:
    """The likeliest place for a target of this size. Even turns look around the box, odd ones go over the frame."""
    cx, cy = box.centre
    if turn % 2:
        height, width = frame.shape[:2]
        columns, rows = math.ceil(width / (_STRIDE * box.w)), math.ceil(height / (_STRIDE * box.h))
        row, column = divmod(turn // 2 % (rows * columns), columns)
        cx, cy = (column + 0.5) * width / columns, (row + 0.5) * height / rows
    area = Box.around(cx, cy, box.w, box.h).grown(_TILE / _BOX)
    tile = cut(frame, area, (_TILE, _TILE))
    small = cv2.resize(picture.grey, (_PICTURE, _PICTURE), interpolation=cv2.INTER_AREA)
    match = cv2.matchTemplate(as_grey(tile).astype(np.float32), small, cv2.TM_CCOEFF_NORMED)
    centres = np.s_[_PICTURE // 2 : _PICTURE // 2 + len(match)]
    colour = cv2.blur(colours.likelihood(colours.bins(tile)), (_BOX, _BOX))[centres, centres]
    x, y = cv2.minMaxLoc(cv2.add(match, colour))[3]
    return Box.around(
        area.x + (x + _PICTURE / 2) * box.w / _BOX, area.y + (y + _PICTURE / 2) * box.h / _BOX, box.w, box.h
    )
