import itertools

import numpy as np
import pytest

from cbr_tracker_ros.core import Box, TargetKind
from cbr_tracker_ros.core.casebase.cases import CaseBase
from cbr_tracker_ros.core.casebase.shipped import shipped_cases
from cbr_tracker_ros.core.features.descriptor import SHIPPED_PROJECTIONS, describe
from cbr_tracker_ros.core.features.kinship import SAME_PERSON, kinships, signatures
from cbr_tracker_ros.core.scenes.demo import demo_scene
from cbr_tracker_ros.training.material import read_portraits
from cbr_tracker_ros.training.projections import learn_projections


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
    assert not view.identity.any()


@pytest.mark.parametrize("loose", [False, True])
def test_identity_tells_people_apart_who_were_left_out_of_training(shared_data, shared_models, loose):
    portraits = [one for one in read_portraits(shared_data / "portraits") if one.pose == "front" and one.person > "120"]
    boxes = [Box.around(*one.face.centre, one.face.h, one.face.h) if loose else one.face for one in portraits]
    views = [(one.person, describe(one.image, box, TargetKind.FACE)) for one, box in zip(portraits, boxes, strict=True)]
    accepted = {True: [], False: []}
    for (person, view), (other, other_view) in itertools.combinations(views, 2):
        accepted[person == other].append(kinships(signatures([view]), signatures([other_view])).item() >= SAME_PERSON)

    assert np.mean(accepted[True]) > 0.9
    assert np.mean(accepted[False]) < 0.01


def test_the_shipped_projections_come_from_portraits_and_clips_alone(shared_data, shared_models):
    learned = learn_projections(shared_data / "portraits", shared_data / "clips")

    with np.load(SHIPPED_PROJECTIONS) as shipped:
        first_axis = shipped["arr_1"][0].astype(float)
    assert abs(np.corrcoef(learned.descriptor.axes[0], first_axis)[0, 1]) > 0.99
