"""Each node's groups of settings: those that only nodes have, and the core's."""

from collections.abc import Sequence
from dataclasses import dataclass

from cbr_tracker_ros.core.casebase.settings import ManagerSettings
from cbr_tracker_ros.core.crowd.settings import CrowdSettings, ScanSettings
from cbr_tracker_ros.core.geometry import PoseSettings
from cbr_tracker_ros.core.settings import Settings, setting


@dataclass(frozen=True)
class LifecycleSettings(Settings):
    autostart: bool = setting(True, "Configure and activate at once. Turn it off for a lifecycle manager.")


@dataclass(frozen=True)
class CameraSettings(Settings):
    source: str = setting(
        "", "A video, a folder of frames, a device, or an rtsp:// or http:// camera. Empty: subscribe to image_raw."
    )
    loop: bool = setting(False, "Play a file again when it ends.", live=True)
    frame_id: str = setting(
        "camera_optical_frame", "For images that have no frame_id, nor a calibration with one.", live=True
    )
    transport: str = setting(
        "auto",
        "Which topic to read. With auto, it is image_raw/compressed while image_raw is silent or loses images.",
        choices=("auto", "raw", "compressed"),
        live=True,
    )


@dataclass(frozen=True)
class TrackerSettings(Settings):
    first_box: str = setting("", "X,Y,W,H of a target to follow from the first image, as with tracker/init.")
    image_timeout: float = setting(
        0.6,
        "Seconds without an image after which targets are lost, or two frames if longer. Higher warns a robot later.",
        (0.1, 60.0),
        live=True,
    )
    manager: str = setting("casebase", "The prefix of the manager's topics. Several trackers may name the same one.")


@dataclass(frozen=True)
class StoreSettings(Settings):
    store: str = setting("", "The case base's SQLite file. Empty: $ROS_HOME/cbr_tracker_ros/casebase.db.")


SETTINGS: dict[str, Sequence[type[Settings]]] = {
    "camera": (CameraSettings,),
    "tracker": (CrowdSettings, PoseSettings, TrackerSettings),
    "detector": (ScanSettings,),
    "casebase": (StoreSettings, ManagerSettings),
}
