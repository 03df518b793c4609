"""Inference and learning against pgmpy, and the command that learns."""

import itertools

import cv2
import numpy as np
import pytest

from cbr_tracker_ros.cli.main import main
from cbr_tracker_ros.core.labelling.measurements import LEVELS, Measurements
from cbr_tracker_ros.core.labelling.network import STATES, TRANSITION, Network, shipped_network


@pytest.fixture(scope="module")
def learning():
    pytest.importorskip("pgmpy", "1.1", reason="pgmpy is an extra")
    from cbr_tracker_ros.training.dbn import learning

    return learning


@pytest.fixture(scope="module")
def samples():
    """Drawn from the paper's figure 4 (b), in which I and OF depend on L and Z."""
    random = np.random.default_rng(0)
    label = random.integers(0, 2, 20_000)
    vote = label ^ (random.random(len(label)) < 0.2)
    intensity, flow = (
        random.binomial(LEVELS - 1, chance) for chance in (0.2 + 0.3 * label + 0.3 * vote, 0.8 - 0.3 * (label + vote))
    )
    return np.stack([label, vote, intensity, flow], axis=1).astype(np.uint8)


@pytest.fixture
def masked(tmp_path):
    """A red square that moves over noise, with its masks."""
    random, folder = np.random.default_rng(0), tmp_path / "square"
    for name in ("img", "mask"):
        (folder / name).mkdir(parents=True)
    for index in range(20):
        mask = np.zeros((60, 90), np.uint8)
        mask[20:40, 10 + 2 * index : 30 + 2 * index] = 1
        frame = np.where(mask[..., None], (30, 30, 220), random.integers(0, 150, (60, 90, 3)))
        cv2.imwrite(str(folder / "img" / f"{index}.png"), frame.astype(np.uint8))
        cv2.imwrite(str(folder / "mask" / f"{index}.png"), mask)
    return folder


def as_pgmpy(network, previous):
    from pgmpy.factors.discrete import TabularCPD
    from pgmpy.models import DiscreteBayesianNetwork

    links = [(parent, name) for name, parents in network.parents.items() for parent in parents]
    model = DiscreteBayesianNetwork([("before", "L"), *links])
    model.add_cpds(TabularCPD("before", 2, [[1 - previous], [previous]]))
    model.add_cpds(TabularCPD("L", 2, [1 - np.array(TRANSITION), TRANSITION], ["before"], [2]))
    for name, table in network.tables.items():
        model.add_cpds(
            TabularCPD(name, len(table), table.reshape(len(table), -1), network.parents[name], table.shape[1:])
        )
    return model


@pytest.mark.parametrize(("links", "previous"), [("shipped", 0.0), ("shipped", 0.7), ((("OF", "Z"), ("I", "OF")), 1.0)])
def test_fast_inference_agrees_with_pgmpy_on_every_measurement(learning, samples, links, previous):
    from pgmpy.inference import VariableElimination

    network = shipped_network() if links == "shipped" else learning.fit(samples, links)
    exact = VariableElimination(as_pgmpy(network, previous))
    cases = list(itertools.product(range(2), range(LEVELS), range(LEVELS)))
    expected = [exact.query(["L"], {"Z": z, "I": i, "OF": of}, show_progress=False).values[1] for z, i, of in cases]
    found = network.posterior(np.full(len(cases), previous, np.float32), Measurements(*np.array(cases, np.uint8).T))
    assert found == pytest.approx(expected, abs=1e-5)


def test_bic_finds_the_structure_behind_the_data_among_25(learning, samples):
    ranking = learning.rank_structures(samples)
    assert len({frozenset(candidate.links) for candidate in ranking}) == 25
    assert set(ranking[0].links) == {("Z", "I"), ("Z", "OF")}


def test_fitted_tables_hold_the_chances_behind_the_data(learning, samples):
    network = learning.fit(samples, (("Z", "I"), ("Z", "OF")))
    assert network.tables["Z"] == pytest.approx(np.array([[0.8, 0.2], [0.2, 0.8]]), abs=0.02)
    assert network.tables["I"][-1, 1, 1] == pytest.approx(0.8 ** (LEVELS - 1), abs=0.02)


def test_learning_from_masks_writes_tables_that_tell_the_square_from_the_noise(learning, masked, tmp_path, capsys):
    assert main(["dbn", "learn", str(tmp_path), "--out", str(tmp_path / "own.json")]) == 0
    assert sum("->" in line or "none" in line for line in capsys.readouterr().out.splitlines()) == 25
    steady_red_and_flickering_other = Measurements(*np.array([[1, 0], [0, 3], [1, 3]], np.uint8))
    posterior = Network.load(tmp_path / "own.json").posterior(
        np.full(2, 0.5, np.float32), steady_red_and_flickering_other
    )
    assert posterior == pytest.approx([1, 0], abs=0.1)


def test_a_missing_mask_is_reported_with_both_counts(learning, masked, tmp_path, capsys):
    (masked / "mask" / "7.png").unlink()
    assert main(["dbn", "learn", str(masked), "--out", str(tmp_path / "own.json")]) == 1
    assert "20 frames, but 19 masks" in capsys.readouterr().err
    assert not (tmp_path / "own.json").exists()


def test_a_folder_with_nothing_to_learn_from_says_what_it_needs(tmp_path, capsys):
    assert main(["dbn", "learn", str(tmp_path)]) == 1
    assert "img/ and mask/" in capsys.readouterr().err


def test_the_shipped_tables_come_from_portraits_and_clips_alone(learning, shared_data, tmp_path):
    for name in ("portraits", "clips"):
        (tmp_path / name).symlink_to(shared_data.resolve() / name)
    assert main(["dbn", "learn", str(tmp_path), "--out", str(tmp_path / "again.json")]) == 0
    again = Network.load(tmp_path / "again.json")
    assert again.parents == shipped_network().parents
    for name in list(STATES)[1:]:
        assert again.tables[name] == pytest.approx(shipped_network().tables[name], abs=0.05)
