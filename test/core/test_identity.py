"""The identity network, its verifier and its galleries."""

import subprocess
import sys

import cv2
import numpy as np
import pytest

from cbr_tracker_ros.core.detection.choice import create_detector
from cbr_tracker_ros.core.identity.embedder import EMBEDDING_SIZE, create_embedder
from cbr_tracker_ros.core.identity.faces import Face, align, embed, pooled
from cbr_tracker_ros.core.identity.gallery import Galleries, retained
from cbr_tracker_ros.core.identity.verifier import log_ratio, posteriors
from cbr_tracker_ros.core.scenes.portraits import eileen_collins, grace_hopper

AXES = np.eye(EMBEDDING_SIZE, dtype=np.float32)


def face_in(picture, degrees=0, zoom=1.0):
    size = picture.shape[1::-1]
    warp = cv2.getRotationMatrix2D((size[0] / 2, size[1] / 2), degrees, zoom)
    frame = cv2.warpAffine(np.ascontiguousarray(picture[..., :3]), warp, size)
    found = create_detector().detect(frame)[0]
    return embed(create_embedder(), align(frame, found.landmarks), found)


def look(noise, quality=0.7):
    """A face of the person on the first axis, with its error along another."""
    return Face(quality * AXES[0] + np.float32(np.sqrt(1 - quality**2)) * AXES[noise], quality)


def test_knows_a_turned_and_shrunk_face_and_tells_a_stranger(shared_models):
    own = face_in(grace_hopper().picture)
    small = face_in(grace_hopper().picture, 20, 0.15)
    assert small.quality < own.quality
    assert log_ratio(own, small) > 3
    assert log_ratio(own, face_in(eileen_collins().picture)) < -3


def test_without_the_network_one_line_says_how_to_get_it(tmp_path, monkeypatch, caplog):
    monkeypatch.setenv("CBR_TRACKER_MODELS", str(tmp_path))
    assert create_embedder() is create_embedder() is None
    assert ["cbr-track models fetch" in line for line in caplog.messages] == [True]


def test_the_runtime_is_told_to_send_no_telemetry_before_it_loads(shared_models, monkeypatch):
    monkeypatch.delenv("ORT_DISABLE_TELEMETRY", raising=False)
    program = """
import os, sys
seen = []
sys.addaudithook(lambda event, what: event == "import" and what[0] == "onnxruntime"
                 and seen.append(os.environ.get("ORT_DISABLE_TELEMETRY")))
from cbr_tracker_ros.core.identity.embedder import create_embedder
assert create_embedder() and seen == ["1"], seen
"""
    subprocess.run([sys.executable, "-c", program], check=True)


def test_pooling_gains_from_different_looks_and_not_from_copies():
    assert pooled([look(1)] * 5).quality == pytest.approx(0.7)
    varied = pooled([look(noise) for noise in range(1, 6)])
    assert varied.quality == pytest.approx(varied.embedding[0])
    assert varied.quality > 0.9


def test_a_gallery_gives_up_copies_and_poor_looks_first():
    assert retained([look(1), look(1), look(2), look(3, 0.2), look(4)], 3) == [0, 2, 4]


def test_a_poor_look_that_does_not_match_is_weak_evidence_of_a_stranger():
    poor, sharp = (log_ratio(Face(AXES[0], 0.9), Face(AXES[1], quality)) for quality in (0.2, 0.9))
    assert 0 > poor > sharp / 4


def test_the_more_people_are_known_the_more_evidence_a_match_needs():
    few, many = (posteriors(np.array([4] + [-20] * others, np.float32))[0] for others in (1, 1000))
    assert many < 0.1 < 0.9 < few


def test_retrieves_the_person_whose_cases_fit():
    galleries = Galleries.of({"a": Face(AXES[9], 0.9), "b": pooled([look(1), look(2)])}, {"b": "Grace"})
    found = galleries.retrieve(look(3))
    assert (found.person, found.name) == ("b", "Grace")
    assert found.chance > 0.9 > 0.1 > galleries.retrieve(Face(AXES[20], 0.9)).chance
