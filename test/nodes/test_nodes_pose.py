"""Poses from the running nodes: depth, a fixed frame, velocity and attention."""

from importlib.util import find_spec

import numpy as np
import pytest
from depth_camera import compressed, raw
from geometry_msgs.msg import PoseStamped, TransformStamped
from rclpy.time import Time
from robot_side import LATCHED, Driver, box_of, scene
from scipy.spatial.transform import Rotation
from sensor_msgs.msg import CameraInfo, CompressedImage
from std_msgs.msg import Header

from cbr_tracker_ros.msg import TrackedTarget

FOCAL_LENGTH, DEPTH_FOCAL_LENGTH, BASELINE = 600.0, 200.0, 0.25
needs_tf = pytest.mark.skipif(find_spec("tf2_ros") is None, reason="tf2_ros is not installed")


def calibration(focal_length, frame_id):
    k = [focal_length, 0.0, 159.5, 0.0, focal_length, 119.5, 0.0, 0.0, 1.0]
    return CameraInfo(header=Header(frame_id=frame_id), width=320, height=240, k=k)


def vector(message):
    return np.array([message.x, message.y, message.z])


class Camera(Driver):
    """Stamps its images 1/30 s apart, however slowly they are answered."""

    def __init__(self, robot, depth_topic="depth/image", **parameters):
        self.nodes = robot.start("nodes", "-r", f"depth_image:={depth_topic}", image_timeout=60, **parameters)
        super().__init__(robot)
        self.seconds, self.frame_id = 100.0, f"{robot.namespace[1:]}_eye"
        self.poses = robot.listen(PoseStamped, "tracker/pose")
        #: Called with each image's header before it is sent.
        self.before = lambda header: None

    def header(self):
        self.seconds += 1 / 30
        header = Header(stamp=Time(seconds=self.seconds).to_msg(), frame_id=self.frame_id)
        self.before(header)
        return header

    def is_answer(self, target, image):
        return target.header.stamp == image.header.stamp

    def calibrate(self):
        self.robot.publisher(CameraInfo, "camera_info", LATCHED).publish(calibration(FOCAL_LENGTH, self.frame_id))

    def hold(self, condition):
        """Show the last frame again until the answer meets the condition."""
        return self.robot.until(lambda: condition(target := self.show(scene().frame(self.index))) and target)

    def send_depth(self, message, frame_id, topic="depth/image"):
        publisher = self.robot.publisher(type(message), topic)

        def publish(header):
            message.header = Header(stamp=header.stamp, frame_id=frame_id)
            publisher.publish(message)

        self.before = publish


def at_distance(metres):
    return lambda target: target.pose.pose.position.z == pytest.approx(metres, abs=0.01)


def placed(robot, **options):
    camera = Camera(robot, **options)
    camera.calibrate()
    camera.find_face()
    return camera, camera.hold(lambda target: target.pose_valid)


def wide_view(target, baseline):
    """The target at 1.5 m before a wall at 4 m, as a depth camera with a wider view sees it."""
    box, metres = box_of(target), np.full((240, 320), 4.0)
    corners = (np.array([box[:2], np.add(box[:2], box[2:])]) - (160, 120)) / FOCAL_LENGTH - (baseline / 1.5, 0)
    (left, top), (right, bottom) = (corners * DEPTH_FOCAL_LENGTH + (160, 120)).astype(int)
    metres[top:bottom, left:right] = 1.5
    return metres


def transform(parent, child, shift, turn=(0.0, 0.0, 0.0, 1.0), stamp=None):
    from tf2_msgs.msg import TFMessage

    link = TransformStamped(header=Header(frame_id=parent, stamp=stamp or Time().to_msg()), child_frame_id=child)
    to, by = link.transform.translation, link.transform.rotation
    (to.x, to.y, to.z), (by.x, by.y, by.z, by.w) = map(float, shift), map(float, turn)
    return TFMessage(transforms=[link])


def test_attention_needs_no_calibration_and_only_a_tracked_target_is_on_the_pose_topic(robot, shared_models):
    camera = Camera(robot)
    camera.find_face()
    target = camera.hold(lambda target: target.orientation_valid)
    assert target.attention > 0.5
    assert not target.pose_valid

    camera.calibrate()
    camera.hold(lambda target: target.pose_valid)
    covered, box = scene().frame(camera.index).copy(), box_of(target).grown(1.3)
    covered[int(box.y) : int(box.y + box.h), int(box.x) : int(box.x + box.w)] = 90
    hidden = [target for _ in range(15) if (target := camera.show(covered)).state != TrackedTarget.TRACKING]
    assert any(target.pose_valid for target in hidden)
    assert not any(target.orientation_valid or target.attention for target in hidden)
    back = camera.hold(lambda target: target.state == TrackedTarget.TRACKING)
    robot.until(lambda: camera.poses and camera.poses[-1].header == back.header)
    assert not any(pose.header == target.header for pose in camera.poses for target in hidden)


def test_an_object_is_on_the_pose_topic_only_once_its_size_is_known(robot):
    camera = Camera(robot, target="object", first_box="{},{},{},{}".format(*scene().truth(0)[0]))
    camera.calibrate()
    camera.hold(lambda target: target.pose_valid and target.state == TrackedTarget.TRACKING)
    assert robot.set_parameter("tracker", "target_size", 0.2).successful
    sized = camera.hold(lambda target: target.pose_valid)
    assert robot.until(lambda: camera.poses)[0].header == sized.header


