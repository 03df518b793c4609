"""The cases that come with the package."""

from cbr_tracker_ros.core.casebase.cases import Case
from cbr_tracker_ros.core.result import TargetKind


def shipped_cases(kind: TargetKind) -> list[Case]:
    """The cases that every case base starts from."""
    return []
