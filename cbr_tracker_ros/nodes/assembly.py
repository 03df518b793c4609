"""Puts nodes together in one process, and loads only those that it runs: numba alone takes 70 MB."""

from __future__ import annotations

import sys
from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING, NamedTuple

from rclpy.parameter import Parameter

from cbr_tracker_ros.core.result import TargetKind
from cbr_tracker_ros.nodes.base import ManagedNode
from cbr_tracker_ros.nodes.camera.node import CameraNode
from cbr_tracker_ros.nodes.settings import SETTINGS
from cbr_tracker_ros.nodes.spelling import check_names

if TYPE_CHECKING:
    from cbr_tracker_ros.nodes.casebase.node import CaseBaseNode
    from cbr_tracker_ros.nodes.detector import DetectorNode
    from cbr_tracker_ros.nodes.tracker.node import TrackerNode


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
    casebase = tracker = detector = None
    if "casebase" in names:
        from cbr_tracker_ros.nodes.casebase.node import CaseBaseNode

        casebase = CaseBaseNode(overrides)
    if "tracker" in names:
        from cbr_tracker_ros.nodes.tracker.node import TrackerNode

        tracker = TrackerNode(camera.frames if camera else None, overrides)
    if "detector" in names and (tracker is None or tracker.kind is TargetKind.FACE):
        from cbr_tracker_ros.nodes.detector import DetectorNode

        detector = DetectorNode(tracker.scans.requests if tracker else None, overrides)
    assembly = Assembly(casebase, detector, tracker, camera)
    check_names(sys.argv, assembly.in_starting_order(), elsewhere=SETTINGS.keys() - names)
    return assembly
