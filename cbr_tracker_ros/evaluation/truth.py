"""Ground-truth files, as data sets publish them and as spreadsheets and editors save them."""

import math
import re
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Boxes = NDArray[np.float64]

_COLUMN_NAMES = (("x", "left"), ("y", "top"), ("w", "width"), ("h", "height"))
_CORNER_NAMES = {"x2", "xmax", "right", "cx", "xc", "xcenter", "centerx"}
_ABSENT_WORDS = {"", "nan", "na", "n/a", "#n/a", "null", "none", "-"}
# The first of these that makes four cells is used, so that beside semicolons, tabs or spaces a comma marks decimals.
_SEPARATORS = (
    re.compile(r";"),
    re.compile(r"(?<!,)\t"),
    re.compile(r"(?<![,\s])\s+(?![,\s])"),
    re.compile(r',(?!\d+")'),  # commas outside quotes
    re.compile(r"\s*[,;]\s*|\s+"),
)
_GROUPED = re.compile(r"-?[1-9]\d{0,2}[.,]\d{3}")


def read_truth(path: Path) -> Boxes:
    """(N, 4) boxes x, y, w, h, one for each frame; a row of NaN where the target is absent."""
    try:
        return parse_truth(path.read_text(encoding="utf-8-sig", errors="replace"))
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None


def parse_truth(text: str) -> Boxes:
    """Lines of words above the first box are a title or a header; blank lines and comments are skipped."""
    if "\0" in text:
        raise ValueError("this is not UTF-8 text; save it as UTF-8")
    header: list[str] = []
    boxes: list[list[float]] = []
    marks: set[str] = set()
    for number, line in enumerate(text.splitlines(), start=1):
        cells = _cells(line)
        if not any(cells) or (cells[0].startswith("#") and cells[0] not in _ABSENT_WORDS and boxes):
            continue
        if not boxes and _is_heading(cells):
            if not set(header) & set(_COLUMN_NAMES[0]):  # a row of units may follow the names
                header = _cells(line.lstrip("# "))
            continue
        try:
            values = _box_cells(cells, header)
            boxes.append(_box([_number(cell) for cell in values]))
            marks |= {"," if "," in cell else "." for cell in values if "," in cell or _GROUPED.fullmatch(cell)}
            if len(marks) > 1:
                raise ValueError("beside decimal commas, a point may mark thousands; use one mark and no grouping")
        except ValueError as error:
            raise ValueError(f"line {number}: {error}") from None
    return np.array(boxes, np.float64).reshape(-1, 4)


def _cells(line: str) -> list[str]:
    line = line.strip(" ").lower().replace("\N{MINUS SIGN}", "-")
    splits = [separator.split(line) for separator in _SEPARATORS]
    return [cell.strip().strip("\"' ") for cell in next((cells for cells in splits if len(cells) >= 4), splits[-1])]


def _is_heading(cells: list[str]) -> bool:
    words = [cell for cell in cells if cell not in _ABSENT_WORDS]
    numbers = [word for word in words if re.match(r"[-+]?\.?\d", word)]
    return bool(words) and words[0] not in numbers and len(numbers) < 3


def _box_cells(cells: list[str], header: list[str]) -> list[str]:
    """The four cells of the box: by name where the header names them, otherwise by position."""
    if all(cell in _ABSENT_WORDS for cell in cells):
        return ["nan"] * 4
    if len(cells) != len(header):
        cells, header = list(filter(None, cells)), list(filter(None, header))
    names = [re.sub(r"\(.*\)|[^a-z\d]", "", name) for name in header]
    if corners := _CORNER_NAMES.intersection(names):
        raise ValueError(f"the header has a column {min(corners)!r}; boxes must be x, y, w, h from the top-left corner")
    columns = [names.index(name) for choices in _COLUMN_NAMES for name in choices if name in names]
    if len(columns) == 4 and max(columns) < len(cells) <= len(header):
        return [cells[column] for column in columns]
    values = list(filter(None, cells))
    if len(values) != 4:
        raise ValueError(f"expected four values x, y, w, h; found {len(values)}")
    return values


def _number(cell: str) -> float:
    if cell in _ABSENT_WORDS:
        return math.nan
    if "," in cell and _GROUPED.fullmatch(cell):
        raise ValueError(f"the comma in {cell!r} may mark decimals or thousands; use a decimal point and no grouping")
    try:
        return float(cell.replace(",", "."))
    except ValueError:
        raise ValueError(f"{cell[:40]!r} is not a number") from None


def _box(values: list[float]) -> list[float]:
    """Data sets mark an absent target with NaN, or with a box of no size."""
    if all(map(math.isnan, values)) or values[2:] in ([0, 0], [-1, -1]):
        return [math.nan] * 4
    if not all(map(math.isfinite, values)) or min(values[2:]) < 0:
        raise ValueError(f"{values} is no box; where the target is absent, write NaN four times")
    return values
