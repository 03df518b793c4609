"""Puts nodes together in one process."""

import sys
from collections.abc import Collection, Sequence
from typing import NamedTuple

from rclpy.parameter import Parameter

from cbr_tracker_ros.core.result import TargetKind
from cbr_tracker_ros.core.settings import Settings
from cbr_tracker_ros.nodes.base import ManagedNode
from cbr_tracker_ros.nodes.camera.node import CameraNode
from cbr_tracker_ros.nodes.casebase.node import CaseBaseNode
from cbr_tracker_ros.nodes.detector import DetectorNode
from cbr_tracker_ros.nodes.spelling import refuse_misspelt_nodes, refuse_unknown_parameters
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
    nodes = assembly.in_starting_order()
    refuse_misspelt_nodes(sys.argv, SETTINGS, running=[node.get_name() for node in nodes])
    refuse_unknown_parameters(nodes, SETTINGS, elsewhere=SETTINGS.keys() - names)
    return assembly
