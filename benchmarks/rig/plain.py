"""The nodes that ours are measured against: each answers every image with the best face that it finds in it."""

import sys
from collections.abc import Callable, Sequence
from contextlib import suppress

import cv2
import numpy as np
import rclpy
from rclpy.executors import ExternalShutdownException
from sensor_msgs.msg import Image

from cbr_tracker_ros.core.detection.choice import create_detector
from cbr_tracker_ros.core.detection.yunet import MIN_SCORE
from cbr_tracker_ros.core.frame import Frame
from cbr_tracker_ros.core.models import YUNET
from cbr_tracker_ros.msg import BoundingBox, TrackedTarget

Finder = Callable[[Frame], Sequence[Sequence[float]]]


def opencv_yunet() -> Finder:
    """YuNet as a face node usually runs it."""
    cv2.setNumThreads(1)
    network = cv2.FaceDetectorYN.create(str(YUNET.path), "", (640, 480), MIN_SCORE)

    def find(frame: Frame) -> Sequence[Sequence[float]]:
        network.setInputSize(frame.shape[1::-1])
        faces = network.detect(frame)[1]
        return [] if faces is None else faces[:, :4].tolist()

    return find


def own_detector() -> Finder:
    detector = create_detector()
    return lambda frame: [face.box for face in detector.detect(frame)]


FINDERS: dict[str, Callable[[], Finder]] = {
    "opencv_yunet": opencv_yunet,
    "own_detector": own_detector,
    "empty": lambda: lambda frame: [],
}


def main() -> None:
    find = FINDERS[sys.argv[1]]()
    rclpy.init()
    node = rclpy.create_node("plain")
    answers = node.create_publisher(TrackedTarget, "tracker/target", 10)

    def answer(image: Image) -> None:
        target = TrackedTarget(header=image.header)
        for x, y, w, h in find(np.frombuffer(image.data, np.uint8).reshape(image.height, image.width, 3))[:1]:
            target.state, target.box = TrackedTarget.TRACKING, BoundingBox(x=x, y=y, width=w, height=h)
        answers.publish(target)

    node.create_subscription(Image, "image_raw", answer, 1)
    with suppress(KeyboardInterrupt, ExternalShutdownException):
        rclpy.spin(node)
    node.destroy_node()
    rclpy.try_shutdown()


if __name__ == "__main__":
    main()
