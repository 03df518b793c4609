"""Runs the example of docs/several-people.md as it stands."""

import re
from pathlib import Path

from cbr_tracker_ros.core.identity.embedder import create_embedder

PAGE = (Path(__file__).parents[2] / "docs/several-people.md").read_text()


def test_the_example_tracks_the_demos_face_to_the_end(capsys):
    exec(re.search("```python\n(.*?)```", PAGE, re.DOTALL)[1])
    frame, target_id, state = capsys.readouterr().out.splitlines()[-1].split()[:3]
    assert (frame, state) == ("299", "tracking")
    assert (target_id == "1") == (create_embedder() is not None)
