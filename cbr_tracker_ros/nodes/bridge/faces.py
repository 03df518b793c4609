"""Targets as ROS4HRI faces (REP 155)."""

import math
from collections import deque

from hri_msgs.msg import FacialLandmarks, IdsList, NormalizedRegionOfInterest2D
from rclpy.node import Node
from sensor_msgs.msg import Image

from cbr_tracker_ros.core.box import Box
from cbr_tracker_ros.core.features.window import as_colour, cut
from cbr_tracker_ros.core.frame import Frame
from cbr_tracker_ros.msg import TrackedTarget, TrackedTargetArray
from cbr_tracker_ros.nodes.bridge.base import in_sight, public_id
from cbr_tracker_ros.nodes.images import frame_from_image, image_from_frame
from cbr_tracker_ros.nodes.inputs import MatchedInput
from cbr_tracker_ros.nodes.lane import Lane
from cbr_tracker_ros.nodes.messages import box_from

_PICTURE_SIZE = (128, 128)
# How many frames apart an image and its targets may arrive.
_MOST_WAITING = 4
# The person's right is the image's left.
_LANDMARK_CODES = (
    FacialLandmarks.RIGHT_PUPIL,
    FacialLandmarks.LEFT_PUPIL,
    FacialLandmarks.NOSE,
    FacialLandmarks.MOUTH_OUTER_RIGHT,
    FacialLandmarks.MOUTH_OUTER_LEFT,
)


class Faces:
    """Lists the faces in view, and gives each its own topics for as long as it is listed. Call it on `lane`."""

    def __init__(self, lane: Lane, humans: str) -> None:
        self._node = lane.node
        self._prefix = f"{humans}/faces"
        self._tracked = self._node.create_publisher(IdsList, f"{self._prefix}/tracked", 1)
        self._faces: dict[str, _Face] = {}
        self._camera = MatchedInput(lane, Image, self._node.resolve_topic_name("camera/image"), self._take_image)
        self._images: deque[Image] = deque(maxlen=_MOST_WAITING)
        self._unpictured: deque[TrackedTargetArray] = deque(maxlen=_MOST_WAITING)

    def publish(self, targets: TrackedTargetArray) -> None:
        names = [public_id(self._node, target) for target in targets.targets]
        for name in self._faces.keys() - names:
            self._faces.pop(name).close()
        for name in names - self._faces.keys():
            self._faces[name] = _Face(self._node, f"{self._prefix}/{name}")
        self._tracked.publish(IdsList(header=targets.header, ids=names))
        for face, target in self._listed(targets):
            face.publish_place(target, targets.image_width, targets.image_height)
        self._camera.listen(any(face.pictures_wanted for face in self._faces.values()))
        self._unpictured.append(targets)
        self._publish_pictures()

    def _listed(self, targets: TrackedTargetArray) -> list[tuple["_Face", TrackedTarget]]:
        return [
            (face, target) for target in in_sight(targets) if (face := self._faces.get(public_id(self._node, target)))
        ]

    def _take_image(self, image: Image, _missed: int) -> None:
        self._images.append(image)
        self._publish_pictures()

    def _publish_pictures(self) -> None:
        """Cut faces only out of the very image in which they were found."""
        for targets in reversed(self._unpictured):
            for image in reversed(self._images):
                if image.header == targets.header:
                    frame = frame_from_image(image)
                    for face, target in self._listed(targets):
                        face.publish_pictures(target, frame)
                    self._images.remove(image)
                    self._unpictured.remove(targets)
                    return


class _Face:
    """One face's topics."""

    def __init__(self, node: Node, prefix: str) -> None:
        self._node = node
        self._roi = node.create_publisher(NormalizedRegionOfInterest2D, f"{prefix}/roi", 1)
        self._landmarks = node.create_publisher(FacialLandmarks, f"{prefix}/landmarks", 1)
        self._cropped = node.create_publisher(Image, f"{prefix}/cropped", 1)
        self._aligned = node.create_publisher(Image, f"{prefix}/aligned", 1)

    @property
    def pictures_wanted(self) -> bool:
        return bool(self._cropped.get_subscription_count() or self._aligned.get_subscription_count())

    def publish_place(self, target: TrackedTarget, width: int, height: int) -> None:
        x, y, w, h = box_from(target.box)
        roi = NormalizedRegionOfInterest2D(header=target.header, c=target.confidence)
        roi.xmin, roi.xmax, roi.ymin, roi.ymax = (
            _share(x, width),
            _share(x + w, width),
            _share(y, height),
            _share(y + h, height),
        )
        self._roi.publish(roi)
        if target.landmarks and self._landmarks.get_subscription_count():
            message = FacialLandmarks(header=target.header, width=width, height=height)
            for code, x, y in zip(_LANDMARK_CODES, target.landmarks[::2], target.landmarks[1::2], strict=True):
                point = message.landmarks[code]
                point.x, point.y, point.c = _share(x, width), _share(y, height), target.confidence
            self._landmarks.publish(message)

    def publish_pictures(self, target: TrackedTarget, frame: Frame) -> None:
        box = box_from(target.box)
        square = Box.around(*box.centre, max(box.w, box.h), max(box.w, box.h))
        for publisher, angle in ((self._cropped, 0.0), (self._aligned, _slope_of_eyes(target))):
            if publisher.get_subscription_count():
                publisher.publish(image_from_frame(as_colour(cut(frame, square, _PICTURE_SIZE, angle)), target.header))

    def close(self) -> None:
        for publisher in (self._roi, self._landmarks, self._cropped, self._aligned):
            self._node.destroy_publisher(publisher)


def _share(pixels: float, side: int) -> float:
    return min(max(pixels / side, 0.0), 1.0)


def _slope_of_eyes(target: TrackedTarget) -> float:
    if not target.landmarks:
        return 0.0
    left_x, left_y, right_x, right_y = target.landmarks[:4]
    return math.atan2(right_y - left_y, right_x - left_x)
