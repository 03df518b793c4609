"""Pictures as a source: a folder of numbered frames, or one photograph."""

import re
from collections.abc import Callable, Iterator
from decimal import Decimal
from pathlib import Path

from cbr_tracker_ros.core.frame import Frame
from cbr_tracker_ros.core.video.base import Source, Timed
from cbr_tracker_ros.core.video.pictures import PICTURE_SUFFIXES, is_deep_grey, read_picture

_DECIMAL, _WHOLE = re.compile(r"(\d+(?:\.\d+)?)"), re.compile(r"(\d+)")


class Pictures(Source):
    def __init__(self, place: Path, paths: list[Path]) -> None:
        super().__init__(str(place))
        if not paths:
            raise ValueError(f"the folder {place} holds no numbered frames, such as 1.jpg and 2.jpg")
        _check_one_series(paths)
        self._paths, self.count = paths, len(paths)

    def timed(self) -> Iterator[Timed]:
        return self._with_stand_ins((_read(path), number / self.fps) for number, path in enumerate(self._paths))


def numbered_pictures(folder: Path) -> list[Path]:
    """The pictures that have a number in their name, in number order, without the depth pictures beside them."""
    paths = [path for path in folder.iterdir() if path.suffix.lower() in PICTURE_SUFFIXES]
    paths = [path for path in paths if re.match(r"(?!\.).*\d", path.stem)]
    paths = _without(paths, lambda path: "depth" in path.stem.lower())
    paths = _without(paths, is_deep_grey)
    number = _kind_of_number(paths)
    return sorted(paths, key=lambda path: (_parts(path, number), path.name))


def _without(paths: list[Path], unwanted: Callable[[Path], bool]) -> list[Path]:
    """All of them, if none would be left."""
    return [path for path in paths if not unwanted(path)] or paths


def _parts(path: Path, number: re.Pattern[str]) -> tuple[str | Decimal, ...]:
    """Text and numbers, in turn."""
    return tuple(Decimal(part) if at % 2 else part.lower() for at, part in enumerate(number.split(path.stem)))


def _kind_of_number(paths: list[Path]) -> re.Pattern[str]:
    """`12.5` is a time, unless that makes two names equal: then `1.1` and `1.10` count the frames of take 1."""
    distinct = len({_parts(path, _DECIMAL) for path in paths})
    return _DECIMAL if distinct == len({path.stem.lower() for path in paths}) else _WHOLE


def _check_one_series(paths: list[Path]) -> None:
    seen: dict[tuple[str, ...], Path] = {}
    for path in paths:
        if (twin := seen.setdefault(tuple(_WHOLE.findall(path.stem)), path)) is not path:
            raise ValueError(f"{twin} and {path.name} have the same number; keep each series in a folder of its own")


def _read(path: Path) -> Frame | Exception:
    try:
        return read_picture(path)
    except (OSError, ValueError) as error:
        return error
