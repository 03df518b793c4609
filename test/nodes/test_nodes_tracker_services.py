"""The tracker node's services, poses, pictures, parameters and lifecycle."""

import math

import numpy as np
import pytest
from geometry_msgs.msg import PoseStamped
from lifecycle_msgs.msg import Transition
from lifecycle_msgs.srv import ChangeState, GetState
from rcl_interfaces.srv import DescribeParameters, GetParameters
from robot_side import BEST_EFFORT, LATCHED, Driver, box_of, is_on, scene
from sensor_msgs.msg import CameraInfo, Image
from visualization_msgs.msg import MarkerArray

from cbr_tracker_ros.core import create_tracker
from cbr_tracker_ros.core.box import Box
from cbr_tracker_ros.core.scenes.people import audience
from cbr_tracker_ros.core.scenes.portraits import eileen_collins, grace_hopper
from cbr_tracker_ros.msg import TrackedTarget, TrackedTargetArray
from cbr_tracker_ros.nodes.images import frame_from_image
from cbr_tracker_ros.nodes.messages import box_message
from cbr_tracker_ros.srv import InitTracker, SelectTarget


def init(robot, box):
    return robot.call("tracker/init", InitTracker, box=box_message(Box(*box)))


def calibration(focal):
    return CameraInfo(width=320, height=240, k=[focal, 0.0, 160.0, 0.0, focal, 120.0, 0.0, 0.0, 1.0])


def test_follows_a_given_box_as_the_python_api_does(shared, driver):
    driver.show(scene().frame(0))
    first = scene().truth(0)[0]
    reply = init(shared, first)
    tracker = create_tracker()
    tracker.init(scene().frame(0), first)
    for _ in range(20):
        target = driver.step()
        assert (target.id, target.state) == (reply.id, TrackedTarget.TRACKING)
        assert box_of(target).overlap(tracker.update(scene().frame(driver.index)).box) > 0.85


def test_a_box_given_before_any_image_applies_to_the_first(shared, driver):
    assert init(shared, scene().truth(1)[0]).success
    assert is_on(driver.step(), driver.truth)


@pytest.mark.parametrize("box", [(10, 10, 0, 20), (10, 10, 20, -5), (math.nan, 0, 20, 20), (900, 900, 20, 20)])
def test_a_bad_box_is_refused_and_the_track_goes_on(shared, driver, box):
    before = driver.find_face()
    reply = init(shared, box)
    assert not reply.success
    assert "the box" in reply.message
    after = driver.step()
    assert (after.id, after.state) == (before.id, TrackedTarget.TRACKING)


def test_reset_starts_again_with_a_new_id(shared, driver):
    before = driver.find_face()
    assert shared.call("tracker/reset").success
    assert driver.find_face().id > before.id


def test_select_chooses_the_main_target(shared, driver):
    arrays = shared.listen(TrackedTargetArray, "tracker/targets")
    frame = audience([[grace_hopper()], [eileen_collins()]], 1.0, (480, 360)).frame(0)
    shared.until(lambda: driver.show(frame) and arrays and len(arrays[-1].targets) == 2)
    for target in arrays[-1].targets * 2:
        assert shared.call("tracker/select", SelectTarget, id=target.id).success
        assert driver.show(frame).id == target.id
    refusal = shared.call("tracker/select", SelectTarget, id=9999)
    assert not refusal.success
    assert "9999" in refusal.message


def test_draws_for_a_subscriber(shared, driver):
    images, markers = shared.listen(Image, "tracker/debug_image"), shared.listen(MarkerArray, "tracker/markers")
    driver.find_face()
    shared.until(lambda: driver.step() and images and markers)
    target = driver.step()
    shared.until(lambda: images[-1].header == target.header)
    changed = (frame_from_image(images[-1]) != scene().frame(driver.index)).any(axis=2)
    assert 0 < changed.mean() < 0.2


def test_a_pose_needs_a_calibration_and_prefers_depth(robot):
    robot.start("nodes", "-r", "image_raw:=head/colour", "-r", "depth_image:=head/depth", use_sim_time=True)
    driver, poses = Driver(robot, "head/colour"), robot.listen(PoseStamped, "tracker/pose")
    assert not driver.find_face().pose_valid
    frame = scene().frame(driver.index)

    def distance():
        target = driver.show(frame)
        return target.pose.pose.position.z if target.pose_valid else 0

    info = robot.publisher(CameraInfo, "head/camera_info", LATCHED)
    info.publish(calibration(0.0))
    assert not any(distance() for _ in range(5))
    assert not poses

    info.publish(calibration(300.0))
    near = robot.until(distance)
    info.publish(calibration(600.0))
    robot.until(lambda: distance() == pytest.approx(2 * near, rel=0.1))
    target = driver.show(frame)
    robot.until(lambda: poses[-1].header == target.header)
    assert poses[-1].pose == target.pose.pose

    assert robot.set_parameter("tracker", "target_size", 1).successful
    assert distance() == pytest.approx(600 / box_of(target).side, rel=0.1)

    depth = robot.publisher(Image, "head/depth", BEST_EFFORT)
    millimetres = Image(width=160, height=120, step=320, encoding="16UC1")
    millimetres.data = np.full((120, 160), 2500, np.uint16).tobytes()

    def distance_with_depth():
        millimetres.header.stamp = driver.header().stamp
        depth.publish(millimetres)
        return distance()

    robot.until(lambda: distance_with_depth() == pytest.approx(2.5, abs=0.01))
    robot.until(lambda: distance() > 5)  # The depth camera has stopped.


def test_parameters_are_described_and_checked(shared):
    (size,) = shared.call("tracker/describe_parameters", DescribeParameters, names=["target_size"]).descriptors
    assert "metres" in size.description
    assert size.floating_point_range[0].to_value == 100
    for node, name, value in [
        ("tracker", "target_size", -1.0),
        ("tracker", "target_size", math.nan),
        ("tracker", "tracker", "dbn"),
        ("tracker", "target_sise", 1.0),
        ("camera", "transport", "pigeon"),
    ]:
        result = shared.set_parameter(node, name, value)
        assert not result.successful
        assert name in result.reason
    assert shared.call("tracker/get_parameters", GetParameters, names=["target_size"]).values[0].double_value == 0


def test_the_nodes_start_by_themselves_and_refuse_to_start_twice(shared):
    for node in ("camera", "tracker", "detector", "casebase"):
        again = Transition(id=Transition.TRANSITION_CONFIGURE)
        assert not shared.call(f"{node}/change_state", ChangeState, transition=again).success
        assert shared.call(f"{node}/get_state", GetState).current_state.label == "active"


def test_a_lifecycle_manager_can_start_pause_and_clear_the_nodes(robot):
    def change(node, *labels):
        for label in labels:
            assert robot.call(f"{node}/change_state", ChangeState, transition=Transition(label=label)).success

    robot.start(autostart=False)
    assert robot.call("tracker/get_state", GetState).current_state.label == "unconfigured"
    assert "not active" in robot.call("casebase/update").message
    for node in ("casebase", "detector", "tracker", "camera"):
        change(node, "configure", "activate")
    driver = Driver(robot)
    first = driver.find_face()

    change("tracker", "deactivate")
    robot.until(lambda: driver.answers[-1].state == TrackedTarget.LOST)
    change("tracker", "activate")
    assert driver.find_face().id == first.id
    change("tracker", "deactivate", "cleanup", "configure", "activate")
    assert driver.find_face().id > first.id
    change("camera", "deactivate")
    robot.until(lambda: not driver.publisher.get_subscription_count())
