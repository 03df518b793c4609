"""Checks, galleries and association, where there are no model files: two stand-ins take the networks' places."""

import cv2
import numpy as np
import pytest
from crowd_helpers import COLLINS, HOPPER, SMALL, stay

from cbr_tracker_ros.core import Crowd
from cbr_tracker_ros.core.detection.base import Detection
from cbr_tracker_ros.core.detection.haar import Haar
from cbr_tracker_ros.core.identity.embedder import EMBEDDING_SIZE
from cbr_tracker_ros.core.identity.faces import align
from cbr_tracker_ros.core.scenes.scene import Scene
from cbr_tracker_ros.evaluation.identities import match_boxes, tracked_boxes

USUAL_LANDMARKS = np.array([(0.3, 0.4), (0.7, 0.4), (0.5, 0.6), (0.35, 0.78), (0.65, 0.78)], np.float32)


class HaarWithLandmarks(Haar):
    precise = True

    def detect(self, frame):
        return [
            Detection(face.box, 0.9, USUAL_LANDMARKS * face.box[2:] + face.box[:2]) for face in super().detect(frame)
        ]


class TwoPortraits:
    """Tells the two built-in portraits apart by their colours, and counts its calls."""

    def __init__(self, detector):
        frames = [Scene([stay(person, 0, 1, 0.5)], 1, SMALL).frame(0) for person in (HOPPER, COLLINS)]
        self._known = np.array([self._colours(align(frame, detector.detect(frame)[0].landmarks)) for frame in frames])
        self.calls = 0

    def embed(self, picture):
        self.calls += 1
        nearest = np.linalg.norm(self._known - self._colours(picture), axis=1).argmin()
        return 20 * np.eye(EMBEDDING_SIZE, dtype=np.float32)[nearest]

    def _colours(self, picture):
        return cv2.resize(picture, (4, 4), interpolation=cv2.INTER_AREA).ravel().astype(float)


@pytest.fixture
def embedder(monkeypatch):
    embedder = TwoPortraits(detector := HaarWithLandmarks())
    monkeypatch.setattr("cbr_tracker_ros.core.crowd.followers.create_detector", lambda: detector)
    monkeypatch.setattr("cbr_tracker_ros.core.crowd.followers.create_embedder", lambda: embedder)
    return embedder


def identities(*visits):
    """Each person with every id and key under which they were tracked."""
    crowd, scene, found = Crowd(), Scene(visits, visits[-1].marks[-1].seconds, SMALL), set()
    for index, frame in enumerate(scene):
        targets = crowd.track(frame, index / scene.fps)
        keys = {target.id: target.person for target in targets}
        found |= {
            (who, number, keys[number]) for who, number in match_boxes(scene.truth(index), tracked_boxes(targets))
        }
    return found


@pytest.mark.parametrize("gap", [0, 0.3, 2])
def test_a_stranger_in_the_seat_gets_another_id_and_key_and_its_owner_her_own_again(embedder, gap):
    found = identities(stay(HOPPER, 0, 1, 0.3), stay(COLLINS, 1 + gap, 2 + gap, 0.33), stay(HOPPER, 5, 6, 0.7))
    assert {(who, number) for who, number, _ in found} == {(HOPPER, 1), (COLLINS, 2)}
    assert len({key for *_, key in found if key}) == len({(who, key) for who, _, key in found if key}) == 2


def test_a_calm_face_is_seldom_checked(embedder):
    assert {number for _, number, _ in identities(stay(HOPPER, 0, 10, 0.3))} == {1}
    assert 3 <= embedder.calls <= 10
