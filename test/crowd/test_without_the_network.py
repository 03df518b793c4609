"""With no model files, an id lasts through continuity and a short occlusion, and nobody gets a key."""

import pytest
from crowd_helpers import COLLINS, HOPPER, SMALL, ids_of, new_crowd, stay, watch

from cbr_tracker_ros.core.scenes.demo import demo_scene
from cbr_tracker_ros.core.scenes.scene import Scene
from cbr_tracker_ros.evaluation.identities import tracked_boxes

pytestmark = pytest.mark.usefixtures("no_models")


@pytest.mark.parametrize(("back", "x", "ids"), [(1.3, 0.28, {1}), (1.3, 0.7, {1, 2}), (4.5, 0.28, {1, 2})])
def test_only_a_prompt_return_to_the_same_place_keeps_the_id(back, x, ids):
    scene = Scene([stay(HOPPER, 0, 1, 0.25), stay(HOPPER, back, back + 1, x)], back + 1, SMALL)
    answers = watch(new_crowd(), scene)
    assert ids_of(HOPPER, scene, answers) == ids
    assert {target.person for targets in answers for target in targets} == {""}


def test_the_demos_face_is_followed_whenever_it_is_in_view():
    scene = demo_scene(SMALL)
    answers = watch(new_crowd(), scene, lag=2)
    assert [len(tracked_boxes(answers[index])) for index in (90, 129, 180, 219, 299)] == [1, 0, 1, 0, 1]
    assert ids_of(HOPPER, scene, answers[:105]) == {1}


@pytest.mark.parametrize("arrival", [1, 1.3])
def test_somebody_else_in_the_same_place_gets_a_new_id(arrival):
    scene = Scene([stay(HOPPER, 0, 1, 0.4), stay(COLLINS, arrival, 2, 0.43)], 2, SMALL)
    assert ids_of(COLLINS, scene, watch(new_crowd(), scene)) == {2}
