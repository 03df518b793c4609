"""The default tracker on objects, with NanoTrack and without it. It must pass the tests of faces too."""

import gc
import tracemalloc

import pytest
from test_fused_tracker import (  # noqa: F401
    SMALL,
    test_accuracy_gate_on_a_shaking_turning_dim_camera,
    test_accuracy_gate_on_the_built_in_scene,
    test_does_not_follow_a_stranger_who_takes_the_seat,
    test_keeps_the_framing_of_the_first_box,
    test_lets_go_of_a_target_that_leaves_and_finds_it_on_the_other_side,
    visit_after_an_update,
)

from cbr_tracker_ros.core import Box, TargetKind, create_tracker
from cbr_tracker_ros.core.scenes.demo import demo_scene


@pytest.fixture
def kind(with_and_without_models):
    return TargetKind.OBJECT


@pytest.fixture
def tracker(kind):
    return create_tracker(target=kind)


def test_a_case_base_update_raises_confidence_on_a_later_visit(kind):
    before, after = (sum(result.confidence for result in visit) for visit in visit_after_an_update(kind))

    assert after > before


def test_memory_stays_flat_over_a_thousand_starts():
    frame, tracker, held = demo_scene(SMALL).frame(0), create_tracker(target="object"), []
    tracemalloc.start()
    for start in range(1000):
        tracker.init(frame, Box(40 + start % 20, 100, 50, 60))
        if start in (100, 999):
            gc.collect()
            held.append(tracemalloc.get_traced_memory()[0])
    tracemalloc.stop()

    assert held[1] < held[0] + 100_000
