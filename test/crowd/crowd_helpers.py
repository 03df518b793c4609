"""Short ways to stage a scene and to show it to a crowd."""

from functools import cache

import pytest

from cbr_tracker_ros.core import TargetKind
from cbr_tracker_ros.core.casebase.link import CaseLink
from cbr_tracker_ros.core.casebase.shipped import shipped_case_base
from cbr_tracker_ros.core.crowd.crowd import Crowd
from cbr_tracker_ros.core.crowd.settings import CrowdSettings
from cbr_tracker_ros.core.detection.choice import create_detector
from cbr_tracker_ros.core.scenes.portraits import eileen_collins, grace_hopper
from cbr_tracker_ros.core.scenes.scene import Mark, Visit
from cbr_tracker_ros.evaluation.identities import match_boxes, play, tracked_boxes

SMALL = (320, 240)
HOPPER, COLLINS = 0, 1


@cache
def portrait(person):
    if person == HOPPER:
        return grace_hopper()
    pytest.importorskip("skimage", reason="the second built-in portrait comes with scikit-image")
    return eileen_collins()


def stay(person, start, end, x, height=0.25):
    """A visit that drifts a little to the right of `x`."""
    return Visit(person, portrait(person), [Mark(start, x, 0.5, height), Mark(end, x + 0.03, 0.5, height)])


def new_crowd(link=None, **settings):
    settings = CrowdSettings(**settings)
    return Crowd(settings, link or CaseLink(shipped_case_base(TargetKind(settings.target))))


def watch(crowd, scene, start=0.0, end=None, lag=1):
    """The answers to the scene's frames between two times."""
    indices = range(round(start * scene.fps), len(scene) if end is None else round(end * scene.fps))
    return list(play(crowd, create_detector(), map(scene.frame, indices), lag))


def ids_of(person, scene, answers):
    """The ids under which that person was tracked in a whole scene's answers."""
    pairs = (match_boxes(scene.truth(index), tracked_boxes(targets)) for index, targets in enumerate(answers))
    return {target_id for frame in pairs for who, target_id in frame if who == person}
