"""The four nodes, fed by camera drivers of every habit."""

import time

import cv2
import numpy as np
import pytest
from builtin_interfaces.msg import Time
from diagnostic_msgs.msg import DiagnosticStatus
from robot_side import BEST_EFFORT, LATCHED, RELIABLE, Driver, box_of, is_on, scene
from sensor_msgs.msg import CameraInfo, CompressedImage, Image
from std_msgs.msg import Float32, Header

from cbr_tracker_ros.msg import DetectionArray, TrackedTarget, TrackedTargetArray


def jpeg(frame, header):
    return CompressedImage(header=header, format="jpeg", data=cv2.imencode(".jpg", frame)[1].tobytes())


def test_finds_a_face_and_follows_it_on_every_topic(shared, driver):
    detections = shared.listen(DetectionArray, "detector/detections")
    arrays = shared.listen(TrackedTargetArray, "tracker/targets")
    confidences = shared.listen(Float32, "tracker/confidence")
    first = driver.find_face()
    for _ in range(30):
        target = driver.step()
        assert is_on(target, driver.truth)
        assert target.id == first.id

    array = shared.until(lambda: next((item for item in arrays if item.header == target.header), None))
    assert array.targets == [target]
    assert (array.image_width, array.image_height) == (320, 240)
    shared.until(lambda: confidences and confidences[-1].data == target.confidence)
    assert target.case_id > 0
    assert box_of(detections[0].detections[0]).overlap(scene().truth(0)[0]) > 0.3


def test_answers_a_tiny_black_frame_with_lost(driver):
    target = driver.show(np.zeros((2, 2, 3), np.uint8))
    assert (target.state, target.id, target.case_id, target.pose_valid) == (TrackedTarget.LOST, 0, -1, False)


def test_hears_a_camera_that_restarts_with_other_qos(shared):
    for qos in (BEST_EFFORT, RELIABLE, LATCHED, BEST_EFFORT):
        driver = Driver(shared, qos=qos)
        assert is_on(driver.find_face(), driver.truth)

        def subscribed(qos=qos):
            offers = shared.node.get_subscriptions_info_by_topic(f"{shared.namespace}/image_raw")
            return [offer.qos_profile.reliability for offer in offers] == [qos.reliability]

        shared.until(subscribed)
        driver.close()


def test_tracks_compressed_images(shared):
    driver = Driver(shared, "image_raw/compressed", message_type=CompressedImage)
    driver.encode = jpeg
    assert is_on(driver.find_face(), driver.truth)


def test_leaves_the_compressed_topic_while_raw_images_flow(shared, driver):
    compressed = shared.publisher(CompressedImage, "image_raw/compressed")
    shared.until(lambda: driver.step() and not compressed.get_subscription_count())
    assert shared.until(compressed.get_subscription_count)


def test_skips_bad_images_with_one_message_for_each_cause(shared, driver):
    before = driver.find_face()
    for _ in range(3):
        for bad in (Image(width=4, height=4, step=12, encoding="bgr8"), Image(width=4, height=4, encoding="sepia")):
            driver.publisher.publish(bad)
            time.sleep(0.02)
            assert driver.step().id == before.id
    lines = [line for line in shared.nodes.output.splitlines() if f"on {shared.namespace}/image_raw:" in line]
    assert sorted("sepia" in line for line in lines) == [False, True]
    assert any("cut off" in line for line in lines)


def test_skips_bad_compressed_images_and_names_the_topic_and_the_cause(shared):
    driver = Driver(shared, "image_raw/compressed", message_type=CompressedImage)
    driver.encode = jpeg
    driver.find_face()
    whole = jpeg(scene().frame(0), driver.header()).data
    for data, cause in (
        (whole[: len(whole) // 2], "the JPEG image is cut off"),
        (b"\0\0\0\1gB", "it is a packet of H.264"),
    ):
        line = f"on {shared.namespace}/image_raw/compressed: {cause}"
        for _ in range(3):
            driver.publisher.publish(CompressedImage(data=data))
            time.sleep(0.02)
            assert is_on(driver.step(), driver.truth)
        assert shared.nodes.output.count(line) == 1


def test_an_empty_frame_id_becomes_the_calibrations_or_else_the_parameter(robot):
    robot.start(frame_id="given")
    driver = Driver(robot)

    def answered_in(name):
        driver.publisher.publish(driver.encode(driver.next_frame(), Header()))
        time.sleep(0.02)
        return driver.answers and driver.answers[-1].header.frame_id == name

    robot.until(lambda: answered_in("given"))
    info = robot.publisher(CameraInfo, "camera_info")
    robot.until(lambda: info.publish(CameraInfo(header=Header(frame_id="lens"))) or answered_in("lens"))
    assert {answer.header.frame_id for answer in driver.answers} == {"given", "lens"}


def test_the_newest_frame_wins_when_frames_come_too_fast(shared, driver):
    driver.find_face()
    burst = [driver.encode(scene().frame(driver.index), driver.header()) for _ in range(100)]
    earlier = len(driver.answers)
    for image in burst:
        driver.publisher.publish(image)
    shared.until(lambda: driver.answers[-1].header == burst[-1].header)
    assert len(driver.answers) - earlier < len(burst)
    _, values = shared.diagnose("tracker", lambda status: True)
    assert int(values["dropped_frames"]) > 0


@pytest.mark.parametrize("stamps", [[0] * 4, [7] * 4, [9, 8, 2_000_000_000, 1]], ids=["zero", "repeated", "jumping"])
def test_finds_and_keeps_the_face_whatever_the_stamps(shared, driver, stamps):
    def step(sec):
        header = driver.header()
        header.stamp = Time(sec=sec)
        target = driver.send(driver.encode(driver.next_frame(), header))
        assert target.header.stamp.sec == sec
        return is_on(target, driver.truth)

    shared.until(lambda: all([step(sec) for sec in stamps]))  # noqa: C419
    assert all(step(sec) for sec in stamps * 3)


def test_keeps_the_target_when_the_resolution_changes(shared, driver):
    before = driver.find_face()
    larger = scene((480, 360))
    truth = larger.truth(driver.index)[0]
    after = shared.until(lambda: is_on(target := driver.show(larger.frame(driver.index)), truth) and target)
    assert after.id == before.id


def test_a_stopped_camera_loses_the_target_until_it_goes_on(shared, driver):
    arrays = shared.listen(TrackedTargetArray, "tracker/targets")
    before = driver.find_face()
    status, values = shared.diagnose("tracker", lambda status: status.message == "tracking", meanwhile=driver.step)
    assert status.level == DiagnosticStatus.OK
    assert (values["state"], values["targets"]) == ("tracking", "1")
    assert min(float(values[key]) for key in ("rate_hz", "delay_ms", "cases")) > 0

    shared.until(lambda: driver.answers[-1].state == TrackedTarget.LOST and not arrays[-1].targets)
    assert (driver.answers[-1].id, driver.answers[-1].confidence) == (before.id, 0)
    for node in ("tracker", "camera"):
        shared.diagnose(node, lambda status: status.level == DiagnosticStatus.STALE)
    assert driver.find_face().id == before.id


@pytest.mark.usefixtures("system")  # whose own image topics are no camera's
def test_silence_names_the_topic_and_the_image_topics_that_exist(robot):
    robot.node.create_publisher(Image, "head/colour", 1)
    nodes = robot.start()
    robot.until(lambda: f"{robot.namespace}/head/colour" in nodes.output)
    assert f"No images on {robot.namespace}/image_raw" in nodes.output
    assert "debug_image" not in nodes.output
