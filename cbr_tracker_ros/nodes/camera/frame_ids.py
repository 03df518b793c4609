"""A frame_id for the images of a driver that gives none."""

from sensor_msgs.msg import CameraInfo
from std_msgs.msg import Header

from cbr_tracker_ros.nodes.base import ManagedNode
from cbr_tracker_ros.nodes.inputs import MatchedInput, info_topic
from cbr_tracker_ros.nodes.lane import Lane
from cbr_tracker_ros.nodes.settings import CameraSettings


class FrameIds:
    """Listens to the calibration only once an image has lacked its own."""

    def __init__(self, node: ManagedNode, lane: Lane) -> None:
        self._node = node
        self._calibrated = ""
        self._info = MatchedInput(lane, CameraInfo, info_topic(node), self._note)

    def filled(self, header: Header) -> Header:
        if not header.frame_id:
            self._info.listen()
            header.frame_id = self._calibrated or self._node.parameters[CameraSettings].frame_id
        return header

    def _note(self, info: CameraInfo, _missed: int) -> None:
        self._calibrated = info.header.frame_id
