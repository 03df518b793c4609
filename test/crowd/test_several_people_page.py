"""Runs the example of docs/several-people.md as it stands."""

import re
from pathlib import Path

from cbr_tracker_ros.core.identity.embedder import create_embedder

PAGE = (Path(__file__).parents[2] / "docs/several-people.md").read_text()


def test_the_example_tracks_the_demos_face_to_the_end(capsys):
    exec(re.search("```python\n(.*?)```", PAGE, re.DOTALL)[1])
    known_again = create_embedder() is not None
    assert capsys.readouterr().out.splitlines()[-1].split()[:3] == ["299", "1" if known_again else "2", "tracking"]
