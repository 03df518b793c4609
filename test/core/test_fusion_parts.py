from itertools import islice

import cv2
import numpy as np
import pytest

from cbr_tracker_ros.core import Box
from cbr_tracker_ros.core.fusion.correlation import CorrelationFilter, peak
from cbr_tracker_ros.core.fusion.fourier import CELLS, forward, inverse
from cbr_tracker_ros.core.fusion.glide import Glide
from cbr_tracker_ros.core.fusion.rotated_box import RotatedBox
from cbr_tracker_ros.core.fusion.shape import ANGLE, PROPORTIONS, SIZE, ShapeFilter
from cbr_tracker_ros.core.fusion.spectra import Window, reach_for
from cbr_tracker_ros.core.objects.sweep import sweep

BLOBS = cv2.resize(
    np.random.default_rng(0).integers(0, 256, (24, 24, 3), np.uint8), (240, 240), None, 0, 0, cv2.INTER_CUBIC
)
TARGET = RotatedBox(Box(100, 95, 40, 50))
REACH = reach_for(TARGET.box)


@pytest.mark.parametrize("angle", [0.0, 0.7])
@pytest.mark.parametrize("shift", [(0, 0), (13.5, -7.25), (-30, 22)])
def test_the_filter_finds_the_target_to_a_pixel(shift, angle):
    target = RotatedBox(TARGET.box, angle)
    trained = CorrelationFilter(Window.around(BLOBS, target, REACH).spectrum, REACH)
    window = Window.around(BLOBS, target.moved(*shift), REACH)

    response, _ = trained.responses(window.spectrum)
    found = window.place_at(*peak(response, *divmod(int(response.argmax()), CELLS)))

    assert found.box == pytest.approx(target.box, abs=1)


def test_the_matrix_transforms_are_numpys():
    cells = np.random.default_rng(0).standard_normal((3, CELLS, CELLS), np.float32)

    assert forward(cells) == pytest.approx(np.fft.rfft2(cells), abs=1e-3)
    assert inverse(forward(cells)) == pytest.approx(cells, abs=1e-4)


def test_centring_a_window_rolls_its_cells():
    window = Window.around(BLOBS, TARGET, REACH)

    centred = np.fft.irfft2(window.centred_on(window.place_at(3, -2)))

    assert centred == pytest.approx(np.roll(np.fft.irfft2(window.spectrum), (2, -3), (1, 2)), abs=1e-5)


@pytest.mark.parametrize("change", [SIZE, ANGLE, PROPORTIONS])
@pytest.mark.parametrize("steps", [-1.2, 0, 1.2])
def test_a_shape_filter_undoes_its_change(change, steps):
    shape, place = ShapeFilter(change, BLOBS, TARGET), change.apply(TARGET, steps * change.step)

    for _ in range(4):
        place = shape.refine(BLOBS, place, 1.0, 0.0)

    assert place.box == pytest.approx(TARGET.box, abs=1)
    assert place.angle == pytest.approx(0, abs=0.02)


def test_a_sweep_starts_at_the_last_place_and_leaves_no_gap():
    last = Box(500, 380, 30, 30)

    places = list(map(RotatedBox, islice(sweep(Box(0, 0, 640, 480), last, (4.0, 4.0)), 88)))

    assert RotatedBox(last).distance(places[0]) < 1.5
    for x, y in np.random.default_rng(0).uniform(0, (640, 480), (50, 2)):
        assert min(RotatedBox(Box.around(x, y, 30, 30)).distance(place) for place in places) < 1.5


@pytest.mark.parametrize("angle", [0.0, 0.7])
def test_a_glide_follows_a_small_shift_for_a_few_frames_only(angle):
    smooth, glide, place = cv2.GaussianBlur(BLOBS, (0, 0), 3), Glide(), RotatedBox(TARGET.box, angle)
    glide.start(smooth, place, (0, 0))

    for index in range(1, 9):
        place = glide.follow(np.roll(smooth, (2 * index, -3 * index), (0, 1)), place, 1 / 30)

    assert place.box == pytest.approx(TARGET.box.moved(-24, 16), abs=0.5)
    assert glide.follow(np.roll(smooth, (18, -27), (0, 1)), place, 0.1) is None


@pytest.mark.parametrize("zoom", [0.95, 1.05])
def test_a_glide_follows_the_size(zoom):
    smooth, glide = cv2.GaussianBlur(BLOBS, (0, 0), 3), Glide()
    glide.start(smooth, TARGET, (0, 0))

    zoomed = cv2.warpAffine(smooth, cv2.getRotationMatrix2D((119.5, 119.5), 0, zoom), (240, 240))

    assert glide.follow(zoomed, TARGET, 1 / 30).box == pytest.approx(TARGET.box.grown(zoom), abs=0.5)


@pytest.mark.parametrize("changed", [BLOBS[::-1].copy(), 0 * BLOBS, np.roll(BLOBS, 15, 1)])
def test_a_glide_ends_for_good_at_a_change_a_blank_or_a_jump(changed):
    glide = Glide()
    glide.start(BLOBS, TARGET, (0, 0))

    assert [glide.follow(frame, TARGET, 1 / 30) for frame in (changed, BLOBS)] == [None, None]
