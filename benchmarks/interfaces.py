"""The detectors, bags and network cameras, and the command line: its start, and its cost beside decoding alone."""

import argparse
import itertools
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

import cv2
from rosbags.rosbag2 import Reader

from benchmarks.common import median_seconds, print_table
from benchmarks.rig.bags import TYPES, jpeg, raw, record
from benchmarks.rig.cameras import Camera
from cbr_tracker_ros.core import DEFAULT_TRACKER, TRACKER_NAMES
from cbr_tracker_ros.core.crowd.scan import scan
from cbr_tracker_ros.core.detection.choice import create_detector
from cbr_tracker_ros.core.detection.haar import Haar
from cbr_tracker_ros.core.features.window import cut
from cbr_tracker_ros.core.scenes.people import audience
from cbr_tracker_ros.core.scenes.portraits import grace_hopper
from cbr_tracker_ros.core.scenes.scene import Scene
from cbr_tracker_ros.core.video.source import open_source
from cbr_tracker_ros.core.video.writer import VideoWriter
from cbr_tracker_ros.evaluation.sequences import find_sequences

SIZES = ((160, 120), (640, 480), (1920, 1080), (3840, 2160))
BAGS = (((640, 480), 300), ((1920, 1080), 60))
STREAMED = 150
PARTS = ("detectors", "start", "decoding", "bags", "streams")
DECODE = "import sys, cv2\nvideo = cv2.VideoCapture(sys.argv[1])\nwhile video.read()[0]: pass"


def one_face(size: tuple[int, int], seconds: float) -> Scene:
    return audience([[grace_hopper()]], seconds, size)


def detectors() -> None:
    cv2.setNumThreads(1)
    scene = one_face((640, 480), 1)
    crops = [cut(scene.frame(0), scene.truth(0)[0].grown(2), (side, side)) for side in (64, 96)]
    frames = [one_face(size, 1).frame(0) for size in SIZES]
    rows = []
    for name, detector in {detector.name: detector for detector in (create_detector(), Haar())}.items():
        times = [median_seconds(partial(detector.detect, crop), 100) for crop in crops]
        times += [median_seconds(partial(scan, detector, frame), 5) for frame in frames]
        rows.append([name, *(1000 * seconds for seconds in times)])
    header = ["Detector", "64 px crop", "96 px crop", *(f"{w}x{h} scan" for w, h in SIZES)]
    print_table("Detection, ms", header, rows)


def seconds_of(command: Sequence[object], repeats: int, **environment: str) -> float:
    job = partial(
        subprocess.run, list(map(str, command)), env=os.environ | environment, capture_output=True, check=True
    )
    return median_seconds(job, repeats)


def run_command(video: Path, size: tuple[int, int], frames: int, tracker: str) -> list[object]:
    """Film a scene, and return the command that follows its face."""
    scene = one_face(size, frames / Scene.fps)
    with VideoWriter(video, scene.fps) as writer:
        for frame in scene:
            writer.write(frame)
    return ["cbr-track", "run", video, "--tracker", tracker, "--box", ",".join(map(str, scene.truth(0)[0]))]


def start(folder: Path, tracker: str) -> None:
    command, cache = run_command(folder / "start.mp4", (640, 480), 1, tracker), str(folder / "cache")
    rows = [
        ["cbr-track --help", seconds_of(["cbr-track", "--help"], 5), 0.3],
        ["First result, cold numba cache", seconds_of(command, 1, NUMBA_CACHE_DIR=cache), 30],
        ["First result, warm numba cache", seconds_of(command, 3, NUMBA_CACHE_DIR=cache), 2],
    ]
    frame = one_face((640, 480), 1).frame(0)
    cv2.imwrite(str(folder / "photo.jpg"), frame)
    record(folder / "start", [("/eye", 1, raw(frame))])
    for kind, name in (("video", "start.mp4"), ("photograph", "photo.jpg"), ("bag", "start")):
        command = ["cbr-track", "run", folder / name, "--tracker", tracker]
        rows.append([f"Every face in one frame of a {kind}", seconds_of(command, 3, NUMBA_CACHE_DIR=cache), 2])
    print_table("Starting the command line, whole process", ["Measure", "Seconds", "Target"], rows)


