"""`CameraInfo` to the core's camera, and the core's pose to a message."""

import math

from geometry_msgs.msg import PoseWithCovariance
from sensor_msgs.msg import CameraInfo

from cbr_tracker_ros.core.geometry import Camera, Pose

_RADIAL_MODELS = ("plumb_bob", "rational_polynomial", "")
_FISHEYE_MODELS = ("equidistant", "fisheye")
_MOST_COEFFICIENTS = 14
# How far an image's shape may differ from the calibrated one's and still be the same view, resized.
_ASPECT_TOLERANCE = 0.01


def camera_from_info(info: CameraInfo, width: int, height: int, rectified: bool = False) -> Camera | None:
    """The camera that took an image of this size; None when `info` is no usable calibration of that image."""
    if rectified:
        fx, _, cx, tx, _, fy, cy, ty = map(float, info.p[:8])
    else:
        (fx, _, cx, _, fy, cy), tx, ty = map(float, info.k[:6]), 0.0, 0.0
    distortion = () if rectified else _distortion(info)
    scale = _scale(info, width, height)
    if distortion is None or scale is None or info.k[0] == 0:
        return None
    if not (fx >= 1 and fy >= 1 and all(map(math.isfinite, (fx, fy, cx, cy, tx, ty, *distortion)))):
        return None
    # A calibration counts from the first pixel's centre, and a box from its corner.
    cx, cy = cx + 0.5 - info.roi.x_offset, cy + 0.5 - info.roi.y_offset
    fisheye = not rectified and info.distortion_model in _FISHEYE_MODELS
    sx, sy = scale
    return Camera(width, height, fx * sx, fy * sy, cx * sx, cy * sy, distortion, fisheye, (-tx / fx, -ty / fy))


def pose_message(pose: Pose) -> PoseWithCovariance:
    message = PoseWithCovariance()
    position, orientation = message.pose.position, message.pose.orientation
    position.x, position.y, position.z = pose.position.tolist()
    orientation.x, orientation.y, orientation.z, orientation.w = pose.orientation.tolist()
    message.covariance = pose.covariance.flatten()
    return message


def _distortion(info: CameraInfo) -> tuple[float, ...] | None:
    """The coefficients, filled up with zeros to a count that the model takes; None for an unknown model."""
    fisheye = info.distortion_model in _FISHEYE_MODELS
    if not fisheye and not any(info.d):
        return ()
    count = 4 if fisheye else _MOST_COEFFICIENTS
    if any(info.d[count:]) or not (fisheye or info.distortion_model in _RADIAL_MODELS):
        return None
    return (*info.d, *[0.0] * count)[:count]


def _scale(info: CameraInfo, width: int, height: int) -> tuple[float, float] | None:
    """Image pixels per sensor pixel; None when the image is not the region of interest, binned or resized."""
    bin_x, bin_y = max(info.binning_x, 1), max(info.binning_y, 1)
    full_width = info.roi.width or info.width or width * bin_x
    full_height = info.roi.height or info.height or height * bin_y
    if (full_width // bin_x, full_height // bin_y) == (width, height):
        return 1 / bin_x, 1 / bin_y
    sx, sy = width / full_width, height / full_height
    return (sx, sy) if math.isclose(sx * bin_x, sy * bin_y, rel_tol=_ASPECT_TOLERANCE) else None
