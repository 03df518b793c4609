import struct
from contextlib import closing
from pathlib import Path

import cv2
import numpy as np
import pytest

from cbr_tracker_ros.core.video.ahead import read_ahead
from cbr_tracker_ros.core.video.source import open_source
from cbr_tracker_ros.core.video.writer import VideoWriter


def numbered_frame(number):
    """Its top-left quarter has the brightness 2 * number; the rest is noise that makes every frame equally long."""
    frame = np.random.default_rng(number).integers(0, 256, (64, 96, 3), np.uint8)
    frame[:32, :48] = 2 * number
    return frame


def number_of(frame):
    return frame[4:28, 4:44].mean() / 2


def write_video(path, count=60):
    with VideoWriter(path, 25) as video:
        for number in range(count):
            video.write(numbered_frame(number))
    return path


def write_picture(path, picture):
    cv2.imencode(path.suffix.lower(), picture)[1].tofile(path)


def read_all(path):
    with open_source(str(path)) as source:
        return list(source)


@pytest.mark.parametrize("name", ["a.mp4", "é a.avi", "12:30.MKV", "100%d.mov"])
def test_a_written_video_reads_back_whole(tmp_path, monkeypatch, caplog, name):
    monkeypatch.chdir(tmp_path)
    with open_source(str(write_video(Path(name)))) as source:
        assert (source.count, source.fps, source.live) == (60, 25, False)
        assert [number_of(frame) for frame in source] == pytest.approx(range(60), abs=5)
    assert not caplog.messages


def test_the_writer_takes_grey_frames_and_a_change_of_size(tmp_path):
    with VideoWriter(tmp_path / "a.avi", 30) as video:
        video.write(numbered_frame(10))
        video.write(cv2.resize(numbered_frame(50), (192, 128))[..., 0])
    assert [number_of(frame) for frame in read_all(tmp_path / "a.avi")] == pytest.approx([10, 50], abs=2)


def test_the_writer_reports_a_file_that_lacks_frames(tmp_path):
    video = VideoWriter(tmp_path / "a.mp4", 30)
    video.write(numbered_frame(0))
    (tmp_path / "a.mp4").unlink()
    with pytest.raises(OSError, match="not written whole"):
        video.close()


def test_frames_come_in_number_order_among_other_files(tmp_path):
    folder = tmp_path / "vidéo 2"
    folder.mkdir()
    for number in range(1, 121):
        write_picture(folder / f"{number}.{('JPG', 'jpg', 'png')[number % 3]}", numbered_frame(number))
    for name in ("Thumbs.db", "._7.jpg", "folder.jpg", "notes1.txt"):
        (folder / name).write_bytes(b"not a frame")
    assert [round(number_of(frame)) for frame in read_all(folder)] == list(range(1, 121))


def test_a_picture_with_ten_bits_is_not_black(tmp_path):
    write_picture(tmp_path / "1.png", numbered_frame(50)[..., 0].astype(np.uint16) * 4)
    assert number_of(read_all(tmp_path)[0]) == pytest.approx(50, abs=1)


@pytest.mark.parametrize("kept", [0, 1500])
def test_frames_after_an_unreadable_one_keep_their_numbers(tmp_path, caplog, kept):
    for number in (1, 2, 3):
        write_picture(tmp_path / f"{number}.jpg", numbered_frame(number))
    (tmp_path / "2.jpg").write_bytes((tmp_path / "2.jpg").read_bytes()[:kept])
    assert [round(number_of(frame)) for frame in read_all(tmp_path)] == [1, 0, 3]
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


@pytest.mark.parametrize("name", ["damaged.avi", "damaged.mkv"])
def test_frames_that_the_decoder_passes_over_are_reported(tmp_path, caplog, name):
    path = write_video(tmp_path / name, 120)
    data = bytearray(path.read_bytes())
    start, length = len(data) // 3, len(data) // 10
    data[start : start + length] = bytes(length)
    path.write_bytes(data)
    frames = read_all(path)
    assert len(frames) < 120
    assert f" {len(frames)} of " in caplog.text


def test_a_video_goes_on_after_damage(tmp_path, caplog):
    path = write_video(tmp_path / "damaged.mp4")
    data = bytearray(path.read_bytes())
    middle, length = len(data) // 2, len(data) // 10
    data[middle : middle + length] = bytes(length)
    path.write_bytes(data)
    frames = read_all(path)
    assert len(frames) == 60
    assert number_of(frames[59]) == pytest.approx(59, abs=5)
    assert "damaged at frame" in caplog.text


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
        yield from map(numbered_frame, range(10))
        raise OSError("gone")

    with closing(read_ahead(failing())) as frames:
        assert [number_of(next(frames)) for _ in range(10)] == list(range(10))
        with pytest.raises(OSError, match="gone"):
            next(frames)