def read_frames(bag: Path) -> None:
    with open_source(str(bag)) as source:
        for _ in source:
            pass


def read_messages(bag: Path) -> None:
    """The least that a script of one's own would do."""
    with Reader(bag) as reader:
        for connection, _, data in reader.messages():
            message = TYPES.deserialize_cdr(data, connection.msgtype)
            if hasattr(message, "format"):
                cv2.imdecode(message.data, cv2.IMREAD_COLOR)


def bags(folder: Path) -> None:
    rows = []
    for (size, count), storage, encode in itertools.product(BAGS, ("MCAP", "SQLITE3"), (raw, jpeg)):
        message = encode(one_face(size, 1).frame(0))
        bag = record(folder / "bag", (("/eye", number / 30, message) for number in range(count)), storage)
        times = (1000 * median_seconds(partial(read, bag), 3) / count for read in (read_messages, read_frames))
        rows.append(["{}, {}, {}x{}".format(storage, encode.__name__, *size), count, *times])
        shutil.rmtree(bag)
    print_table("Reading a bag, ms a frame", ["Bag", "Frames", "rosbags alone", "As a source"], rows)


def streams() -> None:
    """The camera runs in this process, and the delay includes its encoding."""
    rows = []
    for size, scheme in itertools.product(SIZES[1:3], ("http", "rtsp")):
        frames = list(one_face(size, 1))
        for index, frame in enumerate(frames):
            frame[:32, :32] = 8 * index
        with Camera(scheme, frames) as camera, open_source(camera.address) as source:
            start, arrivals, delays = time.monotonic(), [], []
            for frame, _ in itertools.islice(source.timed(), STREAMED):
                arrivals.append(time.monotonic())
                delays.append(arrivals[-1] - camera.taken[round(frame[8:24, 8:24].mean() / 8)])
            rate = (STREAMED - 1) / (arrivals[-1] - arrivals[0])
        rows.append(["{}, {}x{}".format(scheme, *size), arrivals[0] - start, rate, 1000 * statistics.median(delays)])
    print_table("A network camera at 30 Hz", ["Stream", "First frame, s", "Frames a second", "Delay, ms"], rows)


def runs(folder: Path, tracker: str, frames: int) -> Iterator[tuple[str, list[object]]]:
    """Built-in scenes, which are very quick to decode, and with CBR_TRACKER_DATA two real videos."""
    for size in SIZES[1:3]:
        name = "Built-in, MPEG-4, {}x{}, {} frames".format(*size, frames)
        yield name, run_command(folder / "video.mp4", size, frames, tracker)
    if data := os.environ.get("CBR_TRACKER_DATA"):
        for target, name in (("face", "Boy"), ("object", "Lemming")):
            [video] = find_sequences(Path(data, target, name))
            options = ["--tracker", tracker, "--target", target, "--box", ",".join(map(str, video.truth[0]))]
            yield f"{name}, H.264, 640x480, {len(video.truth)} frames", ["cbr-track", "run", video.source, *options]


def beside_decoding(folder: Path, tracker: str, frames: int) -> None:
    rows = []
    for name, command in runs(folder, tracker, frames):
        tracking, decoding = seconds_of(command, 3), seconds_of([sys.executable, "-c", DECODE, command[2]], 3)
        rows.append([name, decoding, tracking, tracking / decoding, 1.5])
    header = ["Video", "Decoding alone, s", "run --box, s", "Ratio", "Target"]
    print_table("Beside decoding, whole process", header, rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tracker", choices=TRACKER_NAMES, default=DEFAULT_TRACKER)
    parser.add_argument("--frames", type=int, default=3600, help="the videos' length (default: two minutes)")
    parser.add_argument("--only", choices=PARTS, nargs="+", help="run just these parts")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        jobs = (
            detectors,
            partial(start, Path(folder), arguments.tracker),
            partial(beside_decoding, Path(folder), arguments.tracker, arguments.frames),
            partial(bags, Path(folder)),
            streams,
        )
        for name, job in zip(PARTS, jobs, strict=True):
            if name in (arguments.only or PARTS):
                job()


if __name__ == "__main__":
    main()
