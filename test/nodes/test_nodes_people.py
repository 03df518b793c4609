"""People's keys and names through the nodes, and who is forgotten."""

import functools
import stat

import numpy as np
import pytest
from diagnostic_msgs.msg import DiagnosticStatus
from robot_side import LATCHED, Driver, Robot, executable, scene
from sensor_msgs.msg import Image
from std_msgs.msg import Header

from cbr_tracker_ros.core.casebase.manager import Manager
from cbr_tracker_ros.core.scenes.people import audience
from cbr_tracker_ros.core.scenes.portraits import eileen_collins, grace_hopper
from cbr_tracker_ros.core.scenes.scene import Scene
from cbr_tracker_ros.msg import CaseSnapshot, Experience, TrackedTarget, TrackedTargetArray
from cbr_tracker_ros.nodes.images import image_from_frame
from cbr_tracker_ros.srv import EnrolPerson, ForgetCases, ListCases, MergePeople, RenamePerson

pytestmark = pytest.mark.usefixtures("shared_models")


@functools.cache
def both():
    """Grace on the left, and Eileen."""
    return audience([[grace_hopper()], [eileen_collins()]], 1.0, (480, 360)).frame(0)


def store_of(robot):
    return robot.folder / "cbr_tracker_ros" / "casebase.db"


def people(robot):
    return {each.person: each.name for each in robot.call("casebase/list", ListCases).people}


def enrol(robot, name, portrait=None, **fields):
    image = image_from_frame(portrait.picture[..., :3].copy(), Header()) if portrait else Image()
    return robot.call("casebase/enrol", EnrolPerson, name=name, image=image, **fields)


def watch_until(driver, accept):
    """Grace's target, once it is accepted."""
    return driver.robot.until(lambda: accept(target := driver.step()) and target)


def watch_both_until(driver, accept):
    arrays = driver.robot.listen(TrackedTargetArray, "tracker/targets")

    def accepted():
        driver.show(both())
        targets = sorted(arrays[-1].targets, key=lambda target: target.box.x) if arrays else []
        return len(targets) == 2 and accept(*targets) and targets

    return driver.robot.until(accepted)


def leave(driver):
    empty = Scene([], 1.0, scene().size).frame(0)
    driver.robot.until(lambda: driver.show(empty).state == TrackedTarget.LOST)


def test_a_visitor_has_the_same_key_after_an_update_and_a_restart(robot):
    nodes = robot.start()
    key = watch_until(Driver(robot), lambda target: target.person).person
    assert not store_of(robot).exists()
    assert robot.call("casebase/update").success
    nodes.stop()
    with Robot(robot.folder) as again:
        again.start()
        target = watch_until(Driver(again), lambda target: target.person)
        assert (target.person, target.name, target.person_confidence > 0.9) == (key, "", True)


def test_a_live_target_is_named_and_saved_alone_then_renamed_and_merged(robot):
    robot.start()
    driver = Driver(robot)
    grace, eileen = watch_both_until(driver, lambda *targets: all(target.person for target in targets))
    assert "no target with the id 99" in enrol(robot, "Nobody", target_id=99).message
    assert enrol(robot, "グレース", target_id=grace.id).person == grace.person
    assert watch_both_until(driver, lambda left, _: left.name == "グレース")[1].name == ""
    assert list(Manager(path=store_of(robot)).contents.people) == [grace.person]
    assert "belongs to another name" in enrol(robot, "Ada", grace_hopper()).message

    assert robot.call("casebase/rename", RenamePerson, person="グレース", name="Grace").success
    watch_both_until(driver, lambda left, _: (left.id, left.name) == (grace.id, "Grace"))
    assert robot.call("casebase/merge", MergePeople, person=eileen.person, into="Grace").success
    assert people(robot) == {grace.person: "Grace"}


