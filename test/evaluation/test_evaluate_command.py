import importlib.util
import json
import os
from pathlib import Path

import cv2
import numpy as np
import pytest

from cbr_tracker_ros.cli.main import main
from cbr_tracker_ros.core import Box, Result, State, create_tracker
from cbr_tracker_ros.core.scenes.portraits import grace_hopper
from cbr_tracker_ros.core.scenes.scene import Mark, Scene, Visit
from cbr_tracker_ros.evaluation.metrics import Run
from cbr_tracker_ros.evaluation.report import Claim, Pictures, Plot, Section, Table, Text, write_report
from cbr_tracker_ros.evaluation.sequences import find_sequences

FRAMES = 24


def write_sequence(folder, name="{:04}.png"):
    """A face crosses the picture and is gone for the last four frames."""
    scene = Scene([Visit(0, grace_hopper(), [Mark(0, 0.3, 0.5, 0.3), Mark(0.66, 0.6, 0.5, 0.35)])], 0.8, (160, 120))
    (folder / "img").mkdir(parents=True)
    for number, frame in enumerate(scene, start=1):
        (folder / "img" / name.format(number)).write_bytes(cv2.imencode(".png", frame)[1].tobytes())
    truth = [scene.truth(index).get(0, [np.nan] * 4) for index in range(FRAMES)]
    np.savetxt(folder / "groundtruth_rect.txt", truth, "%.2f", ",")
    return folder


@pytest.fixture(autouse=True)
def in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def scores_of(folder, capsys):
    assert main(["evaluate", str(folder), "--tracker", "cbr", "--json"]) == 0
    return json.loads(capsys.readouterr().out)["cbr"]


def test_scores_of_a_run_worked_by_hand():
    box, absent = Box(0, 0, 10, 10), [np.nan] * 4
    truth = np.array([box, (0, 0, 10, 19), (50, 0, 10, 10), absent], float)
    states = [State.TRACKING, State.TRACKING, State.LOST, State.TRACKING]
    scores = Run(truth, [Result(box, 1, state) for state in states], [0.001, 0.002, 0.003]).scores()
    assert scores == pytest.approx(((20 + 11) / 63, 2 / 3, (1 + 10 / 19) / 3, 1 / 4, 2))


def test_prints_tables_and_writes_plots(tmp_path, capsys):
    write_sequence(tmp_path / "videos" / os.fsdecode(b"walk \xe9"))
    assert main(["evaluate", "videos", "--tracker", "cbr", "--tracker", "two_frame"]) == 0
    printed = capsys.readouterr().out
    assert all(word in printed for word in ("walk", "two_frame", "success AUC", "precision", "long-term F", "ms"))
    assert Path("evaluation.html").read_text().count("data:image/png") == 2


def test_untidy_names_give_the_same_scores(tmp_path, capsys):
    tidy, untidy = write_sequence(tmp_path / "tidy"), write_sequence(tmp_path / "vidéo 2", "{}.PNG")
    (untidy / "img" / "Thumbs.db").write_bytes(b"\0")
    first, second = scores_of(tidy, capsys), scores_of(untidy, capsys)
    assert first["auc"] > 0.8
    assert first | {"ms": 0} == second | {"ms": 0}


@pytest.mark.parametrize("rows", [FRAMES - 5, FRAMES + 1])
def test_truth_of_another_length_is_an_error_with_both_counts(rows, tmp_path, capsys):
    (write_sequence(tmp_path / "walk") / "groundtruth_rect.txt").write_text("30,40,30,36\n" * rows)
    assert main(["evaluate", "walk", "--tracker", "cbr"]) == 1
    assert f"has {FRAMES} frames, but its ground truth has {rows} rows" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["evaluate", "."], "no groundtruth_rect.txt"),
        (["evaluate", "nowhere"], "nowhere"),
        (["evaluate", ".", "--out", "groundtruth_rect.txt"], "must end in .html"),
        (["reproduce", "drift", "--data", ".", "--out", "nowhere/report.html"], "cannot write"),
        (["reproduce", "drift"], "CBR_TRACKER_DATA"),
    ],
)
def test_refuses_with_the_cause(words, cause, capsys, monkeypatch):
    monkeypatch.delenv("CBR_TRACKER_DATA", raising=False)
    assert main(words) == 1
    assert cause in capsys.readouterr().err


