"""Section 3 of the case-based paper, through the manager."""

import threading
from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from made_up import OBJECT, SHIPPED, experience, learned, teach, teach_unasked, view, views, whose

from cbr_tracker_ros.core.casebase.backlog import JUDGED_FRAMES
from cbr_tracker_ros.core.casebase.contents import MAX_POOL
from cbr_tracker_ros.core.casebase.deleting import CASES_PER_CLUSTER
from cbr_tracker_ros.core.casebase.link import Experience
from cbr_tracker_ros.core.casebase.manager import Manager, ManagerSettings
from cbr_tracker_ros.core.casebase.updating import choose_cases, penalty
from cbr_tracker_ros.core.features.descriptor import COVERED
from cbr_tracker_ros.core.features.view import DESCRIPTOR_SIZE
from cbr_tracker_ros.core.result import TargetKind


def test_a_new_person_becomes_a_cluster_whose_key_covers_the_most_views():
    manager = Manager()
    manager.absorb(experience(views(0, [0], each=3) + views(0, [1], each=9)))
    report = manager.update()
    (cluster,) = manager.contents.learned
    assert (report.added, report.views, report.cases) == (2, 12, SHIPPED + 2)
    assert np.array_equal(cluster.cases[cluster.key].descriptor, view(0, 1).descriptor)
    assert len(cluster.pool) == 10
    assert manager.snapshot(OBJECT).retrieve(view(0, 0)).similarity == pytest.approx(1)
    assert len(manager.snapshot(TargetKind.FACE)) == SHIPPED


def test_views_near_a_key_case_rebuild_its_cluster_from_old_and_new_views():
    manager = Manager()
    teach(manager, 0, [0])
    (first,) = learned(manager)
    manager.absorb(experience(views(0, [1], each=9), "another day"))
    manager.update()
    (cluster,) = manager.contents.learned
    assert cluster.id == first.cluster
    assert list(cluster.cases)[1:] == [first.id], "the old case keeps its id, and the new one is the key"
    assert len(cluster.pool) == 11


def test_a_long_spell_in_one_pose_does_not_wash_out_the_earlier_poses():
    manager = Manager()
    teach(manager, 0, [0, 1, 2])
    earlier = {case.id for case in learned(manager)}
    for pose in (3, 4, 5):
        teach(manager, 0, [pose], each=1500)
    assert earlier < {case.id for case in learned(manager)}


@pytest.mark.parametrize(("track", "keys"), [("track of 0", 1), ("another day", 2)])
def test_views_far_from_every_key_case_start_a_cluster_that_shares_a_key_only_within_a_track(track, keys):
    manager = Manager()
    teach(manager, 0, [0])
    manager.absorb(experience(views(0, [1], alike=0.0), track))
    manager.update()
    assert (len(manager.contents.learned), manager.status().people) == (2, keys)


def test_covered_views_and_lone_outliers_add_nothing():
    manager = Manager()
    teach(manager, 0, [0])
    manager.absorb(experience([*views(0, [0]), view(0, 5)]))
    assert manager.update().added == 0


def test_a_larger_case_base_asks_more_of_a_new_case():
    seen = np.array([each.descriptor for each in views(0, [0], each=98) + views(0, [1], each=2)])
    assert len(choose_cases(np.zeros((164, DESCRIPTOR_SIZE), np.float32), seen)) == 2
    assert len(choose_cases(np.zeros((750, DESCRIPTOR_SIZE), np.float32), seen)) == 1


@given(st.integers(0, 1000), st.integers(1, 25), st.integers(0, 3))
def test_the_quick_greedy_choice_is_that_of_a_plain_statement_of_equation_2(seed, count, known):
    vectors = np.random.default_rng(seed).normal(size=(known + count, 6)).astype(np.float32)
    cases, seen = np.split(vectors / np.linalg.norm(vectors, axis=1, keepdims=True), [known])

    def tracked(chosen):
        return (seen @ np.vstack([cases, seen[chosen]]).T >= COVERED).any(axis=1)

    expected = []
    while True:
        gains = [np.delete(tracked([*expected, row]) & ~tracked(expected), row).sum() for row in range(count)]
        size = known + len(expected)
        if max(gains) / count <= penalty(size + 1) - penalty(size):
            break
        expected.append(int(np.argmax(gains)))
    assert choose_cases(cases, seen) == expected


def test_objects_are_learned_only_from_verified_views():
    manager = Manager()
    manager.absorb(experience(views(0, [0]), verified=False))
    report = manager.update()
    assert (report.added, report.rejected) == (0, 4)


