"""The search of a whole frame for faces, at the cheapest resolution that is sufficient."""

from cbr_tracker_ros.core.box import Box
from cbr_tracker_ros.core.detection.base import Detection, Detector
from cbr_tracker_ros.core.features.window import cut
from cbr_tracker_ros.core.frame import Frame, checked_frame

#: The smallest face that a scan looks for, as a share of the image's height.
SMALLEST_FACE = 1 / 20
# A quick detector is given more than its least, at which it is too unsure of a face to start a track.
_AMPLE = 1.2


def scan(detector: Detector, frame: Frame) -> list[Detection]:
    """All faces in `frame`, best first, in the frame's own pixels."""
    frame = checked_frame(frame)
    height, width = frame.shape[:2]
    zoom = detector.smallest_face * (_AMPLE if detector.precise else 1) / (SMALLEST_FACE * height)
    if zoom >= 1:
        return detector.detect(frame)
    small = cut(frame, Box.of_frame(frame), (max(1, round(width * zoom)), round(height * zoom)))
    fx, fy = width / small.shape[1], height / small.shape[0]
    return [_rescaled(face, fx, fy) for face in detector.detect(small)]


def _rescaled(face: Detection, fx: float, fy: float) -> Detection:
    landmarks = None if face.landmarks is None else (face.landmarks * (fx, fy)).astype(face.landmarks.dtype)
    return Detection(face.box.rescaled(fx, fy), face.score, landmarks)
