import re
from pathlib import Path

from cbr_tracker_ros.core import TargetKind
from cbr_tracker_ros.core.casebase.cases import CaseBase
from cbr_tracker_ros.core.casebase.link import CaseLink
from cbr_tracker_ros.core.scenes.demo import demo_scene
from cbr_tracker_ros.core.trackers.base import Parts

PAGE = Path(__file__).parents[2] / "docs/adding-a-tracker.md"


def test_the_example_tracker_follows_a_face():
    names, scene = {}, demo_scene()
    exec(re.search("```python\n(.*?)```", PAGE.read_text(), re.DOTALL)[1], names)
    tracker = names["FirstViewTracker"](Parts(TargetKind.FACE, CaseLink(CaseBase.of([]))))
    tracker.init(scene.frame(0), scene.truth(0)[0])

    result = [tracker.update(scene.frame(index)) for index in range(1, 31)][-1]

    assert result.state == "tracking"
    assert result.box.overlap(scene.truth(30)[0]) > 0.7
