"""Boxes, targets and detections to messages and back."""

import numpy as np
from std_msgs.msg import Header

from cbr_tracker_ros import msg
from cbr_tracker_ros.core.box import Box
from cbr_tracker_ros.core.crowd.targets import Target
from cbr_tracker_ros.core.detection.base import Detection
from cbr_tracker_ros.core.frame import Floats
from cbr_tracker_ros.core.result import State

_STATES = {
    State.TRACKING: msg.TrackedTarget.TRACKING,
    State.OCCLUDED: msg.TrackedTarget.OCCLUDED,
    State.LOST: msg.TrackedTarget.LOST,
}


def seconds_of(header: Header) -> float:
    return float(header.stamp.sec + header.stamp.nanosec / 1e9)


def box_from(message: msg.BoundingBox) -> Box:
    return Box(message.x, message.y, message.width, message.height)


def box_message(box: Box) -> msg.BoundingBox:
    return msg.BoundingBox(x=float(box.x), y=float(box.y), width=float(box.w), height=float(box.h))


def target_message(target: Target | None, header: Header) -> msg.TrackedTarget:
    """Without a pose. No target gives `LOST` with the id 0."""
    message = msg.TrackedTarget(header=header)
    if target is not None:
        result = target.result
        message.id, message.state, message.box = target.id, _STATES[result.state], box_message(result.box)
        message.confidence = float(result.confidence)
        message.case_id = -1 if result.case_id is None else result.case_id
        message.landmarks = _flat(target.landmarks)
        message.person, message.name = target.person, target.name
        message.person_confidence = float(target.person_confidence)
    return message


def detection_from(message: msg.Detection) -> Detection:
    landmarks = np.array(message.landmarks, np.float32).reshape(5, 2) if len(message.landmarks) == 10 else None
    return Detection(box_from(message.box), message.score, landmarks)


def detection_message(detection: Detection) -> msg.Detection:
    landmarks = _flat(detection.landmarks)
    return msg.Detection(box=box_message(detection.box), score=float(detection.score), landmarks=landmarks)


def _flat(landmarks: Floats | None) -> list[float]:
    return [] if landmarks is None else list(map(float, landmarks.flat))
