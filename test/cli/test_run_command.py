import csv
import functools
import io
import json
import os
import signal
import subprocess
import sys
import time

import cv2
import numpy as np
import pytest
from footage import film

from benchmarks.rig.bags import jpeg, record
from benchmarks.rig.cameras import PASSWORD, Camera
from cbr_tracker_ros.cli.main import main
from cbr_tracker_ros.cli.pipeline import Pipeline
from cbr_tracker_ros.core import Box
from cbr_tracker_ros.core.casebase.manager import Manager
from cbr_tracker_ros.core.scenes.people import audience
from cbr_tracker_ros.core.scenes.portraits import eileen_collins, grace_hopper
from cbr_tracker_ros.core.video.source import open_source
from cbr_tracker_ros.core.video.writer import VideoWriter

COMMAND = [sys.executable, "-c", "from cbr_tracker_ros.cli.main import main; raise SystemExit(main())"]


@pytest.fixture(scope="module")
def scene():
    return audience([[grace_hopper()], [eileen_collins()]], 2, (480, 360))


def filmed(frames, path):
    with VideoWriter(path, 30) as writer:
        for frame in frames:
            writer.write(frame)
    return path


@pytest.fixture(scope="module")
def video(scene, tmp_path_factory):
    return filmed(scene, tmp_path_factory.mktemp("run") / "two people.mp4")


@pytest.fixture(scope="module")
def rocking(scene):
    """Frames in which the first person tilts to and fro, so that there are new views to learn."""
    frame, centre = scene.frame(0), scene.truth(0)[0].centre
    angles = 25 * np.sin(np.linspace(0, 2 * np.pi, 60, endpoint=False))
    return [cv2.warpAffine(frame, cv2.getRotationMatrix2D(centre, angle, 1), scene.size) for angle in angles]


@pytest.fixture(scope="module")
def long_video(rocking, tmp_path_factory):
    return filmed(rocking * 20, tmp_path_factory.mktemp("run") / "long.mp4")


@pytest.fixture(scope="module")
def unknown_target(scene):
    """No case of an object is shipped."""
    return ["--box", box_text(scene.truth(0)[0]), "--target", "object"]


def run(*arguments):
    return main(["run", *map(str, arguments)])


def box_text(box):
    return ",".join(map(str, box))


def box_of(row):
    return Box(*(float(row[key]) for key in "xywh"))


def rows_of(text):
    return list(csv.DictReader(io.StringIO(text)))


def frames_in(path):
    with open_source(str(path)) as source:
        return sum(1 for _ in source)


def test_a_box_gives_one_row_a_frame_on_that_face(scene, video, tmp_path):
    out, annotated = tmp_path / "rows.csv", tmp_path / "annotated.mp4"
    assert run(video, "--box", box_text(scene.truth(0)[1]), "--out", out, "--video", annotated) == 0
    assert out.read_text().startswith("frame,id,x,y,w,h,confidence,state,case_id,person,name,person_confidence\n")
    rows = rows_of(out.read_text())
    assert [int(row["frame"]) for row in rows] == list(range(len(scene)))
    assert all(box_of(row).overlap(scene.truth(number)[1]) > 0.5 for number, row in enumerate(rows))
    assert frames_in(annotated) == len(scene)


def test_without_a_box_each_face_gets_an_id(scene, video, tmp_path):
    assert run(video, "--out", tmp_path / "rows.jsonl") == 0
    rows = [json.loads(line) for line in (tmp_path / "rows.jsonl").read_text().splitlines()]
    for person in (0, 1):
        own = [row for row in rows if box_of(row).overlap(scene.truth(row["frame"])[person]) > 0.4]
        assert len({row["id"] for row in own}) == 1
        assert sum(row["state"] == "tracking" for row in own) > 0.8 * len(scene)


def test_a_box_may_begin_left_of_the_image_and_rows_go_to_standard_output(scene, video, capsys):
    assert run(video, "--box", "-10,100,80,80", "--target", "object") == 0
    assert len(rows_of(capsys.readouterr().out)) == len(scene)


def test_the_case_base_keeps_what_was_learned_for_the_next_run(rocking, unknown_target, tmp_path, capsys):
    video, first_cases = filmed(rocking, tmp_path / "rocking.mp4"), []
    for _ in range(2):
        assert run(video, *unknown_target, "--casebase", tmp_path / "cases.db") == 0
        first_cases.append(rows_of(capsys.readouterr().out)[0]["case_id"])
    assert first_cases[0] == "" != first_cases[1]