def test_velocity_is_that_of_the_face(robot):
    camera, _ = placed(robot)
    for _ in range(20):
        camera.step()
    while camera.index != 10:
        camera.step()
    first = camera.step()
    *_, last = (camera.step() for _ in range(15))
    moved = vector(last.pose.pose.position) - vector(first.pose.pose.position)
    assert vector(last.velocity) == pytest.approx(moved / 0.5, abs=0.1)
    assert last.velocity.x == pytest.approx(0.2 * 320 / FOCAL_LENGTH * last.pose.pose.position.z, rel=0.5)


@pytest.mark.parametrize("named", ["depth/image", "depth/image/compressedDepth"])
def test_compressed_depth_is_taken_like_raw(robot, named):
    camera, _ = placed(robot, depth_topic=named)
    camera.send_depth(compressed(np.full((120, 160), 2.5), "32FC1"), camera.frame_id, "depth/image/compressedDepth")
    target = camera.hold(at_distance(2.5))
    assert abs(target.velocity.z) < 0.2


def test_raw_depth_spares_the_driver_its_compression(robot):
    camera, _ = placed(robot)
    unwanted = robot.publisher(CompressedImage, "depth/image/compressedDepth")
    camera.send_depth(raw(np.full((120, 160), 2.5)), camera.frame_id)
    camera.hold(at_distance(2.5))
    camera.hold(lambda _: not unwanted.get_subscription_count())


@pytest.mark.parametrize("calibrated", [False, True])
def test_unaligned_depth_that_cannot_be_placed_gives_the_distance_by_size_and_a_warning(robot, calibrated):
    camera, by_size = placed(robot)
    if calibrated:
        robot.publisher(CameraInfo, "depth/camera_info", LATCHED).publish(calibration(DEPTH_FOCAL_LENGTH, "nowhere"))
    camera.send_depth(raw(wide_view(by_size, BASELINE)), "nowhere")
    causes = ("tf2_ros is not installed", "TF has no transform") if calibrated else ("not aligned",)
    camera.hold(lambda _: any(cause in camera.nodes.output for cause in causes))
    distances = [target.pose.pose.position.z for target in camera.answers if target.pose_valid]
    assert distances == pytest.approx([by_size.pose.pose.position.z] * len(distances), rel=0.25)

    assert robot.set_parameter("tracker", "depth_aligned", True).successful
    camera.hold(at_distance(4))


@pytest.mark.parametrize("baseline", [0.0, pytest.param(BASELINE, marks=needs_tf)])
def test_depth_with_a_wider_view_gives_the_right_distance_by_its_own_calibration(robot, baseline):
    camera, by_size = placed(robot)
    frame_id = f"{camera.frame_id}_depth" if baseline else camera.frame_id
    robot.publisher(CameraInfo, "depth/camera_info", LATCHED).publish(calibration(DEPTH_FOCAL_LENGTH, frame_id))
    camera.send_depth(raw(wide_view(by_size, baseline)), frame_id)
    if baseline:
        link = transform(camera.frame_id, frame_id, (baseline, 0, 0))
        robot.node.create_publisher(type(link), "/tf_static", LATCHED).publish(link)
    camera.hold(at_distance(1.5))


@needs_tf
def test_a_fixed_frame_takes_the_cameras_own_motion_into_account(robot):
    from tf2_msgs.msg import TFMessage

    world, optical = f"{robot.namespace[1:]}_odom", Rotation.from_euler("xz", (-90, -90), degrees=True)
    camera = Camera(robot, fixed_frame=world)
    camera.calibrate()
    camera.find_face()
    assert not camera.hold(lambda _: "No pose in the fixed frame" in camera.nodes.output).pose_valid
    tf = robot.publisher(TFMessage, "/tf")

    def drive(header):
        """Forwards at 2 m/s, with odometry that is stamped later than the image."""
        stamp = Time(seconds=camera.seconds + 0.02).to_msg()
        tf.publish(transform(world, header.frame_id, (2 * (camera.seconds + 0.02), 0, 1), optical.as_quat(), stamp))

    for start in (200.0, 50.0):  # The second is a recording that begins again.
        camera.seconds, camera.before = start, drive
        target = camera.hold(lambda target, start=start: target.pose_valid and camera.seconds > start + 1)
        at = target.pose.pose.position
        assert target.header.frame_id == world
        assert at.x - 2 * camera.seconds == pytest.approx(FOCAL_LENGTH * 0.155 / box_of(target).side, abs=0.02)
        assert at.z == pytest.approx(1, abs=0.1)
        assert vector(target.velocity) == pytest.approx([2, 0, 0], abs=0.15)
    robot.until(lambda: camera.poses[-1].header == target.header)

    camera.before = lambda header: None
    camera.hold(lambda target: not target.pose_valid)
    assert camera.seconds < 52


@pytest.mark.skipif(find_spec("tf2_ros") is not None, reason="tf2_ros is installed")
def test_a_fixed_frame_without_tf2_stops_the_start_and_says_why(robot):
    nodes = robot.start(fixed_frame="odom")
    assert nodes.wait() == 1
    assert "fixed_frame cannot be used: tf2_ros is not installed" in nodes.output
