"""Trackers and the case-base manager together."""

import signal
import sqlite3
import stat
from contextlib import closing

import cv2
import numpy as np
import pytest
from robot_side import LATCHED, Driver, Robot, executable, scene
from std_srvs.srv import Trigger

from cbr_tracker_ros.core.casebase.link import DoubtfulView, Experience
from cbr_tracker_ros.core.casebase.manager import Manager
from cbr_tracker_ros.core.casebase.shipped import shipped_case_base
from cbr_tracker_ros.core.features.descriptor import describe
from cbr_tracker_ros.core.result import TargetKind
from cbr_tracker_ros.msg import CaseBaseStatus, TrackedTarget
from cbr_tracker_ros.msg import Experience as ExperienceMessage
from cbr_tracker_ros.nodes.case_messages import experience_from, experience_message, snapshot_from, snapshot_message
from cbr_tracker_ros.srv import ForgetCases, ListCases

# No object is among the shipped cases, so every view of one is doubtful.
OBJECT = {"target": "object", "first_box": "{},{},{},{}".format(*scene().truth(1)[0]), "min_success_rate": 0}


def learned(robot):
    return [case for case in robot.call("casebase/list", ListCases).cases if case.person]


def watch(driver):
    """Show the target as it tilts to both sides, so that there are several views to learn."""
    for degrees in 25 * np.sin(np.linspace(0, 2 * np.pi, len(scene()))):
        frame = driver.next_frame()
        tilt = cv2.getRotationMatrix2D(driver.truth.centre, degrees, 1)
        target = driver.show(cv2.warpAffine(frame, tilt, scene().size, borderMode=cv2.BORDER_REFLECT))
    return target


def test_an_update_learns_the_views_up_to_the_call_and_they_outlast_a_kill(robot):
    nodes, store = robot.start(**OBJECT), robot.folder / "cbr_tracker_ros" / "casebase.db"
    status, driver = robot.listen(CaseBaseStatus, "casebase/status", LATCHED), Driver(robot)
    shipped = robot.until(lambda: status)[0].cases
    assert watch(driver).case_id == -1
    assert not store.exists()

    reply = robot.call("casebase/update")
    cases = learned(robot)
    assert reply.success
    assert cases
    assert f"added {len(cases)} cases" in reply.message
    assert "reviewing" not in robot.call("casebase/update").message
    assert stat.S_IMODE(store.stat().st_mode) == 0o600
    robot.until(lambda: status[-1].cases == shipped + len(cases))
    robot.until(lambda: driver.step().case_id in {case.id for case in cases})

    nodes.stop(signal.SIGKILL)
    with Robot(robot.folder) as again:
        again.start(**OBJECT)
        assert [case.id for case in learned(again)] == [case.id for case in cases]


def forget_by_service(robot, person):
    assert robot.call("casebase/forget", ForgetCases, person=person).success


def forget_by_command(robot, person):
    assert robot.run(executable("cbr-track"), "casebase", "forget", "--person", person).wait() == 0
    robot.until(lambda: not learned(robot))


@pytest.mark.parametrize("forget", [forget_by_service, forget_by_command])
def test_forget_reaches_the_trackers_memory_and_unsent_views(robot, forget):
    robot.start(**OBJECT)
    driver = Driver(robot)
    watch(driver)
    robot.call("casebase/update")
    (person,) = {case.person for case in learned(robot)}
    assert watch(driver).state == TrackedTarget.TRACKING

    for wrong in ({}, {"person": "nobody"}, {"person": person, "case_id": 1}):
        assert not robot.call("casebase/forget", ForgetCases, **wrong).success
    assert driver.step().state == TrackedTarget.TRACKING
    forget(robot, person)
    robot.until(lambda: driver.step().id == 0)
    robot.call("casebase/update")
    assert not learned(robot)


def test_prune_and_reset_say_what_changed_and_tracking_goes_on(robot):
    robot.start(**OBJECT)
    driver = Driver(robot)
    before = watch(driver)
    robot.call("casebase/update")
    assert "removed 0" in robot.call("casebase/prune").message
    count = len(learned(robot))
    assert count
    assert f"removed {count};" in robot.call("casebase/reset").message
    assert not learned(robot)
    after = robot.until(lambda: (target := driver.step()).case_id == -1 and target)
    assert (after.id, after.state) == (before.id, TrackedTarget.TRACKING)


def test_tracking_goes_on_and_sigterm_ends_it_while_an_update_waits_for_the_store(robot):
    nodes = robot.start(**OBJECT)
    driver = Driver(robot)
    watch(driver)
    robot.call("casebase/update")
    acknowledged = learned(robot)
    store = robot.folder / "cbr_tracker_ros" / "casebase.db"
    with closing(sqlite3.connect(store, isolation_level=None)) as other_writer:
        other_writer.execute("BEGIN EXCLUSIVE")
        client = robot.node.create_client(Trigger, "casebase/update")
        robot.until(client.service_is_ready)
        update = client.call_async(Trigger.Request())
        assert all(driver.step().state == TrackedTarget.TRACKING for _ in range(20))
        assert not update.done()
        assert nodes.stop(signal.SIGTERM) == 0
    assert "Traceback" not in nodes.output
    assert [case.id for case in Manager(path=store).cases() if case.person] == [case.id for case in acknowledged]


def test_trackers_in_two_namespaces_share_one_manager(robot):
    robot.start("casebase", min_success_rate=0)
    for side in ("left", "right"):
        robot.start("pipeline", namespace=side, manager=f"{robot.namespace}/casebase", **OBJECT)
    left, right = (Driver(robot, f"{side}/image_raw", f"{side}/tracker/target") for side in ("left", "right"))
    robot.diagnose("left/tracker", lambda status: status.message == "tracking", meanwhile=left.step)
    watch(left)
    robot.call("casebase/update")
    ids = {case.id for case in learned(robot)}
    assert ids
    assert robot.until(lambda: right.step().case_id in ids)


def test_experience_from_another_release_is_refused_by_name(shared):
    shared.publisher(ExperienceMessage, "casebase/experience").publish(ExperienceMessage(descriptor_version=999))
    shared.until(lambda: "version 999" in shared.nodes.output)
    assert shared.call("casebase/list", ListCases).cases


def test_cases_and_experience_survive_their_messages():
    cases = shipped_case_base(TargetKind.FACE)
    back = snapshot_from(snapshot_message(cases))
    assert back.persons == cases.persons
    for name in ("ids", "descriptors"):
        np.testing.assert_array_equal(getattr(back, name), getattr(cases, name))

    view = describe(scene().frame(0), scene().truth(0)[0], TargetKind.FACE)
    sent = Experience()
    sent.views.append(DoubtfulView(view, TargetKind.FACE, "a", verified=True))
    sent.uses[7], sent.frames["a"], sent.successes["a"] = 3, 5, 2
    received = experience_from(experience_message(sent, TargetKind.FACE))
    assert (received.uses, received.frames, received.successes) == (sent.uses, sent.frames, sent.successes)
    (doubtful,) = received.views
    assert (doubtful.kind, doubtful.track, doubtful.verified) == (TargetKind.FACE, "a", True)
    for name in ("descriptor", "patch"):
        np.testing.assert_array_equal(getattr(doubtful.view, name), getattr(view, name))