def test_a_box_stores_no_bystander(shared_models, scene, video, tmp_path, capsys):
    for box, people in ((["--box", box_text(scene.truth(0)[1])], 1), ([], 2)):
        assert run(video, *box, "--casebase", tmp_path / "cases.db") == 0
        keys = {row["person"] for row in rows_of(capsys.readouterr().out)} - {""}
        assert keys == set(Manager(path=tmp_path / "cases.db").contents.people)
        assert len(keys) == people


def test_rows_name_the_enrolled_and_no_stranger_need_be_stored(shared_models, scene, video, tmp_path, capsys):
    store = ["--casebase", str(tmp_path / "cases.db")]
    cv2.imwrite(photograph := str(tmp_path / "grace.png"), grace_hopper().picture[..., :3])
    assert main(["people", "add", "Грейс", photograph, *store]) == 0
    capsys.readouterr()
    assert run(video, "--no-learn-strangers", *store) == 0
    grace, stranger = sorted(rows_of(capsys.readouterr().out)[-2:], key=lambda row: float(row["x"]))
    assert (grace["name"], float(grace["person_confidence"]) > 0.9) == ("Грейс", True)
    assert (stranger["person"], stranger["name"], float(stranger["person_confidence"])) == ("", "", 0)
    assert list(Manager(path=tmp_path / "cases.db").contents.people) == [grace["person"]]


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        (["--box", "10,10,0,5"], "(10, 10, 0, 5)"),
        (["--box", "900,10,20,20"], "outside"),
        (["--box", "1,2,3"], "four numbers"),
        (["--target", "object"], "--box"),
        (["--max-targets", "0"], "max_targets"),
        (["--video", "annotated.gif"], ".mp4"),
        (["--video", "nowhere/annotated.mp4"], "nowhere"),
    ],
)
def test_bad_input_gets_one_line_and_spares_an_earlier_result(video, tmp_path, capsys, arguments, named):
    (tmp_path / "rows.csv").write_text("earlier")
    assert run(video, "--out", tmp_path / "rows.csv", *arguments) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert named in line
    assert (tmp_path / "rows.csv").read_text() == "earlier"


@pytest.mark.parametrize(("folder", "file"), [("a.mp4", "a.csv"), ("a.csv", "a.mp4")])
def test_a_folder_as_one_output_spares_the_other(video, tmp_path, capsys, folder, file):
    (tmp_path / folder).mkdir()
    (tmp_path / file).write_text("earlier")
    assert run(video, "--out", tmp_path / "a.csv", "--video", tmp_path / "a.mp4") == 1
    assert f"{folder} is a folder" in capsys.readouterr().err
    assert (tmp_path / file).read_text() == "earlier"


def test_names_need_not_be_utf8_and_a_tilde_is_the_home_folder(scene, video, tmp_path):
    name = os.fsdecode(b"caf\xe9")
    (tmp_path / f"{name}.mp4").symlink_to(video)
    start = functools.partial(subprocess.run, env=os.environ | {"HOME": str(tmp_path)}, check=True)
    outputs = [f"--out=~/{name}.csv", f"--video=~/{name}.avi", f"--casebase=~/{name}.db"]
    start([*COMMAND, "run", f"~/{name}.mp4", *outputs])
    assert "tracking" in (tmp_path / f"{name}.csv").read_text()
    assert frames_in(tmp_path / f"{name}.avi") == len(scene)
    update = start([*COMMAND, "casebase", "update", f"~/{name}.mp4", outputs[-1]], stdout=subprocess.PIPE)
    assert update.stdout.startswith(b"~/caf\xe9.mp4: ")
    assert (tmp_path / f"{name}.db").exists()


def test_an_odd_size_keeps_its_pixels_with_standard_output_closed(scene, tmp_path):
    source = filmed([cv2.resize(scene.frame(0), (321, 241))] * 3, tmp_path / "odd.avi")
    command = ["sh", "-c", '"$@" >&-', "sh", *COMMAND, "run", source, "--video", tmp_path / "a.mp4"]
    assert b"Traceback" not in subprocess.run(command, stderr=subprocess.PIPE, check=True).stderr
    with open_source(str(tmp_path / "a.mp4")) as annotated:
        assert [frame.shape for frame in annotated] == [(241, 321, 3)] * 3


@pytest.mark.parametrize("storage", ["MCAP", "SQLITE3"])
def test_a_bag_is_tracked_and_learned_from(scene, tmp_path, capsys, storage):
    images = [("/eye/compressed", 5 + number / 30, jpeg(frame)) for number, frame in enumerate(scene)]
    bag = record(tmp_path / "bag", [("/rear/compressed", 5, jpeg(0 * scene.frame(0))), *images], storage)
    assert run(bag, "--topic", "/eye") == 0
    last = [row for row in rows_of(capsys.readouterr().out) if int(row["frame"]) == len(scene) - 1]
    assert all(any(box_of(row).overlap(box) > 0.4 for row in last) for box in map(scene.truth(59).__getitem__, (0, 1)))
    assert main(["casebase", "update", str(bag), "--topic", "/eye", "--casebase", str(tmp_path / "cases.db")]) == 0
    assert (tmp_path / "cases.db").exists()


