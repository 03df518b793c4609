import functools
import http.server
import itertools
import threading
import time
import traceback

import pytest
from footage import film, number_of, numbered_frame

from benchmarks.rig.cameras import PASSWORD, Camera
from cbr_tracker_ros.core.video import live, stream
from cbr_tracker_ros.core.video.addresses import without_password
from cbr_tracker_ros.core.video.source import open_source


@pytest.fixture(params=["http", "rtsp"])
def camera(request, monkeypatch):
    monkeypatch.setattr(live, "_SECONDS_UNTIL_RETRY", 0.05)
    with Camera(request.param, [numbered_frame(number) for number in range(256)]) as camera:
        yield camera


def wait_until_shown(camera, frames):
    """Until a frame comes that the camera had not yet sent."""
    sent = camera.sent
    assert any(sent <= number_of(frame) < camera.sent for frame in itertools.islice(frames, 30))


def test_frames_come_in_order_with_the_times_of_their_arrival(camera):
    start = time.monotonic()
    with open_source(camera.address) as source:
        assert (source.live, source.name) == (True, camera.name)
        frames, times = zip(*itertools.islice(source.timed(), 10), strict=True)
    numbers = [number_of(frame) for frame in frames]
    assert numbers == sorted(set(numbers))
    assert [start, *times] == sorted([start, *times])


def test_a_slow_reader_gets_the_newest_frame(camera):
    with open_source(camera.address) as source:
        frames = iter(source)
        first = number_of(next(frames))
        while camera.sent < first + 40:
            time.sleep(0.01)
        assert number_of(next(frames)) > first + 20


@pytest.mark.parametrize("outage", ["off", "silent"])
def test_a_camera_that_fails_is_reported_and_connected_again(camera, monkeypatch, outage):
    monkeypatch.setattr(stream, "_SECONDS_OF_SILENCE", 0.5)
    with open_source(camera.address) as source:
        warnings, frames = [], iter(source)
        source.warn = warnings.append
        next(frames)
        camera.state = outage
        while not warnings:
            time.sleep(0.01)
        camera.state = "on"
        wait_until_shown(camera, frames)
    assert all(camera.name in text and PASSWORD not in text for text in warnings)


def test_stopping_ends_the_wait_for_a_silent_camera(camera):
    camera.state = "silent"
    with open_source(camera.address) as source:
        threading.Timer(0.2, source.stop).start()
        assert list(source) == []


def test_a_wrong_password_is_an_error_that_does_not_repeat_it(camera, capfd):
    address = camera.address.replace("admin", "guest")
    with pytest.raises(OSError, match=f"{camera.name}: .*401") as caught, open_source(address) as source:
        next(iter(source))
    assert PASSWORD not in "".join([*traceback.format_exception(caught.value), *capfd.readouterr()])


def test_a_recording_on_a_web_server_is_not_played_for_ever(tmp_path):
    film(tmp_path / "a.mkv", "mpeg4", range(50))
    files = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path)
    with http.server.HTTPServer(("127.0.0.1", 0), files) as server:
        threading.Thread(target=server.handle_request, daemon=True).start()
        with pytest.raises(ValueError, match="download it"):
            list(open_source(f"http://127.0.0.1:{server.server_port}/a.mkv"))


@pytest.mark.parametrize("mistyped", ["rtps://admin:{}@127.0.0.1/1", "rtsp:/admin:{}@127.0.0.1", "admin:{}@127.0.0.1"])
def test_a_mistyped_address_is_refused_without_its_password(mistyped):
    with pytest.raises((ValueError, FileNotFoundError), match=r"127\.0\.0\.1") as caught:
        open_source(mistyped.format(PASSWORD))
    assert PASSWORD not in str(caught.value)


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("rtsp://admin:p@ss:word@door.example:554/live", "rtsp://door.example:554"),
        ("RTSP://[::1]/user=admin&password=word", "RTSP://[::1]"),
        ("http://door.example?pwd=word", "http://door.example"),
        ("rtsp://admin:12/word@door.example/live", "rtsp://..."),
        ("http://door.example/video?pwd=pass@word", "http://..."),
        ("videos/me@home 12:30.mp4", "videos/me@home 12:30.mp4"),
    ],
)
def test_only_the_scheme_and_the_host_are_shown(text, shown):
    assert without_password(text) == shown
