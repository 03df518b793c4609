"""What a crowd answers for one frame."""

from collections.abc import Iterator
from dataclasses import dataclass

from cbr_tracker_ros.core.frame import Floats
from cbr_tracker_ros.core.result import Result


@dataclass(frozen=True, eq=False)
class Target:
    """One person or object. Ids start at 1.

    landmarks: a recent detection's, carried along with the box.
    person:    the case base's key; `name` is the user's label for it. Both are empty until the evidence is enough.
    """

    id: int
    result: Result
    landmarks: Floats | None = None
    person: str = ""
    name: str = ""
    person_confidence: float = 0.0


@dataclass(frozen=True)
class Targets:
    """`all` holds those in view (tracking or occluded), by id. `main` is one of them, or a lost one, or None."""

    all: list[Target]
    main: Target | None

    def __iter__(self) -> Iterator[Target]:
        return iter(self.all)

    def __len__(self) -> int:
        return len(self.all)

    @property
    def with_main(self) -> list[Target]:
        """Those in view, and the main target even when it is lost."""
        return self.all if self.main is None or self.main in self.all else [*self.all, self.main]
