"""What the network makes of a run of windows, and the experiment that reports it."""

import numpy as np
from scipy import ndimage

from cbr_tracker_ros.core.labelling.geometry import INSIDE
from cbr_tracker_ros.core.labelling.measurements import Gauge
from cbr_tracker_ros.core.labelling.network import THRESHOLD, shipped_network
from cbr_tracker_ros.evaluation.experiments import labelling
from cbr_tracker_ros.evaluation.report import Claim, Table


def texture(seed):
    smooth = ndimage.gaussian_filter(np.random.default_rng(seed).normal(size=(40, 40)), 1.5)
    return (120 + 35 * smooth / smooth.std()).clip(0, 255).astype(np.uint8)


def test_a_cover_that_the_vote_takes_for_the_target_is_given_away_by_its_motion():
    face, cover, all_in_favour = texture(0), texture(1), np.ones((40, 40), bool)
    gauge, posterior = Gauge(face, INSIDE), INSIDE
    for reach in range(2, 20, 2):
        window = np.hstack([cover[:, -reach:], face[:, reach:]])
        posterior = shipped_network().posterior(posterior, gauge.measure(window, all_in_favour))
    assert (posterior[10:30, 10:18] > THRESHOLD).mean() < 0.5
    assert (posterior[10:30, 22:30] > THRESHOLD).mean() > 0.9


def test_a_change_of_light_is_not_taken_for_a_change_of_the_target():
    face = texture(0)
    seen = Gauge(face, INSIDE).measure((0.7 * face + 10).round().astype(np.uint8), INSIDE > 0)
    assert (shipped_network().posterior(INSIDE, seen)[INSIDE > 0] > 0.9).all()


def test_the_experiment_finds_dbn_ahead_and_its_labels_purer_than_the_box(shared_data, tmp_path):
    for name in ("face/David", "masks/blackswan", "clips/book.mkv", "portraits/neutral_front/001.jpg"):
        (tmp_path / name).parent.mkdir(parents=True)
        (tmp_path / name).symlink_to(shared_data.resolve() / name)
    blocks = {section.title: section.blocks for section in labelling.run(tmp_path)}
    drift = next(block for block in blocks["Drift of the colour trackers"] if isinstance(block, Claim))
    assert drift.holds
    labels = next(block for block in blocks["Pixel labels"] if isinstance(block, Table))
    precision = {name: value for name, _, value, _ in labels.rows}
    assert precision["dbn"] > precision["collins"] + 0.1
