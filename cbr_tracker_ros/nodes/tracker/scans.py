"""The tracker node's side of its exchange with the detector."""

import time
from collections import deque
from collections.abc import Callable

from rclpy.event_handler import SubscriptionEventCallbacks

from cbr_tracker_ros import msg
from cbr_tracker_ros.core.detection.base import Detection
from cbr_tracker_ros.core.frame import Frame
from cbr_tracker_ros.nodes.base import ManagedNode
from cbr_tracker_ros.nodes.frames import FrameOutput, Shot
from cbr_tracker_ros.nodes.messages import detection_from

_PATIENCE = 0.5
_MOST_UNANSWERED = 4


class Scans:
    """Sends frames to the detector, and pairs each answer with its frame.

    Stamps may repeat, so one request is open at a time, unless the detector keeps silent.
    """

    def __init__(self, node: ManagedNode, offer: Callable[[Frame, list[Detection]], None]) -> None:
        self.requests = FrameOutput(node, "detector/image")
        self._offer = offer
        self._unanswered: deque[Shot] = deque(maxlen=_MOST_UNANSWERED)
        self._asked = 0.0
        node.create_subscription(
            msg.DetectionArray,
            "detector/detections",
            self._on_answer,
            1,
            callback_group=node.create_lane().group,
            event_callbacks=SubscriptionEventCallbacks(use_default_callbacks=False),
        )

    def request(self, shot: Shot) -> None:
        now = time.monotonic()
        if self.requests.wanted and not (self._unanswered and now - self._asked < _PATIENCE):
            self._unanswered.append(shot)
            self._asked = now
            self.requests.send(shot)

    def cancel(self) -> None:
        self._unanswered.clear()

    def _on_answer(self, answer: msg.DetectionArray) -> None:
        for shot in reversed(self._unanswered.copy()):
            if shot.header == answer.header:
                self._offer(shot.frame, list(map(detection_from, answer.detections)))
                return self.cancel()
