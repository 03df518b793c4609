"""Runs the example of docs/several-people.md as it stands."""

import re
from pathlib import Path

PAGE = (Path(__file__).parents[2] / "docs/several-people.md").read_text()


def test_the_example_tracks_the_demos_face_to_the_end(capsys):
    exec(re.search("```python\n(.*?)```", PAGE, re.DOTALL)[1])
    assert capsys.readouterr().out.splitlines()[-1].split()[:3] == ["299", "1", "tracking"]
