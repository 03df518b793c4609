import os
import struct
from contextlib import closing
from pathlib import Path

import cv2
import numpy as np
import pytest
from footage import damage, film, number_of, numbered_frame

from cbr_tracker_ros.core.video.ahead import read_ahead
from cbr_tracker_ros.core.video.base import Timed
from cbr_tracker_ros.core.video.source import open_source
from cbr_tracker_ros.core.video.writer import VideoWriter


def write_video(path, count=60):
    with VideoWriter(path, 25) as video:
        for number in range(count):
            video.write(numbered_frame(number))
    return path


def write_picture(path, picture):
    cv2.imencode(path.suffix.lower().replace("jfif", "jpg"), picture)[1].tofile(path)


def read_all(path):
    with open_source(str(path)) as source:
        return list(source)


def read_timed(path):
    with open_source(str(path)) as source:
        frames, times = zip(*source.timed(), strict=True)
    return frames, np.array(times) - times[0]


@pytest.mark.parametrize("name", ["a.mp4", "é a.avi", "12:30.MKV", "100%d.mov", os.fsdecode(b"caf\xe9.mp4")])
def test_a_written_video_reads_back_whole(tmp_path, monkeypatch, caplog, name):
    monkeypatch.chdir(tmp_path)
    with open_source(str(write_video(Path(name)))) as source:
        assert (source.count, source.fps, source.live) == (60, 25, False)
        assert [number_of(frame) for frame in source] == list(range(60))
    assert not caplog.messages


def test_the_writer_takes_grey_frames_and_a_change_of_size(tmp_path):
    with VideoWriter(tmp_path / "a.avi", 30) as video:
        video.write(numbered_frame(10))
        video.write(cv2.resize(numbered_frame(50), (256, 128))[..., 0])
    assert [number_of(frame) for frame in read_all(tmp_path / "a.avi")] == [10, 50]


@pytest.mark.parametrize("name", ["a.mp4", "a.avi"])
def test_the_writer_keeps_the_frames_times(tmp_path, name):
    with VideoWriter(tmp_path / name, 10) as video:
        for seconds in (0, 0.1, 0.11, 1.5):
            video.write(numbered_frame(0), seconds)
    assert read_timed(tmp_path / name)[1] == pytest.approx([0, 0.1, 0.2, 1.5])


def test_a_title_need_not_be_utf8(tmp_path):
    path = write_video(tmp_path / "a.avi", 3)
    path.write_bytes(path.read_bytes().replace(b"Lavf", b"Caf\xe9"))
    assert len(read_all(path)) == 3


def test_the_writer_keeps_every_pixel_of_an_odd_size(tmp_path):
    frame = np.zeros((241, 321, 3), np.uint8)
    frame[-1] = frame[:, -1] = 255
    for name in ("a.mp4", "a.avi"):
        with VideoWriter(tmp_path / name, 29.97) as video:
            video.write(frame)
        assert np.array_equal(read_all(tmp_path / name)[0] > 127, frame > 127)


def test_the_writer_reports_a_full_disk(tmp_path):
    (tmp_path / "a.mp4").symlink_to("/dev/full")
    with pytest.raises(OSError, match=r"a\.mp4 was not written whole: No space"):
        write_video(tmp_path / "a.mp4")


def test_frames_come_in_number_order_among_other_files(tmp_path):
    folder = tmp_path / "vidéo 2"
    folder.mkdir()
    for number in range(1, 121):
        write_picture(folder / f"{number}.{('JPG', 'jpg', 'png')[number % 3]}", numbered_frame(number))
    for name in ("Thumbs.db", "._7.jpg", "folder.jpg", "notes1.txt"):
        (folder / name).write_bytes(b"not a frame")
    assert [number_of(frame) for frame in read_all(folder)] == list(range(1, 121))


@pytest.mark.parametrize(
    "names",
    [
        ["9.9.png", "12.05.png", "12.5.png", "12.533.png", "12.6.png", "13.png"],
        ["at 12.5.jpg", "at 12.533.jfif", "at 12.6.jpg"],
        ["take1.1.png", "take1.2.png", "take1.10.png", "take2.1.png"],
    ],
    ids=["times", "jfif", "takes"],
)
def test_frames_with_a_point_in_their_names_come_in_order(tmp_path, names):
    for number, name in enumerate(names):
        write_picture(tmp_path / name, numbered_frame(number))
    assert [number_of(frame) for frame in read_all(tmp_path)] == list(range(len(names)))


@pytest.mark.parametrize(
    ("colour", "depth", "sample"),
    [("{}.jpg", "{}.png", np.uint16), ("{}.1.png", "{}.2.png", np.uint16), ("rgb{}.png", "Depth{}.png", np.uint8)],
)
def test_depth_pictures_beside_the_colour_frames_are_left_out(tmp_path, colour, depth, sample):
    for number in (1, 2, 3):
        write_picture(tmp_path / colour.format(number), numbered_frame(number))
        write_picture(tmp_path / depth.format(number), np.full((64, 128), 200, sample))
    assert [number_of(frame) for frame in read_all(tmp_path)] == [1, 2, 3]


def test_two_series_in_one_folder_are_refused(tmp_path):
    for name in ("left_1.png", "right_1.png"):
        write_picture(tmp_path / name, numbered_frame(0))
    with pytest.raises(ValueError, match=r"left_1\.png and right_1\.png have the same number"):
        read_all(tmp_path)


def test_a_photograph_is_one_frame(tmp_path):
    write_picture(tmp_path / "me.JPG", numbered_frame(5))
    assert [number_of(frame) for frame in read_all(tmp_path / "me.JPG")] == [5]


