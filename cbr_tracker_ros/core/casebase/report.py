"""What the manager says of the case base and of each change to it."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

from cbr_tracker_ros.core.casebase.contents import Contents
from cbr_tracker_ros.core.result import TargetKind


@dataclass(frozen=True)
class Status:
    """`success_rate` is the share of recent frames with confidence above 0.5, and 0 before the first frame."""

    cases: int
    clusters: int
    pending: int
    success_rate: float
    people: int
    unsaved: int


@dataclass(frozen=True)
class Report:
    """One change: cases `added` and `removed`, the totals after it, and the doubtful `views` behind it."""

    added: int
    removed: int
    cases: int
    clusters: int
    views: int = 0
    rejected: int = 0

    @classmethod
    def between(cls, before: Contents, after: Contents, views: int = 0, rejected: int = 0) -> Report:
        old, new = before.utility.keys(), after.utility.keys()
        return cls(len(new - old), len(old - new), len(after), len(after.clusters), views, rejected)

    def __str__(self) -> str:
        source = f" after reviewing {self.views} views ({self.rejected} rejected)" if self.views else ""
        return (
            f"added {self.added} cases and removed {self.removed}{source}; "
            f"now {self.cases} cases in {self.clusters} clusters"
        )


class Entry(NamedTuple):
    """One person or object. `seen` is a Unix time."""

    person: str
    name: str
    kind: TargetKind
    cases: int
    seen: float


def entries(contents: Contents) -> list[Entry]:
    """Those with a name first, by name; then the others, the latest seen first."""
    found = [
        Entry(key, contents.name(own[0]), own[0].kind, sum(len(each.cases) for each in own), contents.people[key].seen)
        for key, own in contents.by_person().items()
    ]
    return sorted(found, key=lambda entry: (not entry.name, entry.name.casefold(), -entry.seen))
