"""`cbr-track people`, as a user runs it."""

import csv
import io

import cv2
import numpy as np
import pytest

from cbr_tracker_ros.cli.main import main
from cbr_tracker_ros.cli.rows import RowWriter
from cbr_tracker_ros.core import Box, Result, State
from cbr_tracker_ros.core.crowd.targets import Target, Targets
from cbr_tracker_ros.core.drawing import annotated
from cbr_tracker_ros.core.scenes.portraits import eileen_collins, grace_hopper


@pytest.fixture
def people(shared_models, tmp_path, monkeypatch, capsys, caplog):
    """Runs an action in a folder of photographs. Returns its CSV rows, or else its complaints."""
    monkeypatch.setenv("ROS_HOME", str(tmp_path / "ros"))
    monkeypatch.chdir(tmp_path)
    grace, eileen = (each.picture[..., :3] for each in (grace_hopper(), eileen_collins()))
    x, y, w, h = map(int, grace_hopper().face)
    both = np.hstack([cv2.resize(each, (400, 440)) for each in (grace, eileen)])
    pictures = {"grace": grace, "eileen": eileen, "both": both, "wall": np.full((90, 1), 200, np.uint8)}
    pictures |= {"tight": grace[y : y + h, x : x + w], "huge": cv2.resize(eileen, None, fx=12, fy=12)}
    for name, picture in pictures.items():
        cv2.imwrite(f"{name}.jpg", picture)

    def run(*words, status=0):
        caplog.clear()
        assert main(["people", *words]) == status
        out, err = capsys.readouterr()
        return caplog.text + err if status else list(csv.DictReader(io.StringIO(out)))

    return run


def test_one_tight_crop_is_enough_to_be_named_beside_a_stranger(people):
    people("add", "Grace", "tight.jpg")
    grace, stranger = people("identify", "./both.jpg", "wall.jpg")
    assert list(grace) == ["file", "x", "y", "w", "h", "person", "name", "confidence"]
    assert (grace["file"], grace["name"], grace["person"]) == ("./both.jpg", "Grace", people("list")[0]["person"])
    assert float(grace["x"]) < 400 < float(stranger["x"])
    assert (stranger["person"], stranger["name"]) == ("", "")


def test_a_folder_is_enrolled_but_for_its_bad_photographs(people, tmp_path):
    for name, photos in {"=1+1": ["grace", "both"], "アイリーン": ["huge"]}.items():
        (tmp_path / "staff" / name).mkdir(parents=True)
        (tmp_path / "staff" / name / "Thumbs.db").touch()
        for photo in photos:
            (tmp_path / "staff" / name / f"{photo}.jpg").symlink_to(tmp_path / f"{photo}.jpg")
    assert "1 of 3 photographs" in people("add", "--folder", "staff", status=1)
    assert [row["name"] for row in people("identify", "tight.jpg", "eileen.jpg")] == ["'=1+1", "アイリーン"]


def test_in_a_folder_nobody_is_left_out_in_silence(people, tmp_path):
    for path in ("Grace/2024/a.JPG", "loose.jpg", "Bo/notes.txt", "Grace/a.JPG:Zone.Identifier", "__MACOSX/._a.jpg"):
        (tmp_path / "staff" / path).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "staff" / path).symlink_to(tmp_path / "grace.jpg")
    complaints = people("add", "--folder", "staff", status=1)
    for complaint in ("loose.jpg': it has no name", "Bo': it is a folder with no photograph", "2 of 3"):
        assert complaint in complaints
    assert [row["name"] for row in people("list")] == ["Grace"]


@pytest.mark.parametrize("turns", [1, 2, 3])
def test_a_photograph_may_lie_on_its_side_or_upside_down(people, turns):
    cv2.imwrite("turned.jpg", np.rot90(cv2.imread("grace.jpg"), turns))
    people("add", "Grace", "turned.jpg")
    assert [row["name"] for row in people("identify", "both.jpg")] == ["Grace", ""]


def test_rename_merge_and_forget_by_key_or_name(people):
    people("add", "Grace", "grace.jpg", "tight.jpg")
    people("add", "Eileen", "eileen.jpg")
    people("rename", people("list")[0]["person"], "Collins")
    assert [(row["name"], row["cases"]) for row in people("list")] == [("Collins", "1"), ("Grace", "2")]
    people("merge", "Collins", "Grace")
    assert [(row["name"], row["cases"]) for row in people("list")] == [("Grace", "3")]
    people("forget", "Grace")
    assert people("list") == []


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("add Bo wall.jpg", "no face"),
        ("add Bo both.jpg", "several faces (2)"),
        ("add Bo tight.jpg", "belongs to another name, 'Grace'"),
        ("add Grace eileen.jpg", "unlike that of 'Grace'"),
        ("add Bo missing.jpg", "missing.jpg"),
        ("add Bo", "either a NAME and photographs"),
        ("add --folder ros/cbr_tracker_ros", "a folder of photographs for each name"),
        ("identify grace.jpg --casebase typo.db", "no case base at typo.db"),
        ("rename Bo Cy", "no person 'Bo'"),
        ("merge Grace Grace", "one person already"),
    ],
)
def test_bad_input_is_named_and_changes_nothing(people, words, message):
    people("add", "Grace", "grace.jpg")
    before = people("list")
    assert message in people(*words.split(), status=1)
    assert people("list") == before


def test_without_the_network_it_says_how_to_get_it(people, tmp_path, monkeypatch):
    monkeypatch.setenv("CBR_TRACKER_MODELS", str(tmp_path))
    assert "error: recognising people needs" in people("add", "Grace", "grace.jpg", status=1)


def target_named(name, box=Box(20, 30, 40, 40)):  # noqa: B008
    return Target(1, Result(box, 1.0, State.TRACKING), person="a1", name=name)


@pytest.mark.parametrize(
    ("as_json", "ending"),
    [(False, ',a1,"\'@x,""y""",0.0\n'), (True, '"name": "@x,\\"y\\"", "person_confidence": 0.0}\n')],
)
def test_a_name_stays_text_in_the_rows(as_json, ending):
    RowWriter(stream := io.StringIO(), as_json=as_json).write(0, [target_named('@x,"y"')])
    assert stream.getvalue().endswith(ending)


@pytest.mark.parametrize("box", [Box(20, 30, 40, 40), Box(-30, 100, 200, 200)])
def test_the_annotated_image_spells_names_beyond_ascii(box):
    targets = [target_named(name * 30, box) for name in ("Ян", "Юл")]
    first, second = (annotated(np.zeros((120, 160), np.uint8), Targets([each], each)) for each in targets)
    assert (first != second).any()


def test_a_name_that_no_font_can_spell_is_drawn_as_the_key():
    targets = [target_named(name) for name in ("\U000e0041", "")]
    first, second = (annotated(np.zeros((120, 160), np.uint8), Targets([each], each)) for each in targets)
    assert (first == second).all()
