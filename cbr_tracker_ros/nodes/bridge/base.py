"""What the bridge's outputs share."""

import posixpath
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from cbr_tracker_ros.core.result import TargetKind
from cbr_tracker_ros.core.settings import Settings, setting
from cbr_tracker_ros.msg import TrackedTarget, TrackedTargetArray


@dataclass(frozen=True)
class BridgeSettings(Settings):
    target: str = setting(
        "face", "What the tracker follows. Only faces go to ROS4HRI.", choices=tuple(map(str, TargetKind))
    )
    cameras: str = setting("", "The trackers' namespaces, with commas. Empty: the bridge's own.")
    humans: str = setting("/humans", "The prefix of the ROS4HRI topics. Each bridge needs its own.")


class Camera(NamedTuple):
    """One tracker's namespace: as it was `given`, which keeps its topics open to remapping, and in `full`."""

    given: str
    full: str

    def topic(self, name: str) -> str:
        return posixpath.join(self.given, name)

    def id_of(self, target: TrackedTarget) -> str:
        """Such as `t7`, or `t7_left` in /left: it starts with a letter, and differs between cameras."""
        return f"t{target.id}{self.full.rstrip('/').replace('/', '_')}"


def cameras_in(text: str, own_namespace: str) -> list[Camera]:
    names = [name.strip() for name in text.split(",")]
    return [Camera(name, posixpath.join(own_namespace, name)) for name in dict.fromkeys(names)]


class Output(Protocol):
    """One standard interface."""

    def publish(self, camera: Camera, targets: TrackedTargetArray) -> None: ...


def in_sight(targets: TrackedTargetArray) -> list[TrackedTarget]:
    """The standard interfaces have no state, so a box that is only a guess is left out of them."""
    return [target for target in targets.targets if target.state == TrackedTarget.TRACKING]
