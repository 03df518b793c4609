"""Horn-Schunck optical flow between two small windows."""

import numpy as np

from cbr_tracker_ros.core.frame import Floats
from cbr_tracker_ros.core.jit import kernel


@kernel
def horn_schunck(before: Floats, after: Floats, smoothness: float, rounds: int) -> Floats:
    """Two grey (H, W), from 3x3 up -> (2, H, W) flow in pixels, x then y. The outermost pixels copy their neighbours.

    `smoothness` is Horn and Schunck's alpha, in grey levels.
    """
    height, width = before.shape
    # Rows are laid end to end, so that each loop is one long run that the compiler vectorises.
    old, new = before.reshape(-1), after.reshape(-1)
    count = (height - 2) * width
    dx, dy = np.empty(count, np.float32), np.empty(count, np.float32)
    dt, gain = np.empty(count, np.float32), np.empty(count, np.float32)
    quarter, row, one = np.float32(0.25), np.uint64(width), np.uint64(1)
    for i in range(np.uint64(count)):
        j = i + row
        dx[i] = quarter * (old[j + one] - old[j - one] + new[j + one] - new[j - one])
        dy[i] = quarter * (old[j + row] - old[i] + new[j + row] - new[i])
        dt[i] = new[j] - old[j]
        gain[i] = np.float32(1) / (np.float32(smoothness * smoothness) + dx[i] * dx[i] + dy[i] * dy[i])
    flow, spare = np.zeros((2, height * width), np.float32), np.zeros((2, height * width), np.float32)
    for _ in range(rounds):
        u, v, next_u, next_v = flow[0], flow[1], spare[0], spare[1]
        for i in range(np.uint64(count)):
            j = i + row
            mean_u = quarter * (u[j - one] + u[j + one] + u[i] + u[j + row])
            mean_v = quarter * (v[j - one] + v[j + one] + v[i] + v[j + row])
            error = gain[i] * (dx[i] * mean_u + dy[i] * mean_v + dt[i])
            next_u[j] = mean_u - dx[i] * error
            next_v[j] = mean_v - dy[i] * error
        for axis in range(2):
            for start in range(width, width + count, width):
                spare[axis, start] = spare[axis, start + 1]
                spare[axis, start + width - 1] = spare[axis, start + width - 2]
            for x in range(width):
                spare[axis, x] = spare[axis, width + x]
                spare[axis, width + count + x] = spare[axis, count + x]
        flow, spare = spare, flow
    return flow.reshape(2, height, width)