@pytest.mark.parametrize("command", [["run"], ["casebase", "update"]])
def test_the_tracker_is_given_the_videos_own_times(tmp_path, monkeypatch, command):
    times, step = [], Pipeline.step
    monkeypatch.setattr(Pipeline, "step", lambda *given: times.append(given[-1]) or step(*given))
    video = film(tmp_path / "a.mkv", "mjpeg", [0, 1, 2, 10, 60])
    assert main([*command, str(video), "--casebase", str(tmp_path / "cases.db")]) == 0
    assert times == pytest.approx([0, 0.04, 0.08, 0.4, 2.4])


@pytest.mark.parametrize("scheme", ["http", "rtsp"])
def test_a_network_camera_is_tracked_until_a_signal_even_while_it_is_away(scene, scheme):
    with Camera(scheme, list(scene)) as camera:
        command = [*COMMAND, "run", camera.address]
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as job:
            assert any("tracking" in line for line in job.stdout)
            camera.state = "off"
            told = next(line for line in job.stdout if "trying again" in line)
            job.terminate()
            told += job.stdout.read()
    assert job.returncode == 130
    assert camera.name in told
    assert PASSWORD not in told
    assert "Traceback" not in told


@pytest.mark.parametrize("link", ["symlink_to", "hardlink_to"])
@pytest.mark.parametrize(("option", "name"), [("--video", "a.mp4"), ("--out", "a.csv"), ("--casebase", "a.db")])
def test_never_overwrites_its_source(video, tmp_path, capsys, link, option, name):
    before = video.read_bytes()
    getattr(tmp_path / name, link)(video)
    assert run(video, option, tmp_path / name) == 1
    assert "would overwrite the source" in capsys.readouterr().err
    assert video.read_bytes() == before


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_leaves_whole_files_with_all_that_was_done(long_video, unknown_target, tmp_path, stop):
    out, annotated, cases = tmp_path / "rows.csv", tmp_path / "annotated.mp4", tmp_path / "cases.db"
    command = [*COMMAND, "run", long_video, *unknown_target, "--out", out, "--video", annotated, "--casebase", cases]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as job:
        while job.poll() is None and not (out.exists() and out.stat().st_size > 3000):
            time.sleep(0.01)
        job.send_signal(stop)
        errors = job.stderr.read()
    assert job.returncode == 130
    assert "Traceback" not in errors
    assert int(rows_of(out.read_text())[-1]["frame"]) + 1 == frames_in(annotated) < frames_in(long_video)
    assert Manager(path=cases).status().people > 0


def test_a_reader_that_leaves_early_causes_no_error_message(long_video):
    with subprocess.Popen([*COMMAND, "run", long_video], stdout=subprocess.PIPE, stderr=subprocess.PIPE) as job:
        job.stdout.readline()
        job.stdout.close()
        assert b"pipe" not in job.stderr.read()
    assert job.returncode == 128 + signal.SIGPIPE


def test_a_terminal_shows_the_progress(scene, video, tmp_path):
    screen, terminal = os.openpty()
    with open(screen, "rb", buffering=0) as shown, open(terminal, "wb") as errors:
        subprocess.run([*COMMAND, "run", video, "--out", tmp_path / "rows.csv"], stderr=errors, check=True)
        errors.close()
        assert f"/{len(scene)} ".encode() in shown.read(4096)


def test_help_loads_nothing_slow():
    code = "import sys; from cbr_tracker_ros.cli.main import create_parser; create_parser(); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"cv2", "matplotlib", "numba", "onnxruntime", "pgmpy", "scipy"} & set(loaded)


@pytest.mark.parametrize("name", ["photo.jpg", "one frame.mp4"])
def test_a_single_picture_gives_a_row_for_each_face(scene, tmp_path, capsys, name):
    cv2.imwrite(str(tmp_path / "photo.jpg"), scene.frame(0))
    filmed([scene.frame(0)], tmp_path / "one frame.mp4")
    assert run(tmp_path / name) == 0
    rows = sorted(rows_of(capsys.readouterr().out), key=box_of)
    assert [(row["frame"], row["state"]) for row in rows] == [("0", "tracking")] * 2
    assert all(box_of(row).overlap(scene.truth(0)[person]) > 0.4 for person, row in enumerate(rows))
