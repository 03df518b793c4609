"""Tracking without ROS. Start with `Crowd` for every face, or `create_tracker` for one target."""

from typing import TYPE_CHECKING, Any

from cbr_tracker_ros.core.box import Box
from cbr_tracker_ros.core.result import Result, State, TargetKind
from cbr_tracker_ros.core.trackers.base import Tracker
from cbr_tracker_ros.core.trackers.registry import DEFAULT_TRACKER, TRACKER_NAMES, create_tracker

if TYPE_CHECKING:
    from cbr_tracker_ros.core.crowd.crowd import Crowd

__all__ = [
    "DEFAULT_TRACKER",
    "TRACKER_NAMES",
    "Box",
    "Crowd",
    "Result",
    "State",
    "TargetKind",
    "Tracker",
    "create_tracker",
]


def __getattr__(name: str) -> Any:
    """`Crowd` loads on first use, since it brings numba, which the camera node and `--help` do without."""
    if name != "Crowd":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from cbr_tracker_ros.core.crowd.crowd import Crowd

    return Crowd
