"""What must not be learned, on real pictures and with the real detector."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from made_up import SHIPPED, experience, learned, view

from cbr_tracker_ros.core import create_tracker
from cbr_tracker_ros.core.box import Box
from cbr_tracker_ros.core.casebase.backlog import MAX_TRACKS, Backlog
from cbr_tracker_ros.core.casebase.contents import MAX_CASES, MAX_POOL
from cbr_tracker_ros.core.casebase.deleting import CASES_PER_CLUSTER
from cbr_tracker_ros.core.casebase.link import CaseLink, DoubtfulView, Experience
from cbr_tracker_ros.core.casebase.manager import Manager
from cbr_tracker_ros.core.casebase.photographs import only_face_in
from cbr_tracker_ros.core.detection.haar import Haar
from cbr_tracker_ros.core.features.descriptor import describe
from cbr_tracker_ros.core.result import TargetKind
from cbr_tracker_ros.core.scenes.people import audience
from cbr_tracker_ros.core.scenes.portraits import grace_hopper
from cbr_tracker_ros.core.scenes.room import room
from cbr_tracker_ros.core.trackers.own_views import OwnViews
from cbr_tracker_ros.core.video.pictures import read_picture

FACE = TargetKind.FACE
PORTRAIT = grace_hopper()
PICTURE = PORTRAIT.picture[..., :3].copy()


def jittered(picture, box, count=12, kind=FACE):
    shifts = np.random.default_rng(0).normal(0, box.w / 50, (count, 2))
    return [describe(picture, box.moved(*shift), kind) for shift in shifts]


def without_shipped_cases(detector=None):
    """A manager that covers nothing, so that it learns whatever passes the screen."""
    manager = Manager(detector=detector)
    for case in manager.cases():
        manager.forget(case=case.id)
    return manager


def report_on(seen, kind=FACE):
    manager = without_shipped_cases()
    manager.absorb(experience(seen, kind=kind))
    return manager.update()


def test_an_empty_room_teaches_nothing():
    walls = room((640, 480), 0)
    boxes = [Box(x, y, 90, 110) for x in range(0, 550, 90) for y in range(0, 370, 90)]
    report = report_on([seen for box in boxes for seen in jittered(walls, box, 3)])
    assert (report.added, report.rejected) == (0, report.views)


@pytest.mark.parametrize("box", [PORTRAIT.face.moved(0, 260), PORTRAIT.face.moved(110, 0), PORTRAIT.face.grown(2.2)])
def test_a_box_that_misses_the_face_teaches_nothing(box):
    assert report_on(jittered(PICTURE, box)).added == 0


@pytest.mark.parametrize("kind", TargetKind)
@pytest.mark.parametrize("level", [0, 250])
def test_frames_with_the_lights_out_or_glaring_teach_nothing(kind, level):
    noise = np.random.default_rng(0).integers(level, level + 6, (120, 120), np.uint8)
    report = report_on(jittered(noise, Box(30, 30, 48, 48), kind=kind), kind)
    assert (report.added, report.rejected) == (0, report.views)


def test_a_poster_costs_one_case_however_long_it_hangs():
    manager, seen = without_shipped_cases(), jittered(PICTURE, PORTRAIT.face, 60)
    for hour in range(30):
        manager.absorb(experience(seen, f"hour {hour}", kind=FACE, frames=108_000))
        manager.maintain_if_due()
    (cluster,) = manager.contents.learned
    assert (len(cluster.cases), len(cluster.pool)) == (1, MAX_POOL)


def test_an_endless_crowd_displaces_neither_the_shipped_cases_nor_a_regular():
    manager, random = Manager(), np.random.default_rng(0)
    for visitor in range(300):
        look = random.choice([-1, 1], 128).astype(np.float32) / np.float32(128**0.5)
        manager.absorb(experience([replace(view(0, 0), descriptor=look)] * 3, str(visitor), frames=100))
        manager.maintain_if_due()
        if not visitor:
            (regular,) = learned(manager)
            manager.absorb(Experience(uses=Counter({regular.id: 50})))
    assert len(learned(manager)) == manager.settings.cap // CASES_PER_CLUSTER
    assert len(manager.snapshot(FACE)) == SHIPPED
    assert learned(manager)[0].id == regular.id
    assert np.array_equal(learned(manager)[-1].view.descriptor, look), "the newest visitor is still learned"


@pytest.mark.parametrize("detector", [None, Haar()], ids=["best", "haar"])
def test_a_face_without_an_embedding_is_learned_but_identifies_nobody(detector):
    manager = without_shipped_cases(detector)
    manager.absorb(experience(jittered(PICTURE, PORTRAIT.face), kind=FACE))
    assert (manager.update().added, manager.snapshot(FACE).galleries.persons) == (1, ())


def test_a_hundred_people_in_turn_do_not_get_each_others_keys(shared_data, shared_models):
    manager, whose = Manager(), {}
    for photo in sorted((shared_data / "portraits").glob("*front/*.jpg")):
        seen, key = only_face_in(read_picture(photo)), f"{photo.parent.name} {photo.stem}"
        whose[seen.patch.tobytes()] = photo.stem
        manager.absorb(Experience([DoubtfulView(seen, FACE, key, True, key)]))
        manager.maintain_if_due()
    pairs = {(case.person, whose[case.view.patch.tobytes()]) for case in learned(manager)}
    assert len(pairs) == manager.status().people == len(set(whose.values())) > 100


def after_a_second_on_target(kind):
    """The default tracker and its link."""
    scene, link = audience([[PORTRAIT]], 1, (400, 300)), CaseLink(Manager().snapshot(kind), learning=True)
    tracker = create_tracker(target=kind, link=link)
    tracker.init(scene.frame(0), scene.truth(0)[0])
    for frame in scene:
        tracker.update(frame)
    return tracker, link


@pytest.mark.parametrize("tracks_back", [True, False])
def test_an_objects_view_is_verified_only_if_it_tracks_back(monkeypatch, tracks_back):
    if not tracks_back:
        monkeypatch.setattr(OwnViews, "verifies", lambda *_: False)
    _, link = after_a_second_on_target(TargetKind.OBJECT)
    assert any(each.verified for each in link.take_experience().views) == tracks_back


@pytest.mark.parametrize("kind", TargetKind)
def test_frames_in_which_the_target_is_lost_count_as_failures(kind):
    (tracker, link), empty = after_a_second_on_target(kind), room((400, 300), 0)
    link.take_experience()
    missed = sum(tracker.update(empty).state != "tracking" for _ in range(10))
    counted = link.take_experience()
    assert counted.frames.total() - counted.successes.total() >= missed > 5


def test_counts_that_nobody_collects_stay_bounded():
    backlog = Backlog()
    backlog.absorb(Experience(uses=Counter(range(3 * MAX_CASES)), frames=Counter({"first": 80})), 10)
    backlog.absorb(Experience(frames=Counter(map(str, range(MAX_TRACKS)))), 10)
    backlog.absorb(Experience(frames=Counter({"first": 80})), 10)
    assert len(backlog.take_uses()) == MAX_CASES
    assert backlog.take_worst_rate() == 1, "the first track's count has made way"
