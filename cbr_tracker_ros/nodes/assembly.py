"""Puts nodes together in one process."""

import difflib
from collections.abc import Collection, Sequence
from typing import NamedTuple

from rclpy.parameter import Parameter

from cbr_tracker_ros.core.result import TargetKind
from cbr_tracker_ros.core.settings import Settings
from cbr_tracker_ros.nodes.base import ManagedNode
from cbr_tracker_ros.nodes.camera.node import CameraNode
from cbr_tracker_ros.nodes.casebase.node import CaseBaseNode
from cbr_tracker_ros.nodes.detector import DetectorNode
from cbr_tracker_ros.nodes.tracker.node import TrackerNode

SETTINGS: dict[str, Sequence[type[Settings]]] = {
    "camera": CameraNode.SETTINGS,
    "tracker": TrackerNode.SETTINGS,
    "detector": DetectorNode.SETTINGS,
    "casebase": CaseBaseNode.SETTINGS,
}


class Assembly(NamedTuple):
    casebase: CaseBaseNode | None
    detector: DetectorNode | None
    tracker: TrackerNode | None
    camera: CameraNode | None

    def in_starting_order(self) -> list[ManagedNode]:
        """Each is ready before what feeds it."""
        return [node for node in self if node]


def assemble(names: Collection[str], overrides: Sequence[Parameter] = ()) -> Assembly:
    """The named nodes, with frames passing between them in memory. An object needs no detector."""
    camera = CameraNode(overrides) if "camera" in names else None
    casebase = CaseBaseNode(overrides) if "casebase" in names else None
    tracker = TrackerNode(camera.frames if camera else None, overrides) if "tracker" in names else None
    detects = "detector" in names and (tracker is None or tracker.kind is TargetKind.FACE)
    detector = DetectorNode(tracker.scans.requests if tracker else None, overrides) if detects else None
    assembly = Assembly(casebase, detector, tracker, camera)
    _refuse_unknown_parameters(assembly.in_starting_order(), elsewhere=SETTINGS.keys() - names)
    return assembly


def _refuse_unknown_parameters(nodes: Sequence[ManagedNode], elsewhere: Collection[str]) -> None:
    """A value given to every node, with `-p` or under `/**`, need be known to only one of them."""
    known = {name for node in nodes for name in node.parameters.given if node.has_parameter(name)}
    known |= {item.name for other in elsewhere for group in SETTINGS[other] for item in group.described()}
    for node in nodes:
        for name in sorted(node.parameters.given - known):
            if not name.startswith("qos_overrides."):
                names = [item.name for groups in SETTINGS.values() for group in groups for item in group.described()]
                close = [other for other in difflib.get_close_matches(name, names, 1) if other != name]
                hint = f"; did you mean {close[0]}?" if close else f" for the node {node.get_name()}"
                raise ValueError(f"unknown parameter {name}{hint}")
