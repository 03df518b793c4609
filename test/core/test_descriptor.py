import numpy as np

from cbr_tracker_ros.core import Box, TargetKind
from cbr_tracker_ros.core.casebase.cases import CaseBase
from cbr_tracker_ros.core.casebase.shipped import shipped_cases
from cbr_tracker_ros.core.features.descriptor import SHIPPED_PROJECTION, describe
from cbr_tracker_ros.core.scenes.demo import demo_scene
from cbr_tracker_ros.training.projection import learn_projection


def test_the_shipped_cases_are_features_that_tell_a_face_from_a_room():
    scene, cases = demo_scene(), shipped_cases(TargetKind.FACE)
    frame, face, base = scene.frame(0), scene.truth(0)[0], CaseBase.of(cases)
    room = [Box(x, y, face.w, face.h) for x in range(260, 540, 40) for y in range(0, 360, 60)]

    on_face, *elsewhere = (base.retrieve(describe(frame, box, TargetKind.FACE)).similarity for box in [face, *room])

    assert len(cases) == 164
    assert all(case.view.patch is None for case in cases)
    assert on_face > max(elsewhere)


def test_a_plain_patch_is_blank_and_like_nothing():
    view = describe(np.full((50, 50), 90, np.uint8), Box(5, 5, 30, 30), TargetKind.FACE)

    assert view.blank


def test_the_shipped_projection_comes_from_portraits_and_clips_alone(shared_data, shared_models):
    learned = learn_projection(shared_data / "portraits", shared_data / "clips")

    with np.load(SHIPPED_PROJECTION) as shipped:
        first_axis = shipped["axes"][0].astype(float)
    assert abs(np.corrcoef(learned.axes[0], first_axis)[0, 1]) > 0.99
