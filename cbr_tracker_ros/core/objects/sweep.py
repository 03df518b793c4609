"""Cover the frame with the correlation filter's windows, to find a target that is missing."""

import math
from collections.abc import Iterator
from itertools import cycle

from cbr_tracker_ros.core.box import Box

_ZOOMS = (1.0, 0.8, 1.0, 1.25)  # the target's size in successive sweeps, relative to its last
_MOST_ACROSS = 32


def sweep(image: Box, last: Box, reach: tuple[float, float]) -> Iterator[Box]:
    """Boxes without end, for a filter that sees `reach` times as far. Each sweep begins nearest to the `last` box."""
    for box in map(last.grown, cycle(_ZOOMS)):
        columns = min(math.ceil(2 * image.w / (box.w * reach[0])), _MOST_ACROSS)
        rows = min(math.ceil(2 * image.h / (box.h * reach[1])), _MOST_ACROSS)
        grid = [
            ((x + 0.5) * image.w / columns, (y + 0.5) * image.h / rows) for y in range(rows) for x in range(columns)
        ]
        for centre in sorted(grid, key=lambda centre: math.dist(centre, last.centre)):
            yield Box.around(*centre, box.w, box.h)
