"""What the benchmarks share."""

import statistics
import time
from collections.abc import Callable, Iterable, Iterator, Sequence

#: How far a long run may grow and still count as flat.
MOST_MEMORY_GROWTH, MOST_TIME_GROWTH = 1.05, 1.25


def median_seconds(job: Callable[[], object], repeats: int) -> float:
    """The median time on the wall clock."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        job()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def growth(name: str, stretches: Sequence[float], most: float) -> Iterator[str]:
    """A complaint, if any. The first stretch fills the caches, so the next two are the measure for the last two."""
    early, late = statistics.mean(stretches[1:3]), statistics.mean(stretches[-2:])
    if late > most * early:
        yield f"{name} grew from {_text(early)} to {_text(late)}"


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """A Markdown table with aligned columns. Floats get three significant digits."""
    cells = [list(header), *([_text(cell) for cell in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    cells.insert(1, ["-" * width for width in widths])
    print(f"\n{title}\n")
    for row in cells:
        print("|", " | ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)), "|", flush=True)


def _text(cell: object) -> str:
    if isinstance(cell, float):
        return f"{cell:.3g}" if abs(cell) < 100 else f"{cell:.0f}"
    return str(cell)
