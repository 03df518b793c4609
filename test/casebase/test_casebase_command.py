"""`cbr-track casebase`, as a user runs it."""

import pytest
from made_up import SHIPPED, learned, on_disk, teach

from cbr_tracker_ros.cli.main import main
from cbr_tracker_ros.core.casebase.manager import Manager
from cbr_tracker_ros.core.casebase.store import default_path


@pytest.fixture
def casebase(tmp_path, monkeypatch, capsys):
    """Runs an action in an empty folder, with the default store inside it, and returns what it printed."""
    monkeypatch.setenv("ROS_HOME", str(tmp_path / "ros"))
    monkeypatch.chdir(tmp_path)

    def run(*words, status=0):
        assert main(["casebase", *map(str, words)]) == status
        return "".join(capsys.readouterr())

    return run


def test_list_export_forget_import_prune_and_reset(casebase):
    seen = teach(Manager(path=default_path()), 0, [0, 1, 2])
    rows = [line.split() for line in casebase("list").splitlines()[1:]]
    assert len(rows) == SHIPPED + 3
    assert "Wrote 3 learned cases" in casebase("export", "copy.db")
    assert "removed 1" in casebase("forget", "--case", rows[-1][0])
    assert "removed 2" in casebase("forget", "--person", rows[-1][-1])
    assert on_disk(default_path().parent, seen) == 0
    assert "added 3 cases" in casebase("import", "copy.db")
    assert "removed 0" in casebase("prune")
    assert "removed 1" in casebase("prune", "--max-cases", SHIPPED + 2)
    assert f"now {SHIPPED} cases" in casebase("reset")
    assert len(casebase("list", "--casebase", "copy.db").splitlines()) == 1 + SHIPPED + 3


def test_looking_makes_no_store(casebase, tmp_path):
    casebase("list")
    casebase("show")
    assert [path.name for path in tmp_path.iterdir()] == ["casebase.html"]


@pytest.mark.parametrize("networks", [True, False])
def test_update_learns_the_face_in_a_video(casebase, shared_data, networks, tmp_path, monkeypatch):
    if not networks:
        monkeypatch.setenv("CBR_TRACKER_MODELS", str(tmp_path))
    video = next(path for path in (shared_data / "face" / "Jumping").iterdir() if path.suffix != ".txt")
    assert "reviewing" in casebase("update", video)
    assert learned(Manager(path=default_path()))


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("forget --case 99999", "no case 99999"),
        ("forget --cluster 1 --casebase typo.db", "no case base at typo.db"),
        ("import missing.db", "missing.db"),
        ("import empty.db", "it is empty"),
        ("import .", "not a file"),
        ("list --casebase notes.txt", "damaged"),
        ("export notes.txt", "exists already"),
        ("show --out notes.txt", "must end in .html"),
        ("show --out nowhere/page.html", "no folder nowhere"),
        ("prune --max-cases -1", "max_cases"),
        ("update missing.mp4", "missing.mp4"),
        ("build . --out notes.txt", "must end in .npz"),
        ("build nowhere", "nowhere"),
    ],
)
def test_bad_input_gets_one_line_and_changes_nothing(casebase, tmp_path, words, message):
    (tmp_path / "empty.db").touch()
    (tmp_path / "notes.txt").write_text("notes")
    (line,) = casebase(*words.split(), status=1).splitlines()
    assert message in line
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"empty.db": "", "notes.txt": "notes"}
