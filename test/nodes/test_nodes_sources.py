"""The four nodes with a network camera or a bag as their source."""

import numpy as np
import pytest
from diagnostic_msgs.msg import DiagnosticStatus
from rcl_interfaces.srv import GetParameters
from robot_side import scene

from benchmarks.rig.bags import raw, record
from benchmarks.rig.cameras import PASSWORD, Camera
from cbr_tracker_ros.msg import TrackedTarget
from cbr_tracker_ros.nodes.messages import seconds_of


@pytest.mark.parametrize("scheme", ["http", "rtsp"])
def test_a_network_camera_may_start_late_and_restart_and_its_password_stays_secret(robot, scheme):
    with Camera(scheme, list(scene())) as camera:
        camera.state = "off"
        nodes = robot.start(source=camera.address)
        targets = robot.listen(TrackedTarget, "tracker/target")
        for _ in range(2):
            camera.state = "off"
            status, _ = robot.diagnose("camera", lambda status: status.level == DiagnosticStatus.STALE)
            assert status.message == f"no images from {camera.name}"
            targets.clear()
            camera.state = "on"
            robot.until(lambda: sum(target.state == TrackedTarget.TRACKING for target in targets) > 10)
            robot.diagnose("camera", lambda status: status.level == DiagnosticStatus.OK)
        assert (
            robot.call("camera/get_parameters", GetParameters, names=["source"]).values[0].string_value == camera.name
        )
        assert nodes.stop() == 0
    assert "trying again" in nodes.output
    assert not [log for log in robot.folder.rglob("*") if log.is_file() and PASSWORD.encode() in log.read_bytes()]


def test_a_recording_plays_at_its_own_times(robot):
    images = [("/eye", seconds, raw(scene().frame(0))) for seconds in (1, 1.03, 1.06, 1.5)]
    robot.start(source=record(robot.folder / "bag", images), loop=True, image_timeout=10)
    targets = robot.listen(TrackedTarget, "tracker/target")
    robot.until(lambda: len(targets) > 12)
    assert np.diff([seconds_of(target.header) for target in targets]).max() > 0.35