def test_somebody_enrolled_at_one_camera_is_named_at_another(robot):
    robot.start("casebase")
    for side in ("left", "right"):
        robot.start("pipeline", namespace=side, manager=f"{robot.namespace}/casebase")
    left, right = (Driver(robot, f"{side}/image_raw", f"{side}/tracker/target") for side in ("left", "right"))
    robot.diagnose("right/tracker", lambda status: status.message == "tracking", meanwhile=right.step)
    leave(right)
    target = watch_until(left, lambda target: target.person)
    assert "several trackers" in enrol(robot, "Grace", target_id=target.id).message
    key = enrol(robot, "Grace", target_id=target.id, tracker=f"{robot.namespace}/left/tracker").person
    assert watch_until(right, lambda target: target.name == "Grace").person == key


def test_without_learning_of_strangers_no_strangers_picture_is_sent_or_stored(robot):
    robot.start(learn_strangers="false")
    driver, reports = Driver(robot), robot.listen(Experience, "casebase/experience")
    key = enrol(robot, "Grace", grace_hopper()).person
    _, eileen = watch_both_until(driver, lambda grace, _: grace.name and sum(len(each.views) for each in reports) > 1)
    assert robot.call("casebase/update").success
    assert (eileen.person, people(robot)) == ("", {key: "Grace"})
    own = Manager(path=store_of(robot)).contents.faces()[key].embedding
    assert all(np.dot(view.embedding, own) > 0.7 for report in reports for view in report.views)

    key = enrol(robot, "Eileen", target_id=eileen.id).person
    assert watch_both_until(driver, lambda _, right: right.name == "Eileen")[1].person == key


def test_a_stranger_in_view_loses_their_key_when_strangers_are_no_longer_learned(robot):
    robot.start()
    driver = Driver(robot)
    first = watch_until(driver, lambda target: target.person)
    assert robot.set_parameter("casebase", "learn_strangers", False).successful
    assert watch_until(driver, lambda target: not target.person).id == first.id


def by_reset(robot):
    return robot.call("casebase/reset")


def by_service(robot):
    return robot.call("casebase/forget", ForgetCases, person="Grace")


def by_command(robot):
    snapshots = robot.listen(CaseSnapshot, "casebase/face_cases", LATCHED)
    assert robot.run(executable("cbr-track"), "people", "forget", "Grace").wait() == 0
    robot.until(lambda: snapshots and not snapshots[-1].known_persons)


def comes_back_as_a_stranger(driver, before):
    after = watch_until(driver, lambda target: target.state == TrackedTarget.TRACKING and target.person)
    return after.id != before.id and after.person != before.person and not after.name


def named_and_gone(robot):
    robot.start()
    driver = Driver(robot)
    assert enrol(robot, "Grace", grace_hopper()).success
    target = watch_until(driver, lambda target: target.name)
    leave(driver)
    return driver, target


@pytest.mark.parametrize("erase", [by_reset, by_service, by_command])
def test_somebody_who_is_erased_while_away_returns_as_a_stranger(robot, erase):
    driver, before = named_and_gone(robot)
    assert watch_until(driver, lambda target: target.state == TrackedTarget.TRACKING).id == before.id
    leave(driver)
    erase(robot)
    robot.call("casebase/update")
    assert not people(robot)
    assert b"Grace" not in store_of(robot).read_bytes()
    assert comes_back_as_a_stranger(driver, before)


@pytest.mark.parametrize("erase", [by_reset, by_service])
def test_a_protected_store_is_left_alone_memory_is_cleared_and_the_diagnostics_say_so(robot, erase):
    driver, before = named_and_gone(robot)
    store = store_of(robot)
    store.chmod(0o400)
    saved, reply = store.read_bytes(), erase(robot)
    assert not reply.success
    assert "erased from memory, but not from the disk" in reply.message
    status, _ = robot.diagnose("casebase", lambda status: status.level == DiagnosticStatus.ERROR)
    assert "write-protected" in status.message
    assert comes_back_as_a_stranger(driver, before)
    assert (store.read_bytes(), stat.S_IMODE(store.stat().st_mode)) == (saved, 0o400)
