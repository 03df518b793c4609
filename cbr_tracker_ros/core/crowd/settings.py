"""The settings of a crowd."""

from dataclasses import dataclass

from cbr_tracker_ros.core.result import TargetKind
from cbr_tracker_ros.core.settings import Settings, setting
from cbr_tracker_ros.core.trackers.registry import DEFAULT_TRACKER, TRACKER_NAMES


@dataclass(frozen=True)
class CrowdSettings(Settings):
    tracker: str = setting(DEFAULT_TRACKER, "The tracker that follows each target.", choices=TRACKER_NAMES)
    target: str = setting(
        "face", "Faces are found by the detector; an object needs a first box.", choices=tuple(map(str, TargetKind))
    )
    max_targets: int = setting(32, "Targets followed at once. Each costs processor time.", (1, 128), live=True)
    max_absent: int = setting(
        128, "People out of view who keep their id for a return. Each costs about 10 kB.", (0, 1024), live=True
    )
    scan_interval: float = setting(
        0.2, "Seconds between searches for new faces. Longer is cheaper, and finds them later.", (0.0, 10.0), live=True
    )
