"""Runs the examples of docs/without-ros.md as they stand."""

import itertools
import re
import shlex
from pathlib import Path

import pytest

from cbr_tracker_ros.cli.main import main
from cbr_tracker_ros.core.scenes.demo import demo_scene
from cbr_tracker_ros.core.video.writer import VideoWriter

PAGE = (Path(__file__).parents[2] / "docs/without-ros.md").read_text()
FRAMES = 30


def example(language):
    return re.search(f"```{language}\n(.*?)```", PAGE, re.DOTALL)[1]


@pytest.fixture(autouse=True)
def video(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with VideoWriter("video.mp4", 30) as writer:
        for frame in itertools.islice(demo_scene(), FRAMES):
            writer.write(frame)


@pytest.mark.parametrize("command", example("sh").splitlines())
def test_each_command_tracks(command):
    words = shlex.split(command, comments=True)
    assert main(words[1:]) == 0
    assert Path(words[words.index("--out") + 1]).read_text().count("tracking") > 0.8 * FRAMES


def test_the_python_example_follows_the_face(capsys):
    exec(example("python"))
    x, y, _ = map(float, capsys.readouterr().out.splitlines()[-1].split())
    assert (x, y) == pytest.approx(demo_scene().truth(FRAMES - 1)[0].centre, abs=20)
