"""What the bridge's outputs share."""

from dataclasses import dataclass
from typing import Protocol

from rclpy.node import Node

from cbr_tracker_ros.core.result import TargetKind
from cbr_tracker_ros.core.settings import Settings, setting
from cbr_tracker_ros.msg import TrackedTarget, TrackedTargetArray


@dataclass(frozen=True)
class BridgeSettings(Settings):
    target: str = setting(
        "face", "What the tracker follows. Only faces go to ROS4HRI.", choices=tuple(map(str, TargetKind))
    )
    humans: str = setting("/humans", "The prefix of the ROS4HRI topics. Each bridge needs its own.")


class Output(Protocol):
    """One standard interface."""

    def publish(self, targets: TrackedTargetArray) -> None: ...


def in_sight(targets: TrackedTargetArray) -> list[TrackedTarget]:
    """The standard interfaces have no state, so a box that is only a guess is left out of them."""
    return [target for target in targets.targets if target.state == TrackedTarget.TRACKING]


def public_id(node: Node, target: TrackedTarget) -> str:
    """Such as `t7`, or `t7_left` in the namespace /left: it starts with a letter, and differs between cameras."""
    return f"t{target.id}{node.get_namespace().rstrip('/').replace('/', '_')}"
