"""Targets as ROS4HRI faces (REP 155)."""

import math
import time
from collections.abc import Sequence
from functools import partial

from hri_msgs.msg import FacialLandmarks, IdsList, IdsMatch, NormalizedRegionOfInterest2D
from sensor_msgs.msg import Image
from std_msgs.msg import Header

from cbr_tracker_ros.core.frame import Frame
from cbr_tracker_ros.msg import TrackedTarget, TrackedTargetArray
from cbr_tracker_ros.nodes.bridge.base import Camera, in_sight
from cbr_tracker_ros.nodes.bridge.listing import Listing
from cbr_tracker_ros.nodes.bridge.matches import Matches
from cbr_tracker_ros.nodes.bridge.pictures import Pairing, crop
from cbr_tracker_ros.nodes.images import frame_from_image, image_from_frame
from cbr_tracker_ros.nodes.inputs import MatchedInput, frames_topic
from cbr_tracker_ros.nodes.lane import Lane
from cbr_tracker_ros.nodes.messages import box_from

# The person's right is the image's left.
_LANDMARK_CODES = (
    FacialLandmarks.RIGHT_PUPIL,
    FacialLandmarks.LEFT_PUPIL,
    FacialLandmarks.NOSE,
    FacialLandmarks.MOUTH_OUTER_RIGHT,
    FacialLandmarks.MOUTH_OUTER_LEFT,
)


class Faces:
    """Lists the faces in view of all cameras, and gives each its own topics while it is listed. Call it on `lane`."""

    def __init__(self, lane: Lane, humans: str, cameras: Sequence[Camera]) -> None:
        self._tracked = lane.create_publisher(IdsList, f"{humans}/faces/tracked", 1)
        self._candidates = lane.create_publisher(IdsMatch, f"{humans}/candidate_matches", 100)
        self._listing = Listing(lambda name: _Face(lane, f"{humans}/faces/{name}"))
        self._matches = Matches()
        self._pairings = {camera: Pairing(partial(self._publish_pictures, camera)) for camera in cameras}
        self._images = {
            camera: MatchedInput(lane, Image, frames_topic(lane.node, camera.given), pairing.add_image)
            for camera, pairing in self._pairings.items()
        }

    def publish(self, camera: Camera, targets: TrackedTargetArray) -> None:
        self._listing.update(camera, targets.targets)
        listed = self._listing.targets
        self._tracked.publish(IdsList(header=targets.header, ids=list(listed)))
        for name, person, confidence in self._matches.due(listed, time.monotonic()):
            match = IdsMatch(id1=person, id1_type=IdsMatch.PERSON, id2=name, id2_type=IdsMatch.FACE)
            match.confidence = confidence
            self._candidates.publish(match)
        faces = self._listing.faces_of(camera, in_sight(targets))
        for face, target in faces:
            face.publish_place(target, targets.header, targets.image_width, targets.image_height)
        self._images[camera].listen(
            any(face.pictures_wanted for face, _ in self._listing.faces_of(camera, targets.targets))
        )
        self._pairings[camera].add_targets(targets)

    def _publish_pictures(self, camera: Camera, targets: TrackedTargetArray, image: Image) -> None:
        frame = frame_from_image(image)
        for face, target in self._listing.faces_of(camera, in_sight(targets)):
            face.publish_pictures(target, targets.header, frame)


class _Face:
    """One face's topics. They take the image's header, since a target's own names the frame of its pose."""

    def __init__(self, lane: Lane, prefix: str) -> None:
        self._node = lane.node
        self._roi = lane.create_publisher(NormalizedRegionOfInterest2D, f"{prefix}/roi", 1)
        self._landmarks = lane.create_publisher(FacialLandmarks, f"{prefix}/landmarks", 1)
        self._cropped = lane.create_publisher(Image, f"{prefix}/cropped", 1)
        self._aligned = lane.create_publisher(Image, f"{prefix}/aligned", 1)
        self._slope_of_eyes = 0.0  # Kept, since most frames have no landmarks.

    @property
    def pictures_wanted(self) -> bool:
        return bool(self._cropped.get_subscription_count() or self._aligned.get_subscription_count())

    def publish_place(self, target: TrackedTarget, header: Header, width: int, height: int) -> None:
        x, y, w, h = box_from(target.box)
        roi = NormalizedRegionOfInterest2D(header=header, c=target.confidence)
        roi.xmin, roi.xmax, roi.ymin, roi.ymax = (
            _share(x, width),
            _share(x + w, width),
            _share(y, height),
            _share(y + h, height),
        )
        self._roi.publish(roi)
        if target.landmarks:
            left_x, left_y, right_x, right_y = target.landmarks[:4]
            self._slope_of_eyes = math.atan2(right_y - left_y, right_x - left_x)
        if target.landmarks and self._landmarks.get_subscription_count():
            message = FacialLandmarks(header=header, width=width, height=height)
            for code, x, y in zip(_LANDMARK_CODES, target.landmarks[::2], target.landmarks[1::2], strict=True):
                point = message.landmarks[code]
                point.x, point.y, point.c = _share(x, width), _share(y, height), target.confidence
            self._landmarks.publish(message)

    def publish_pictures(self, target: TrackedTarget, header: Header, frame: Frame) -> None:
        for publisher, angle in ((self._cropped, 0.0), (self._aligned, self._slope_of_eyes)):
            if publisher.get_subscription_count():
                publisher.publish(image_from_frame(crop(frame, box_from(target.box), angle), header))

    def close(self) -> None:
        for publisher in (self._roi, self._landmarks, self._cropped, self._aligned):
            self._node.destroy_publisher(publisher)


def _share(pixels: float, side: int) -> float:
    return min(max(pixels / side, 0.0), 1.0)
