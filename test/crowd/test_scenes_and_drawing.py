"""The scenes' truth, the scoring of ids, and drawing."""

import numpy as np
import pytest
from crowd_helpers import COLLINS, HOPPER, SMALL, portrait, stay

from cbr_tracker_ros.core import Box, Result, State
from cbr_tracker_ros.core.crowd.targets import Target, Targets
from cbr_tracker_ros.core.detection.choice import create_detector
from cbr_tracker_ros.core.drawing import annotated
from cbr_tracker_ros.core.scenes.demo import demo_scene
from cbr_tracker_ros.core.scenes.people import crossing
from cbr_tracker_ros.core.scenes.scene import Scene
from cbr_tracker_ros.evaluation.identities import score_ids


def test_the_demos_face_is_where_the_truth_says_and_is_hidden_twice():
    scene = demo_scene(SMALL)
    for index in (0, 45, 180, 299):
        assert create_detector().detect(scene.frame(index))[0].box.overlap(scene.truth(index)[0]) > 0.6
    visible = [bool(scene.truth(index)) for index in range(len(scene))]
    assert np.count_nonzero(np.diff(visible)) == 4


def test_a_face_behind_another_is_left_out_of_the_truth():
    scene = Scene([stay(HOPPER, 0, 1, 0.5), stay(COLLINS, 0, 1, 0.52)], 1, SMALL)
    assert list(scene.truth(0)) == [COLLINS]
    assert list(scene.truth(0, visible=0)) == [HOPPER, COLLINS]


def test_a_seed_fixes_the_scene():
    first, same, other = (crossing([[portrait(HOPPER)]] * 2, seed).frame(40) for seed in (1, 1, 2))
    assert np.array_equal(first, same)
    assert not np.array_equal(first, other)


@pytest.mark.parametrize(
    ("later_ids", "expected"),
    [((1, 2), (1.0, 0, 0)), ((2, 1), (2 / 3, 2, 2)), ((1, 3), (5 / 6, 0, 1)), ((1,), (10 / 11, 0, 0))],
)
def test_scores_count_swaps_new_ids_and_misses(later_ids, expected):
    scene = Scene([stay(HOPPER, 0, 1, 0.2), stay(COLLINS, 0, 1, 0.7)], 1, SMALL)
    answers = [dict(zip((1, 2) if i < 20 else later_ids, scene.truth(i).values(), strict=False)) for i in range(30)]
    assert score_ids(scene, answers) == pytest.approx(expected)


def test_drawing_marks_the_box_on_a_copy_in_a_colour_for_each_state():
    frame = np.zeros((240, 320), np.uint8)
    edges = set()
    for state in State:
        target = Target(1, Result(Box(100, 100, 50, 60), 0.5, state))
        image = annotated(frame, Targets([] if state is State.LOST else [target], target))
        edges.add(tuple(image[130, 100]))
        assert image.any()
        assert not image[130, 125].any()
    assert len(edges) == 3
    assert not frame.any()


def test_drawing_copes_with_a_tiny_frame_and_a_box_far_outside():
    target = Target(1, Result(Box(-9000, 9000, 16000, 3), 1.0, State.TRACKING))
    assert annotated(np.zeros((2, 2, 3), np.uint8), Targets([target], target)).shape == (2, 2, 3)
