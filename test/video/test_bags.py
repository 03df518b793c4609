import os
import sys

import numpy as np
import pytest
from footage import damage, number_of, numbered_frame

from benchmarks.rig.bags import TYPES, jpeg, raw, record
from cbr_tracker_ros.core.video.source import open_source

DEPTH = np.full((64, 128), 1500, np.uint16)


def camera(topic, numbers, encode=raw):
    return [(topic, 100 + number / 10, encode(numbered_frame(number))) for number in numbers]


def numbers_in(path, topic=""):
    with open_source(str(path), topic) as source:
        return [number_of(frame) for frame in source]


@pytest.mark.parametrize("encode", [raw, jpeg])
@pytest.mark.parametrize(
    ("storage", "compression"), [("MCAP", None), ("MCAP", "STORAGE"), ("SQLITE3", None), ("SQLITE3", "FILE")]
)
def test_a_bag_gives_its_frames(tmp_path, storage, compression, encode):
    bag = record(tmp_path / "é bag", camera("/eye", range(20), encode), storage, compression)
    with open_source(str(bag)) as source:
        assert (source.count, source.fps, source.live) == (20, pytest.approx(10), False)
        assert [number_of(frame) for frame in source] == list(range(20))


@pytest.mark.parametrize(("storage", "pattern"), [("MCAP", "*.mcap"), ("SQLITE3", "*.db3")])
def test_a_bag_without_metadata_is_read_by_its_files_name(tmp_path, storage, pattern):
    bag = record(tmp_path / "bag", camera("/eye", range(3)), storage)
    (bag / "metadata.yaml").unlink()
    with pytest.raises(ValueError, match="name one of its files"):
        numbers_in(bag)
    assert numbers_in(next(bag.glob(pattern))) == [0, 1, 2]


def test_a_bags_folder_may_have_any_name(tmp_path):
    bag = record(tmp_path / "bag", camera("/eye", range(3)), "SQLITE3")
    assert numbers_in(bag.rename(tmp_path / os.fsdecode(b"caf\xe9 #1 100%41?"))) == [0, 1, 2]


def test_a_bags_encodings_are_read_as_the_nodes_read_them(tmp_path):
    frame = numbered_frame(7)
    with open_source(str(record(tmp_path / "bag", [("/eye", 1, raw(frame[..., ::-1], encoding="rgb8"))]))) as source:
        assert np.array_equal(next(iter(source)), frame)


@pytest.mark.parametrize(
    ("stamps", "expected"),
    [([50, 50.1, 50.2, 53], [0, 0.1, 0.2, 3]), ([0, 0, 0, 50], [0, 1, 2, 3]), ([50, 50.1, 7, 7.1], [0, 0.1, 1.1, 1.2])],
    ids=["stamped", "zero", "looping"],
)
def test_times_follow_the_stamps_or_else_the_recorder(tmp_path, stamps, expected):
    messages = [("/eye", 100 + number, raw(numbered_frame(0), stamp)) for number, stamp in enumerate(stamps)]
    with open_source(str(record(tmp_path / "bag", messages))) as source:
        assert [seconds for _, seconds in source.timed()] == pytest.approx(expected)


def test_one_camera_is_found_among_its_depth_its_compressed_copy_and_other_topics(tmp_path):
    others = [
        ("/a/aligned", 100, raw(DEPTH, encoding="16UC1")),
        ("/say", 100, TYPES.types["std_msgs/msg/String"]("hi")),
    ]
    copy = camera("/depth_camera/rgb/compressed", [0, 2], jpeg)
    assert numbers_in(record(tmp_path / "bag", others + copy + camera("/depth_camera/rgb", range(3)))) == [0, 1, 2]


def test_among_several_cameras_the_topic_chooses(tmp_path):
    bag = record(tmp_path / "bag", camera("/left", [1]) + camera("/right/compressed", [2], jpeg))
    assert [numbers_in(bag, topic) for topic in ("/left", "right", "/right/compressed")] == [[1], [2], [2]]
    for topic in ("", "/middle"):
        with pytest.raises(ValueError, match="--topic one of /left, /right/compressed"):
            numbers_in(bag, topic)


def test_a_bag_without_images_is_refused(tmp_path):
    with pytest.raises(ValueError, match="holds no Image"):
        numbers_in(record(tmp_path / "bag", [("/say", 1, TYPES.types["std_msgs/msg/String"]("hi"))]))


@pytest.mark.parametrize("bad", [raw(numbered_frame(2), encoding="sepia"), b"\0\1\0\0cut"], ids=["encoding", "bytes"])
def test_frames_after_a_bad_message_keep_their_numbers(tmp_path, caplog, bad):
    messages = [*camera("/eye", [1]), ("/eye", 100.2, bad), *camera("/eye", [3])]
    assert numbers_in(record(tmp_path / "bag", messages)) == [1, 0, 3]
    assert "damaged at frame 1" in caplog.text


@pytest.mark.parametrize(("storage", "pattern"), [("MCAP", "*.mcap"), ("SQLITE3", "*.db3")])
def test_a_cut_off_bag_is_refused_by_name(tmp_path, storage, pattern):
    (file,) = record(tmp_path / "bag", camera("/eye", range(20)), storage).glob(pattern)
    file.write_bytes(file.read_bytes()[: file.stat().st_size // 2])
    with pytest.raises(ValueError, match=f"bag {file}"):
        numbers_in(file)


def test_a_damaged_chunk_is_an_error_that_names_the_bag(tmp_path):
    (file,) = record(tmp_path / "bag", camera("/eye", range(20)), "MCAP", "STORAGE").glob("*.mcap")
    with pytest.raises(ValueError, match=f"bag {file} is damaged"):
        numbers_in(damage(file, 0.2, 0.5))


def test_without_the_extra_the_error_says_what_to_install(tmp_path, monkeypatch):
    bag = record(tmp_path / "bag", camera("/eye", [0]))
    monkeypatch.delitem(sys.modules, "cbr_tracker_ros.core.video.bag", raising=False)
    monkeypatch.setitem(sys.modules, "rosbags.rosbag2", None)
    with pytest.raises(ValueError, match="pip install rosbags"):
        numbers_in(bag)
