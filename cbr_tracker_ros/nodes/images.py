"""Frames to image messages, and back through `core.video.encodings`."""

import numpy as np
from sensor_msgs.msg import CompressedImage, Image
from std_msgs.msg import Header

from cbr_tracker_ros.core.frame import Frame
from cbr_tracker_ros.core.video import encodings
from cbr_tracker_ros.core.video.encodings import Samples, frame_from_image

__all__ = ["frame_from_compressed", "frame_from_image", "image_from_frame"]


def frame_from_compressed(message: CompressedImage) -> Frame:
    return encodings.frame_from_compressed(message, _read_jpeg)


def image_from_frame(frame: Frame, header: Header) -> Image:
    """A `bgr8` or `mono8` message with a copy of the frame."""
    height, width = frame.shape[:2]
    encoding = "bgr8" if frame.ndim == 3 else "mono8"
    message = Image(header=header, height=height, width=width, encoding=encoding, step=frame.size // height)
    message.data.frombytes(np.ascontiguousarray(frame).data)  # Assigning would check each byte in Python.
    return message


def _read_jpeg(message: CompressedImage) -> Samples | None:
    """Here all copies of cv_bridge agree. It is imported late because it may load a second OpenCV."""
    from cv_bridge import CvBridge

    samples: Samples | None = CvBridge().compressed_imgmsg_to_cv2(message)
    return samples
