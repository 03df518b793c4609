import numpy as np
import pytest

from cbr_tracker_ros.core import Box, TargetKind
from cbr_tracker_ros.core.features.descriptor import describe
from cbr_tracker_ros.core.features.matching import correlate, vertex
from cbr_tracker_ros.core.scenes.portraits import grace_hopper
from cbr_tracker_ros.core.scenes.scene import Mark, Scene, Visit
from cbr_tracker_ros.core.trackers.search import Appearance, Found, blend_by_similarity, search_case
from cbr_tracker_ros.core.trackers.subspace import Subspace


def face_at(x=0.5, y=0.5, height=0.25):
    scene = Scene([Visit(0, grace_hopper(), [Mark(0, x, y, height), Mark(1, x, y, height)])], 1)
    return scene.frame(0), scene.truth(0)[0]


def test_correlation_is_the_dot_product_at_each_place():
    random = np.random.default_rng(0)
    cells, template = random.random((3, 13, 13), np.float32), random.random((3, 8, 8), np.float32)
    windows = np.lib.stride_tricks.sliding_window_view(cells, (8, 8), axis=(1, 2))
    np.testing.assert_allclose(correlate(cells, template), np.einsum("cyxuv,cuv->yx", windows, template), rtol=1e-5)


def test_vertex_finds_a_parabolas_peak_and_stays_between_the_samples():
    assert vertex(*(-((x - 0.3) ** 2) for x in (-1, 0, 1))) == pytest.approx(0.3)
    assert (vertex(1, 2, 3), vertex(3, 1, 2), vertex(1, 1, 1)) == (1, -1, 0)


@pytest.mark.parametrize(("dx", "dy"), [(0.0, 0.0), (0.0037, -0.0052), (0.11, 0.14)])
def test_search_finds_a_moved_face_to_within_a_pixel(dx, dy):
    first, box = face_at()
    second, truth = face_at(0.5 + dx, 0.5 + dy)
    assert Appearance.at(first, box).search(second, box).box == pytest.approx(truth, abs=1)


@pytest.mark.parametrize("growth", [0.94, 1.06])
def test_a_case_corrects_place_and_size(growth):
    frame, box = face_at()
    found = search_case(frame, describe(frame, box, TargetKind.FACE).descriptor, box.moved(12, -9).grown(growth), 3)
    assert found.box.overlap(box) > 0.93


def test_equation_1_weighs_each_box_by_its_similarity():
    one, other = Box(0, 0, 10, 10), Box(8, 4, 14, 14)
    assert blend_by_similarity(Found(one, 0.9), Found(other, 0.3)) == pytest.approx((2, 1, 11, 11))
    assert blend_by_similarity(Found(one, 0.9), Found(other, -0.9)) == pytest.approx(one, abs=1e-3)


def test_subspace_learned_in_batches_is_that_of_all_the_data_at_once():
    random = np.random.default_rng(0)
    data = (random.normal(size=(41, 6)) * (9, 6, 4, 0.01, 0.01, 0.01) + 3).astype(np.float32)
    subspace = Subspace(data[0], axes=3, forgetting=1.0)
    for batch in np.split(data[1:], 8):
        subspace.learn(batch)
    mean, probe = data.mean(axis=0), random.normal(size=6).astype(np.float32)
    axes = np.linalg.svd(data - mean)[2][:3]
    np.testing.assert_allclose(subspace.nearest(probe), mean + axes @ (probe - mean) @ axes, atol=1e-3)
