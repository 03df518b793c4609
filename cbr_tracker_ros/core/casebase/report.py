"""What the manager says of the case base and of each change to it."""

from __future__ import annotations

from dataclasses import dataclass

from cbr_tracker_ros.core.casebase.contents import Contents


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
