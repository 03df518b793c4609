from pathlib import Path

import yaml
from rclpy.serialization import serialize_message
from std_msgs.msg import Header
from visualization_msgs.msg import Marker

from cbr_tracker_ros.msg import TrackedTarget, TrackedTargetArray
from cbr_tracker_ros.nodes.markers import markers_for
from cbr_tracker_ros.nodes.settings import CameraSettings

HEADER = Header(frame_id="eye")


def target(number, state=TrackedTarget.TRACKING, pose_valid=True, header=HEADER, **fields):
    message = TrackedTarget(header=header, id=number, state=state, pose_valid=pose_valid, **fields)
    message.pose.pose.position.z = float(number)
    return message


def drawn(*targets):
    array = markers_for(TrackedTargetArray(header=HEADER, targets=targets))
    assert serialize_message(array)
    assert array.markers[0].action == Marker.DELETEALL
    return array.markers[1:]


def test_each_placed_target_gets_a_ball_and_a_label_and_a_turned_head_an_arrow():
    markers = drawn(target(1), target(2, orientation_valid=True), target(3, pose_valid=False))
    assert [(marker.id, marker.type) for marker in markers] == [
        *((1, Marker.SPHERE), (1, Marker.TEXT_VIEW_FACING)),
        *((2, Marker.SPHERE), (2, Marker.TEXT_VIEW_FACING), (2, Marker.ARROW)),
    ]
    assert all(marker.header == HEADER and marker.pose.position.z == marker.id for marker in markers)
    assert len({(marker.ns, marker.id) for marker in markers}) == len(markers)


def test_a_label_begins_with_the_name_or_else_the_person_key():
    targets = target(1, name="Zoë", person="k1"), target(2, person="k2"), target(3)
    assert [marker.text for marker in drawn(*targets) if marker.text] == ["Zoë\n1:0.00", "k2\n2:0.00", "3:0.00"]


def test_a_label_is_above_its_ball_in_the_optical_frame_and_in_a_fixed_one():
    _, optical, _, fixed = (
        marker.pose.position for marker in drawn(target(1), target(1, header=Header(frame_id="map")))
    )
    assert optical.y < 0 and optical.z == 1
    assert fixed.y == 0 and fixed.z > 1


def test_a_hidden_target_is_fainter_and_a_lost_one_is_gone():
    assert drawn(target(1, TrackedTarget.OCCLUDED))[0].color.a < drawn(target(1))[0].color.a
    assert not drawn(target(1, TrackedTarget.LOST))


def test_rviz_starts_in_the_cameras_frame_and_shows_the_trackers_topics():
    view = yaml.safe_load((Path(__file__).parents[2] / "config" / "tracking.rviz").read_text())["Visualization Manager"]
    assert view["Global Options"]["Fixed Frame"] == CameraSettings().frame_id
    topics = {display["Topic"]["Value"] for display in view["Displays"] if "Topic" in display}
    assert topics == {"tracker/debug_image", "tracker/markers"}
