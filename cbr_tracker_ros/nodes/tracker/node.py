"""The tracker node: frames in, targets out."""

import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
from diagnostic_msgs.msg import DiagnosticStatus
from rclpy.parameter import Parameter
from std_srvs.srv import Trigger

from cbr_tracker_ros.core.box import Box, checked_box, parse_box
from cbr_tracker_ros.core.casebase.link import CaseLink
from cbr_tracker_ros.core.casebase.shipped import shipped_case_base
from cbr_tracker_ros.core.crowd.crowd import Crowd
from cbr_tracker_ros.core.crowd.settings import CrowdSettings
from cbr_tracker_ros.core.crowd.targets import Target, Targets
from cbr_tracker_ros.core.detection.base import Detection
from cbr_tracker_ros.core.frame import MAX_SIDE, Frame
from cbr_tracker_ros.core.result import Result, State, TargetKind
from cbr_tracker_ros.nodes.base import Health, ManagedNode
from cbr_tracker_ros.nodes.frames import FrameOutput, Shot, receive_frames
from cbr_tracker_ros.nodes.inputs import frames_topic
from cbr_tracker_ros.nodes.messages import box_from, seconds_of
from cbr_tracker_ros.nodes.meter import Meter
from cbr_tracker_ros.nodes.settings import SETTINGS, TrackerSettings
from cbr_tracker_ros.nodes.tracker.outputs import Outputs
from cbr_tracker_ros.nodes.tracker.reporter import Reporter
from cbr_tracker_ros.nodes.tracker.scans import Scans
from cbr_tracker_ros.srv import InitTracker, SelectTarget

_NOBODY = Targets([], None)
_LARGEST_FRAME = np.broadcast_to(np.uint8(0), (MAX_SIDE, MAX_SIDE))


class TrackerNode(ManagedNode):
    """Answers each frame, from `camera` in this process or else on `camera/image`."""

    def __init__(self, camera: FrameOutput | None = None, overrides: Sequence[Parameter] = ()) -> None:
        super().__init__("tracker", SETTINGS["tracker"], overrides)
        self.kind = TargetKind(self.parameters[CrowdSettings].target)
        self._first_box = _box_in(self.parameters[TrackerSettings].first_box)
        self._link = CaseLink(shipped_case_base(self.kind), learning=True)
        checker = ThreadPoolExecutor(1, "identity")
        self.running.callback(checker.shutdown, cancel_futures=True)
        self._crowd = Crowd(self.parameters[CrowdSettings], self._link, executor=checker)
        self._lock = threading.Lock()
        self._frame: Frame | None = None
        #: The last shot, until its targets are declared lost.
        self._fresh: Shot | None = None
        self._targets = _NOBODY
        self._meter = Meter(self.get_clock())
        self._reporter = Reporter(self, self._crowd, self._link, self._lock)
        self.scans = Scans(self, self._offer)
        self.outputs = Outputs(self, self.kind)
        self.create_command(InitTracker, "tracker/init", self._init)
        self.create_command(SelectTarget, "tracker/select", self._select)
        self.create_command(Trigger, "tracker/reset", self._reset)
        receive_frames(self, frames_topic(self), camera, self._track)

    def prepare(self) -> None:
        self._crowd.warm_up()

    def clear(self) -> None:
        with self._lock:
            self._crowd.reset()
            self.scans.cancel()
            self._first_box, self._frame, self._targets = None, None, _NOBODY

    def on_beat(self) -> None:
        with self._lock:
            timeout = max(self.parameters[TrackerSettings].image_timeout, 2 * self._meter.interval)
            if self._fresh and (self._meter.silence > timeout or not self.active):
                self._targets = _all_lost(self._targets)
                self.outputs.publish(self._fresh, self._targets)
                self._fresh = None

    def on_second(self) -> None:
        self._reporter.report()

    def health(self) -> Health:
        targets = self._targets
        state = targets.main.result.state if targets.main else State.LOST
        values = self._meter.values() | {"state": state, "targets": len(targets.all), "cases": len(self._link.cases)}
        if not self._fresh:
            return Health(DiagnosticStatus.STALE, "no images", values)
        if self.kind is TargetKind.FACE and not self.scans.requests.wanted:
            return Health(DiagnosticStatus.WARN, "no detector, so new faces are not found", values)
        if not self._reporter.has_manager:
            return Health(DiagnosticStatus.WARN, "no case-base manager, so nothing is learned", values)
        return Health(DiagnosticStatus.OK, str(state), values)

    def _track(self, shot: Shot) -> None:
        with self._lock:
            if not self.active:
                return
            self._crowd.settings = self.parameters[CrowdSettings]
            if self._first_box:
                self._follow_first_box(shot.frame, self._first_box)
            self._targets = self._crowd.update(shot.frame, seconds_of(shot.header))
            self._fresh, self._frame = shot, shot.frame
            self.outputs.publish(shot, self._targets)
            self._meter.note(shot)
            if self._crowd.wants_detection():
                self.scans.request(shot)
            self.outputs.locator.catch_up()

    def _follow_first_box(self, frame: Frame, box: Box) -> None:
        self._first_box = None
        try:
            self._crowd.follow(frame, box)
        except ValueError as error:
            self.get_logger().error(f"Cannot start: {error}")

    def _offer(self, frame: Frame, faces: list[Detection]) -> None:
        with self._lock:
            self._crowd.offer(frame, faces)

    def _init(self, request: InitTracker.Request, response: InitTracker.Response) -> str:
        with self._lock:
            if self._frame is None:
                self._first_box = checked_box(box_from(request.box), _LARGEST_FRAME)
                return "will follow the box from the next image"
            response.id = self._crowd.follow(self._frame, box_from(request.box))
        return f"following the box as target {response.id}"

    def _select(self, request: SelectTarget.Request, _response: Any) -> str:
        with self._lock:
            self._crowd.select(request.id)
        return f"the main target is {request.id or 'chosen automatically'}"

    def _reset(self, _request: Any, _response: Any) -> str:
        self.clear()
        return "dropped all targets"


def _box_in(text: str) -> Box | None:
    try:
        return checked_box(parse_box(text), _LARGEST_FRAME) if text else None
    except ValueError as error:
        raise ValueError(f"first_box must be X,Y,W,H: {error}") from None


def _all_lost(targets: Targets) -> Targets:
    main = targets.main
    return Targets([], main and Target(main.id, Result(main.result.box, 0.0, State.LOST)))
