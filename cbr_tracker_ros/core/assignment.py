"""The linear assignment problem, by shortest augmenting paths. Importing `scipy.optimize` for it would cost 34 MB."""

import numpy as np
from numpy.typing import NDArray

from cbr_tracker_ros.core.jit import kernel

# Kernels may not use infinity. These stand in for it: as a distance, and as the cost of a gain of minus infinity.
_FAR, _FORBIDDEN = 1e300, 1e9


def best_columns(gains: NDArray[np.float64]) -> list[int]:
    """(N, M), N <= M -> a column of its own for each row, so that the sum of their gains is highest."""
    costs = np.ascontiguousarray(np.minimum(-gains, _FORBIDDEN), np.float64)
    if len(gains) > gains.shape[1] or not np.isfinite(costs).all():
        raise ValueError(f"an assignment needs gains that are numbers, and a column for each row; got {gains.shape}")
    return list(_cheapest_columns(costs).tolist())


@kernel
def _cheapest_columns(costs: NDArray[np.float64]) -> NDArray[np.int64]:
    """(N, M) -> (N,). Each row in turn takes the cheapest path, in reduced costs, that ends at a free column."""
    rows, columns = costs.shape
    row_prices, column_prices = np.zeros(rows), np.zeros(columns)
    column_of, row_of = np.full(rows, -1), np.full(columns, -1)
    for start in range(rows):
        distances, came_from, reached = np.full(columns, _FAR), np.full(columns, -1), np.zeros(columns, np.bool_)
        row, column, length = start, -1, 0.0
        while row >= 0:
            column = -1
            for other in range(columns):
                if not reached[other]:
                    distance = length + costs[row, other] - row_prices[row] - column_prices[other]
                    if distance < distances[other]:
                        distances[other], came_from[other] = distance, row
                    if column < 0 or distances[other] < distances[column]:
                        column = other
            row, length, reached[column] = row_of[column], distances[column], True
        row_prices[start] += length
        for other in range(columns):
            if reached[other] and other != column:
                row_prices[row_of[other]] += length - distances[other]
                column_prices[other] -= length - distances[other]
        while column >= 0:
            row = row_of[column] = came_from[column]
            column_of[row], column = column, column_of[row]
    return column_of