def test_each_truth_file_of_a_video_is_a_sequence(tmp_path):
    truth = write_sequence(tmp_path / "Jogging") / "groundtruth_rect.txt"
    truth.with_suffix(".1.txt").write_text(truth.read_text())
    truth.rename(truth.with_suffix(".2.txt"))
    assert [sequence.name for sequence in find_sequences(tmp_path)] == ["Jogging.1", "Jogging.2"]


def test_agrees_with_the_yardstick(tmp_path, capsys):
    path = Path(os.environ.get("CBR_TRACKER_YARDSTICK", ""), "scoring.py")
    if not path.is_file():
        pytest.skip("CBR_TRACKER_YARDSTICK does not name the yardstick")
    spec = importlib.util.spec_from_file_location("scoring", path)
    scoring = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(scoring)
    tracker, folder = create_tracker("cbr"), write_sequence(tmp_path / "walk")

    class Adapted:
        init = tracker.init

        def update(self, frame):
            result = tracker.update(frame)
            return result.state == "tracking", result.box, result.confidence

    theirs, ours = scoring.score(Adapted(), *scoring.load(folder)), scores_of(folder, capsys)
    for metric in ("auc", "f", "silent"):
        assert ours[metric] == pytest.approx(theirs[metric], abs=0.005)


@pytest.mark.parametrize("experiment", ["maintenance", "confidence", "drift", "speed"])
def test_reproduce_judges_each_claim(experiment, tmp_path, capsys):
    write_sequence(tmp_path / "face" / "walk")
    assert main(["reproduce", experiment, "--data", "."]) == 0
    page, printed = Path("report.html").read_text(), capsys.readouterr().out
    assert page.count("Claim:") == printed.count(" here. ") > 0
    assert "data:image/png" in page


def test_reproduce_says_when_a_claim_does_not_hold(tmp_path, capsys):
    write_sequence(tmp_path / "face" / "walk")  # the shipped cases cover this face, so maintenance has nothing to add
    assert main(["reproduce", "maintenance", "--data", "."]) == 0
    assert "Does not hold here. Maintenance improves tracking." in capsys.readouterr().out


def test_reproduce_skips_what_has_no_data_or_no_networks(tmp_path, monkeypatch, capsys):
    assert main(["reproduce", "all", "--data", "."]) == 1
    out, err = capsys.readouterr()
    assert (out.count("Not measured") >= 7, "nothing could be measured" in err) == (True, True)

    write_sequence(tmp_path / "face" / "walk")
    monkeypatch.setenv("CBR_TRACKER_MODELS", str(tmp_path))
    assert main(["reproduce", "all", "--data", "."]) == 0
    assert capsys.readouterr().out.count("Not measured: recognising people needs") == 2
    assert "figure 6" in Path("report.html").read_text()


def test_users_text_stays_text_in_a_report():
    text = '<script>$\\x$ & "on'
    blocks = [
        Text(text),
        Claim(text, text, True),
        Table(text, [text], [[text]]),
        Plot(text, text, text, {text: ([0, 1], [0, 1])}),
        Pictures(text, [(text, np.zeros((4, 4), np.uint8))]),
    ]
    write_report(Path("page.html"), text, [Section(text, blocks)])
    page = Path("page.html").read_text()
    assert "<script" not in page
    assert '"on' not in page
    assert "&lt;script&gt;" in page


def test_a_plot_without_a_range_shows_values_far_from_zero():
    rising, falling = (Plot("size", "x", "y", {"line": ([0, 1], y)}).html() for y in ([164, 200], [200, 164]))
    assert rising != falling
