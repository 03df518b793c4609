"""The detector node: searches whole frames for faces, on a thread that the tracker never waits for."""

import time
from collections.abc import Sequence

import numpy as np
from diagnostic_msgs.msg import DiagnosticStatus
from rclpy.parameter import Parameter

from cbr_tracker_ros import msg
from cbr_tracker_ros.core.crowd.scan import Scanner, scan
from cbr_tracker_ros.core.crowd.settings import ScanSettings
from cbr_tracker_ros.core.detection.choice import create_detector
from cbr_tracker_ros.nodes.base import Health, ManagedNode
from cbr_tracker_ros.nodes.frames import FrameOutput, Shot, receive_frames
from cbr_tracker_ros.nodes.messages import detection_message
from cbr_tracker_ros.nodes.newest import Newest
from cbr_tracker_ros.nodes.settings import SETTINGS


class DetectorNode(ManagedNode):
    """Answers each frame that the tracker hands it, from `requests` in this process or else on `detector/image`."""

    def __init__(self, requests: FrameOutput | None = None, overrides: Sequence[Parameter] = ()) -> None:
        super().__init__("detector", SETTINGS["detector"], overrides)
        self._detector = create_detector()
        self._scanner = Scanner(self._detector)
        self._detections = self.create_publisher(msg.DetectionArray, "detector/detections", 10)
        self._scans = 0
        self._scan_seconds = 0.0
        worker = Newest(self._scan)
        self.running.callback(worker.stop)
        receive_frames(self, "detector/image", requests, worker.put)

    def prepare(self) -> None:
        scan(self._detector, np.zeros((48, 64, 3), np.uint8), rotation=90)

    def health(self) -> Health:
        values = {"scans": self._scans, "scan_ms": f"{1000 * self._scan_seconds:.1f}"}
        return Health(DiagnosticStatus.OK, self._detector.name, values)

    def _scan(self, shot: Shot) -> None:
        if not self.active:
            return
        began = time.monotonic()
        self._scanner.settings = self.parameters[ScanSettings]
        faces = self._scanner(shot.frame)
        self._scans, self._scan_seconds = self._scans + 1, time.monotonic() - began
        self._detections.publish(msg.DetectionArray(header=shot.header, detections=list(map(detection_message, faces))))
