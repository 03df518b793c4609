"""What a driver publishes beside its images: the calibration, and depth.

Each keeps its newest message as bytes, and unpacks it only when there is a target to place.
"""

import math
import posixpath
import time
from typing import Any

from rclpy.serialization import deserialize_message
from sensor_msgs.msg import CameraInfo, CompressedImage, Image

from cbr_tracker_ros.core.frame import Floats
from cbr_tracker_ros.core.geometry import Camera, Depth
from cbr_tracker_ros.nodes.base import ManagedNode
from cbr_tracker_ros.nodes.calibration import camera_from_info
from cbr_tracker_ros.nodes.depth_images import depth_from_compressed, depth_from_image
from cbr_tracker_ros.nodes.frames import Shot
from cbr_tracker_ros.nodes.inputs import MatchedInput, image_topic, info_topic
from cbr_tracker_ros.nodes.lane import Lane
from cbr_tracker_ros.nodes.messages import seconds_of
from cbr_tracker_ros.nodes.tracker.transforms import Transforms

_LARGEST_DEPTH_OFFSET = 0.2
# Seconds without a message after which a topic is silent.
_SILENCE = 1.0
_COMPRESSED = "/compressedDepth"
# How far the shapes of two images of one view may differ.
_ASPECT_TOLERANCE = 0.02


class Calibration:
    def __init__(self, node: ManagedNode, lane: Lane) -> None:
        self._node = node
        self._rectified = _is_rectified(image_topic(node))
        self._info = _Kept(lane, CameraInfo, info_topic(node))

    def camera(self, shot: Shot, rectified: bool) -> Camera | None:
        info = self._info.message()
        if info is None:
            return None
        height, width = shot.frame.shape[:2]
        camera = camera_from_info(info, width, height, rectified or self._rectified)
        if camera is None and info.k[0] != 0:
            self._node.warn_seldom(
                f"No pose: the {info.width}x{info.height} {info.distortion_model} calibration on {self._info.topic} "
                f"cannot be used for a {width}x{height} image."
            )
        return camera


class DepthInput:
    """Takes `compressedDepth` only while the raw topic is silent, since a driver compresses only for a subscriber."""

    def __init__(self, node: ManagedNode, lane: Lane, transforms: Transforms) -> None:
        self._node = node
        self._transforms = transforms
        named = str(node.resolve_topic_name("depth_image"))
        topic = named.removesuffix(_COMPRESSED)
        self._raw = _Kept(lane, Image, topic, wanted=topic == named)
        self._compressed = _Kept(lane, CompressedImage, topic + _COMPRESSED)
        beside = posixpath.join(posixpath.dirname(topic), "camera_info")
        self._info = _Kept(lane, CameraInfo, beside, wanted=beside != info_topic(node))

    def choose_topic(self) -> None:
        """Call this for each image."""
        self._compressed.input.listen(self._raw.silent)

    def depth(self, shot: Shot, aligned: bool) -> Depth | None:
        source = self._compressed if self._raw.silent and self._compressed.data else self._raw
        image = source.message()
        if image is None:
            return None
        try:
            if abs(seconds_of(image.header) - seconds_of(shot.header)) > _LARGEST_DEPTH_OFFSET:
                source.data = None
                raise ValueError(f"its stamp is over {_LARGEST_DEPTH_OFFSET} s from the image's")
            metres = depth_from_image(image) if source is self._raw else depth_from_compressed(image)
            return Depth(metres) if aligned else self._registered(metres, image.header.frame_id, shot)
        except ValueError as error:
            self._node.warn_seldom(f"Skipped the depth image on {source.topic}, so distances are by size: {error}")
            return None

    def _registered(self, metres: Floats, frame_id: str, shot: Shot) -> Depth:
        (height, width), colour = metres.shape, shot.header.frame_id
        frame_id, info = frame_id or colour, self._info.message()
        own = info is not None and info.header.frame_id in (frame_id, "")
        if own and (camera := camera_from_info(info, width, height, _is_rectified(self._raw.topic))):
            return Depth(metres, camera, self._transforms.newest(frame_id, colour or frame_id))
        same_shape = math.isclose(width / height, shot.frame.shape[1] / shot.frame.shape[0], rel_tol=_ASPECT_TOLERANCE)
        if same_shape and colour in (frame_id, ""):
            return Depth(metres)
        raise ValueError(
            f"it is not aligned with the colour image ({width}x{height} in {frame_id!r}, against "
            f"{shot.frame.shape[1]}x{shot.frame.shape[0]} in {colour!r}), and {self._info.topic} has no calibration "
            "for it. If it is aligned, set depth_aligned."
        )


def _is_rectified(topic: str) -> bool:
    return "_rect" in posixpath.basename(topic)


class _Kept:
    def __init__(self, lane: Lane, message_type: type, topic: str, *, wanted: bool = True) -> None:
        self.topic = topic
        self.data: bytes | None = None
        self.input = MatchedInput(lane, message_type, topic, self._keep, raw=True)
        self._message_type = message_type
        self._heard = -math.inf
        self.input.listen(wanted)

    @property
    def silent(self) -> bool:
        return time.monotonic() - self._heard > _SILENCE

    def message(self) -> Any:
        data = self.data
        return None if data is None else deserialize_message(data, self._message_type)

    def _keep(self, data: bytes, _missed: int) -> None:
        self.data, self._heard = data, time.monotonic()
