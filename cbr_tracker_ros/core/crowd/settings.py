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
        128, "People out of view who keep their id for a return. Each costs about 20 kB.", (0, 1024), live=True
    )
    scan_interval: float = setting(
        0.2, "Seconds between searches for new faces. Longer is cheaper, and finds them later.", (0.0, 10.0), live=True
    )
    min_score: float = setting(
        0.7,
        "The detector's score from which a face starts a track. Higher gives fewer false faces, and finds some later.",
        (0.5, 1.0),
        live=True,
    )


@dataclass(frozen=True)
class ScanSettings(Settings):
    smallest_face: float = setting(
        0.05,
        "The smallest face to look for, as a share of the image's height. Twice as large costs a quarter.",
        (0.005, 0.5),
        live=True,
    )
    rotation: str = setting(
        "auto",
        "By how many degrees people appear turned clockwise in the image. With auto, the faces tell.",
        choices=("auto", "0", "90", "180", "270"),
        live=True,
    )
