import sys

import cv2
import numpy as np
import pytest

from cbr_tracker_ros.core.detection import haar
from cbr_tracker_ros.core.detection.choice import create_detector
from cbr_tracker_ros.core.detection.yunet import MIN_SCORE
from cbr_tracker_ros.core.models import YUNET
from cbr_tracker_ros.core.scenes.people import audience
from cbr_tracker_ros.core.scenes.portraits import eileen_collins, grace_hopper


@pytest.fixture(scope="module")
def scene():
    return audience([[grace_hopper()], [eileen_collins()]], 1, (427, 301))


@pytest.fixture
def yunet(shared_models):
    detector = create_detector()
    assert detector.name == "yunet"
    return detector


@pytest.fixture(params=["haar", "yunet"])
def detector(request):
    return haar.Haar() if request.param == "haar" else request.getfixturevalue("yunet")


def assert_finds_everybody(detector, frame, truth):
    faces = detector.detect(frame)
    scores = [face.score for face in faces]
    assert scores == sorted(scores, reverse=True)
    assert all(0.5 <= score <= 1 for score in scores)
    for box in truth.values():
        assert max(box.overlap(face.box) for face in faces[: len(truth)]) > 0.5


@pytest.mark.parametrize("channels", [np.s_[:], 1], ids=["colour", "grey view"])
def test_finds_every_face_best_first(detector, scene, channels):
    assert_finds_everybody(detector, scene.frame(0)[..., channels], scene.truth(0))


@pytest.mark.parametrize("shape", [(1, 1, 3), (2, 500), (480, 640, 3)])
def test_finds_nothing_in_a_blank_image_of_any_size(detector, shape):
    assert detector.detect(np.zeros(shape, np.uint8)) == []


@pytest.mark.skipif(cv2.__version__.startswith(("4.6.", "4.7.")), reason="this OpenCV cannot run YuNet itself")
@pytest.mark.parametrize("size", [(427, 301), (160, 120), (1280, 720)])
def test_yunet_answers_as_opencv_does_at_any_size(yunet, shared_models, scene, size):
    frame = cv2.resize(scene.frame(0), size)
    expected = cv2.FaceDetectorYN.create(str(shared_models / YUNET.name), "", size, MIN_SCORE).detect(frame)[1]
    found = [[*face.box, *face.landmarks.ravel(), face.score] for face in yunet.detect(frame)]
    assert np.array(found) == pytest.approx(expected, abs=0.01)


def test_haar_finds_the_cascade_of_the_distribution(monkeypatch, scene):
    if not haar._FOLDERS[1].is_dir():
        pytest.skip("the package opencv-data is not installed")
    monkeypatch.setattr(haar, "_FOLDERS", haar._FOLDERS[1:])
    assert_finds_everybody(haar.Haar(), scene.frame(0), scene.truth(0))


@pytest.mark.parametrize("weights", [None, b"something else"])
def test_without_good_weights_haar_stands_in_and_one_line_says_so(tmp_path, monkeypatch, caplog, weights):
    monkeypatch.setenv("CBR_TRACKER_MODELS", str(tmp_path))
    if weights:
        (tmp_path / YUNET.name).write_bytes(weights)
    assert [create_detector().name for _ in range(2)] == ["haar", "haar"]
    (message,) = caplog.messages
    assert "cbr-track models fetch" in message


def test_without_onnxruntime_haar_stands_in_and_names_it(shared_models, tmp_path, monkeypatch, caplog):
    (tmp_path / YUNET.name).symlink_to(shared_models / YUNET.name)
    monkeypatch.setenv("CBR_TRACKER_MODELS", str(tmp_path))
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    assert create_detector().name == "haar"
    assert "pip install onnxruntime" in caplog.text