def test_a_picture_with_ten_bits_is_not_black(tmp_path):
    write_picture(tmp_path / "1.png", numbered_frame(50)[..., 0].astype(np.uint16) * 4)
    assert np.array_equal(read_all(tmp_path)[0][..., 0], numbered_frame(50)[..., 0])


@pytest.mark.parametrize("kept", [0, 1500])
def test_frames_after_an_unreadable_one_keep_their_numbers(tmp_path, caplog, kept):
    for number in (1, 2, 3):
        write_picture(tmp_path / f"{number}.jpg", numbered_frame(number))
    (tmp_path / "2.jpg").write_bytes((tmp_path / "2.jpg").read_bytes()[:kept])
    assert [number_of(frame) for frame in read_all(tmp_path)] == [1, 0, 3]
    (message,) = caplog.messages
    assert "2.jpg" in message


def test_a_picture_past_the_size_limit_is_refused(tmp_path):
    write_picture(tmp_path / "1.png", np.zeros((1, 8193), np.uint8))
    with pytest.raises(ValueError, match="8192x8192"):
        read_all(tmp_path)


@pytest.mark.parametrize(("cos", "sin", "clockwise_turns"), [(0, 1, 1), (-1, 0, 2), (0, -1, 3)])
def test_a_video_with_a_rotation_tag_comes_upright(tmp_path, cos, sin, clockwise_turns):
    path = write_video(tmp_path / "phone.mp4", 3)
    stored = read_all(path)[0]
    data = bytearray(path.read_bytes())
    struct.pack_into(">5i", data, data.rindex(b"tkhd") + 44, cos << 16, sin << 16, 0, -sin << 16, cos << 16)
    path.write_bytes(data)
    assert np.array_equal(read_all(path)[0], np.rot90(stored, -clockwise_turns))


@pytest.mark.parametrize("name", ["cut.avi", "cut.mkv"])
def test_a_cut_off_video_gives_its_frames_and_reports_the_cut(tmp_path, caplog, name):
    path = write_video(tmp_path / name)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    frames = read_all(path)
    assert 15 < len(frames) < 35
    assert caplog.messages == [f"{path} is cut off: it ends after {len(frames)} of the 60 frames it announces"]


@pytest.mark.parametrize(("start", "share", "noise"), [(0.1, 0.15, False), (0.5, 0.03, False), (0.37, 0.03, True)])
@pytest.mark.parametrize("codec", ["mjpeg", "mpeg4", "libx264"])
@pytest.mark.parametrize("name", ["a.avi", "a.mkv", "a.mov"])
def test_frames_after_damage_keep_their_numbers_and_times(tmp_path, caplog, name, codec, start, share, noise):
    frames, times = read_timed(damage(film(tmp_path / name, codec, range(150)), start, share, noise))
    assert [number_of(frame) for frame in frames[110:]] == list(range(110, 150))
    assert times[110:] == pytest.approx(np.arange(110, 150) / 25, abs=0.002)
    assert "damaged at frame" in caplog.text


def test_damage_that_cannot_be_placed_is_reported(tmp_path, caplog):
    frames = read_all(damage(film(tmp_path / "a.ts", "libx264", range(150)), 0.3, 0.15))
    assert f"{len(frames)} of 150 frames came" in caplog.text


@pytest.mark.parametrize(("name", "codec"), [("a.mp4", "libx264"), ("a.mkv", "libx264"), ("a.avi", "mjpeg")])
def test_a_varying_frame_rate_gives_the_videos_own_times_and_no_report(tmp_path, caplog, name, codec):
    ticks = [*range(10), *range(10, 40, 3), *range(90, 100)]
    frames, times = read_timed(film(tmp_path / name, codec, ticks))
    assert [number_of(frame) for frame in frames] == list(range(30))
    assert times == pytest.approx(np.array(ticks) / 25)
    assert not caplog.messages


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.avi", "a.ts"])
def test_longer_audio_is_no_cut(tmp_path, caplog, name):
    assert len(read_all(film(tmp_path / name, "libx264", range(50), audio_seconds=5))) == 50
    assert not caplog.messages


def test_a_video_that_was_trimmed_without_encoding_is_not_cut(tmp_path, caplog):
    """The frames back to the key frame stay in the file, and an edit list hides them."""
    frames = read_all(film(tmp_path / "a.mp4", "libx264", range(-8, 42)))
    assert [number_of(frame) for frame in frames] == list(range(8, 50))
    assert not caplog.messages


@pytest.mark.parametrize(("name", "content"), [("empty.mp4", b""), ("truth.txt", b"1,2,3,4\n" * 500)])
def test_a_file_that_is_no_video_is_refused_by_name(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(ValueError, match=name):
        read_all(tmp_path / name)


@pytest.mark.parametrize(("text", "named"), [("nowhere.mp4", "nowhere.mp4"), ("987", "/dev/video987"), ("", "''")])
def test_a_missing_source_is_named(text, named):
    with pytest.raises(FileNotFoundError, match=named):
        open_source(text)


def test_a_device_that_is_no_camera_is_refused():
    with pytest.raises(OSError, match="as a camera"):
        open_source("/dev/null")


def test_reading_ahead_gives_every_frame_before_an_error():
    def failing():
        yield from (Timed(numbered_frame(number), number) for number in range(10))
        raise OSError("gone")

    with closing(read_ahead(failing())) as frames:
        assert [number_of(next(frames).frame) for _ in range(10)] == list(range(10))
        with pytest.raises(OSError, match="gone"):
            next(frames)
