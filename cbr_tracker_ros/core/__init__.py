"""Tracking without ROS. Start with `create_tracker`."""

from cbr_tracker_ros.core.box import Box
from cbr_tracker_ros.core.result import Result, State, TargetKind
from cbr_tracker_ros.core.trackers.base import Tracker
from cbr_tracker_ros.core.trackers.registry import DEFAULT_TRACKER, TRACKER_NAMES, create_tracker

__all__ = ["DEFAULT_TRACKER", "TRACKER_NAMES", "Box", "Result", "State", "TargetKind", "Tracker", "create_tracker"]