@pytest.mark.parametrize(
    ("frames", "rate", "due"), [(JUDGED_FRAMES, 0.5, True), (JUDGED_FRAMES, 1.0, False), (10, 0.0, False)]
)
def test_maintenance_starts_by_itself_when_a_track_does_badly(frames, rate, due):
    manager = Manager()
    manager.absorb(experience(views(0, [0]), frames=frames, successes=int(frames * rate)))
    assert manager.status().success_rate == pytest.approx(rate)
    assert (manager.maintain_if_due() is not None) == due
    assert (manager.revision > 0, manager.status().pending) == (due, 0 if due else 4)


def test_an_update_reports_what_automatic_maintenance_added():
    manager = Manager()
    teach_unasked(manager, 0, [0, 1])
    assert manager.status().unsaved == 2
    assert str(manager.update()).startswith("added 2 cases and removed 0 after reviewing 8 views")
    assert manager.update().added == manager.status().unsaved == 0


def test_utility_counts_retrievals_and_a_new_case_starts_at_the_lowest():
    manager = Manager()
    manager.absorb(Experience(uses=Counter({case.id: 4 + case.id for case in manager.cases()})))
    teach(manager, 0, [0])
    utility = {case.id: case.utility for case in manager.cases()}
    assert (utility[1], utility[2], learned(manager)[0].utility) == (6, 7, 6)


def test_pruning_takes_the_least_used_evenly_over_clusters_and_spares_keys():
    manager = Manager()
    teach(manager, 0, range(6))
    teach(manager, 1, range(4))
    favourite = learned(manager, 0)[1]
    manager.absorb(Experience(uses=Counter({favourite.id: 9})))
    manager.settings = ManagerSettings(max_cases=SHIPPED + 4)
    assert manager.prune().removed == 6
    assert len(learned(manager, 0)) == len(learned(manager, 1)) == 2
    assert favourite.id in [case.id for case in learned(manager)]
    manager.settings = ManagerSettings(max_cases=1)
    manager.prune()
    assert [case.key for case in manager.cases()] == [True] * (SHIPPED + 2)


@pytest.mark.parametrize(("max_cases", "expected"), [(SHIPPED + 5, 5), (0, 12)])
def test_an_update_keeps_to_the_cap_unless_it_is_lifted(max_cases, expected):
    manager = Manager(ManagerSettings(max_cases=max_cases))
    teach(manager, 0, range(12))
    assert len(learned(manager)) == expected


def test_a_lower_cap_deletes_nothing_until_a_prune():
    manager = Manager()
    teach(manager, 0, range(12))
    manager.settings = ManagerSettings(max_cases=SHIPPED + 5)
    assert manager.update().removed == 0


def test_trackers_are_served_while_maintenance_runs():
    entered, release = threading.Event(), threading.Event()

    class SlowDetector:
        def detect(self, frame):
            entered.set()
            release.wait(10)
            return []

    manager = Manager(detector=SlowDetector())
    manager.absorb(experience([view(0, 0)], kind=TargetKind.FACE))
    worker = threading.Thread(target=manager.update)
    worker.start()
    assert entered.wait(10)
    manager.absorb(experience(views(1, [0])))
    assert (manager.status().pending, len(manager.snapshot(TargetKind.FACE))) == (4, SHIPPED)
    assert worker.is_alive()
    release.set()
    worker.join()
    assert manager.update().added == 1


_sightings = st.tuples(st.integers(0, 7), st.lists(st.integers(0, 14), max_size=6), st.integers(1, 12))


@settings(max_examples=40)
@given(st.lists(st.lists(_sightings, max_size=4), max_size=6), st.sampled_from([0, 20, SHIPPED + 10]))
def test_invariants_hold_through_any_history(history, max_cases):
    manager = Manager(ManagerSettings(max_cases=max_cases, max_pending=100))
    retired, present = set(), set()
    for sightings in history:
        for person, poses, each in sightings:
            manager.absorb(experience(views(person, poses, each), f"track of {person}"))
            assert manager.status().pending <= 100
        manager.update()
        cases, clusters, cap = learned(manager), manager.contents.learned, manager.settings.cap
        ids = {case.id for case in cases}
        assert len(ids) == len(cases)
        assert not ids & retired
        retired, present = retired | (present - ids), ids
        assert SHIPPED + len(cases) <= cap or all(case.key for case in cases)
        assert len(clusters) <= cap // CASES_PER_CLUSTER
        assert all(len(cluster.pool) <= MAX_POOL for cluster in clusters)
        owners = {(cluster.person, whose(each)) for cluster in clusters for each in cluster.views}
        assert len(owners) == manager.status().people
