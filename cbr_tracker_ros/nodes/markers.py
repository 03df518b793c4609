"""Targets as RViz markers."""

import colorsys

from builtin_interfaces.msg import Duration
from geometry_msgs.msg import Point, Pose, Vector3
from std_msgs.msg import ColorRGBA
from visualization_msgs.msg import Marker, MarkerArray

from cbr_tracker_ros.msg import TrackedTarget, TrackedTargetArray

_BALL_SIZE = 0.18
_GOLDEN_RATIO = 0.618


def markers_for(targets: TrackedTargetArray) -> MarkerArray:
    """A ball and a label for each target that has a pose, and an arrow where its head's orientation is known.

    The first marker clears the last frame's, and all fade after a second, so none outlives its target.
    """
    markers = [Marker(header=targets.header, action=Marker.DELETEALL)]
    for target in targets.targets:
        if target.pose_valid and target.state != TrackedTarget.LOST:
            markers += [_ball(target), _label(target, optical=target.header.frame_id == targets.header.frame_id)]
            if target.orientation_valid:
                markers.append(_marker(target, "facing", Marker.ARROW, Vector3(x=0.3, y=0.02, z=0.02)))
    return MarkerArray(markers=markers)


def _ball(target: TrackedTarget) -> Marker:
    return _marker(target, "target", Marker.SPHERE, Vector3(x=_BALL_SIZE, y=_BALL_SIZE, z=_BALL_SIZE))


def _label(target: TrackedTarget, *, optical: bool) -> Marker:
    """Above the ball: up is -y in an optical frame, and z in a fixed one."""
    marker = _marker(target, "label", Marker.TEXT_VIEW_FACING, Vector3(z=0.08))
    centre = target.pose.pose.position
    y, z = (centre.y - _BALL_SIZE, centre.z) if optical else (centre.y, centre.z + _BALL_SIZE)
    marker.pose = Pose(position=Point(x=centre.x, y=y, z=z))
    marker.text = "\n".join(filter(None, [target.name or target.person, f"{target.id}:{target.confidence:.2f}"]))
    return marker


def _marker(target: TrackedTarget, namespace: str, shape: int, scale: Vector3) -> Marker:
    red, green, blue = colorsys.hsv_to_rgb(target.id * _GOLDEN_RATIO % 1, 0.7, 1.0)
    return Marker(
        header=target.header,
        ns=namespace,
        id=target.id % 2**31,
        type=shape,
        pose=target.pose.pose,
        scale=scale,
        color=ColorRGBA(r=red, g=green, b=blue, a=0.9 if target.state == TrackedTarget.TRACKING else 0.3),
        lifetime=Duration(sec=1),
    )
