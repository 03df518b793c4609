"""The nodes through their topics and services: delay, processor time and memory, beside plain detector nodes."""

import argparse
import itertools
import os
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from std_srvs.srv import Trigger

from benchmarks.common import print_table
from benchmarks.crowd import cast
from benchmarks.rig.driver import RATE, RUN_HEADER, Driver, Picture, pictures_of, to_and_fro
from benchmarks.rig.programs import COMPOSED, SEPARATE, Programs, private_ros
from cbr_tracker_ros import srv
from cbr_tracker_ros.core import Box
from cbr_tracker_ros.core.detection.choice import create_detector
from cbr_tracker_ros.core.features.window import cut
from cbr_tracker_ros.core.identity.embedder import create_embedder
from cbr_tracker_ros.core.scenes.people import audience
from cbr_tracker_ros.core.scenes.portraits import grace_hopper
from cbr_tracker_ros.core.scenes.scene import Scene
from cbr_tracker_ros.core.video.source import open_source
from cbr_tracker_ros.evaluation.sequences import find_sequences
from cbr_tracker_ros.msg import TrackedTargetArray
from cbr_tracker_ros.nodes.messages import box_message

VGA = (640, 480)
SIZES = [(160, 120), (320, 240), VGA, (1280, 720), (1920, 1080), (3840, 2160)]
SETTLING = 1.0


@contextmanager
def running(names: Sequence[str], first: Picture, *, calibrated: bool = False) -> Iterator[tuple[Programs, Driver]]:
    """Started, and settled on the first picture."""
    with Programs(names) as programs, Driver(programs, calibrated=calibrated) as driver:
        driver.wait_for_answer(first)
        driver.play(itertools.repeat(first), SETTLING)
        yield programs, driver


def one_face(size: tuple[int, int], seconds: float) -> list[Picture]:
    return pictures_of(audience([[grace_hopper()]], seconds, size))


def video(seconds: float) -> tuple[str, list[Picture]]:
    """OTB's David, enlarged to 640x480; without CBR_TRACKER_DATA, a built-in scene."""
    if not (data := os.environ.get("CBR_TRACKER_DATA")):
        return "a built-in scene", one_face(VGA, seconds)
    [david] = find_sequences(Path(data, "face", "David"))
    frames = itertools.islice(zip(david.frames(), david.truth, strict=True), round(seconds * RATE))
    return david.name, [Picture.of(cv2.resize(frame, VGA), [Box(*box).rescaled(2, 2)]) for frame, box in frames]


def comparison(seconds: float) -> None:
    systems = {
        "ours": (COMPOSED, False),
        "ours, with poses": (COMPOSED, True),
        "ours, composed:=false": (SEPARATE, False),
        "plain node, our detector on every frame": (["own_detector"], False),
        "empty node": (["empty"], False),
    }
    if create_detector().name == "yunet":
        systems = {"plain node, OpenCV's YuNet on every frame": (["opencv_yunet"], False), **systems}
    else:
        print("YuNet is not installed, so the nodes use Haar, and there is no plain YuNet node to compare with.")
    (name, pictures), runs, rows = video(seconds), [], []
    for label, (names, calibrated) in systems.items():
        with running(names, pictures[0], calibrated=calibrated) as (programs, driver):
            runs.append(run := driver.play(to_and_fro(pictures), seconds))
            shares = f"{run.delay / runs[0].delay:.2f}, {run.processor_ms / runs[0].processor_ms:.2f}"
            rows.append([label, *run.row(), shares, f"{sum(programs.megabytes().values()):.0f}"])
    print_table(f"{name} at 640x480 and 30 Hz", ["system", *RUN_HEADER, "delay, time / first row's", "MB"], rows)


def several_faces(seconds: float) -> None:
    people, rows = cast(create_detector(), 8), []
    for count in (1, 8, 32):
        pictures = pictures_of(audience(list(itertools.islice(itertools.cycle(people), count)), 2))
        with running(COMPOSED, pictures[0], calibrated=True) as (programs, driver):
            followed = count_followed(driver)
            run = driver.play(to_and_fro(pictures), seconds)
            rows.append(
                [str(count), f"{np.mean(followed):.1f}", *run.row(), f"{sum(programs.megabytes().values()):.0f}"]
            )
    print_table("Faces with poses at 1280x720 and 30 Hz", ["faces", "followed", *RUN_HEADER, "MB"], rows)


def count_followed(driver: Driver) -> list[int]:
    """A list that gains, with each message on tracker/targets, how many of them are `TRACKING`."""
    counts: list[int] = []

    def note(array: TrackedTargetArray) -> None:
        counts.append(sum(target.state == target.TRACKING for target in array.targets))

    driver.create_subscription(TrackedTargetArray, "tracker/targets", note, 100)
    return counts


def portal(_seconds: float) -> None:
    """A real crowd, played once. At 1280x720 the picture is enlarged, and its top and bottom are cut off."""
    data = os.environ.get("CBR_TRACKER_DATA")
    if not data or not create_embedder():
        print("Portal needs CBR_TRACKER_DATA and the identity network.")
        return
    with open_source(str(Path(data, "people", "Portal", "video.mp4"))) as source:
        frames = list(source)
    rows = []
    for size, everybody in (((800, 600), False), ((800, 600), True), ((1280, 720), True)):
        whole = Box.of_frame(frames[0])
        window = Box.around(*whole.centre, whole.w, whole.w * size[1] / size[0])
        pictures = [Picture.of(cut(frame, window, size), []) for frame in frames]
        with running(COMPOSED, pictures[0], calibrated=everybody) as (programs, driver):
            followed = count_followed(driver) if everybody else None
            run = driver.play(iter(pictures), len(pictures) / RATE)
            heard = f"everybody with poses, up to {max(followed)}" if followed else "the main target"
            rows.append(["{}x{}".format(*size), heard, *run.row(), f"{programs.peak_megabytes():.0f}"])
    print_table(
        "Portal at 30 Hz (targets: every frame answered, 99% within 15 ms, under 350 MB at 1280x720)",
        ["image", "subscribed to", *RUN_HEADER, "peak MB"],
        rows,
    )


def image_sizes(seconds: float) -> None:
    rows = []
    for size in SIZES:
        pictures = one_face(size, 0.7)
        for label, names in (("ours", COMPOSED), ("empty node", ["empty"])):
            with running(names, pictures[0]) as (programs, driver):
                run = driver.play(to_and_fro(pictures), seconds / 3)
                rows.append(["{}x{}".format(*size), label, *run.row(), f"{sum(programs.megabytes().values()):.0f}"])
    print_table(
        "One face at 30 Hz (a 4K image is larger than the profile's segment)",
        ["image", "system", *RUN_HEADER, "MB"],
        rows,
    )


def rest(seconds: float) -> None:
    room = pictures_of(Scene([], 2, VGA))
    start = time.monotonic()
    with Programs(COMPOSED) as programs, Driver(programs) as driver:
        driver.wait_for_answer(room[0])
        rows = [["start to first answer", f"{time.monotonic() - start:.2f} s"]]
        driver.play(to_and_fro(room), SETTLING)
        rows.append(
            ["an empty room at 30 Hz", f"{driver.play(to_and_fro(room), seconds).share_of_core:.1%} of one core"]
        )
        driver.listen(SETTLING)
        spent = programs.processor_seconds()
        driver.listen(seconds)
        rows.append(["no frames", f"{(programs.processor_seconds() - spent) / seconds:.1%} of one core"])
    print_table("The four nodes at rest", ["case", "cost"], rows)


def services(seconds: float) -> None:
    """Each round learns from a stretch of video, so that the case base's services have work to do."""
    (_, pictures), times = video(seconds), defaultdict(list)
    with running(COMPOSED, pictures[0]) as (_, driver):

        def call(service_type: Any, name: str, **fields: object) -> Any:
            reply, milliseconds = driver.call(service_type, name, **fields)
            times[name].append(milliseconds)
            return reply

        frames = to_and_fro(pictures)
        for _ in range(5):
            driver.play(frames, seconds / 5)
            driver.play(iter([last := next(frames)]), 1)
            call(
                srv.SelectTarget,
                "tracker/select",
                id=call(srv.InitTracker, "tracker/init", box=box_message(last.faces[0])).id,
            )
            call(Trigger, "casebase/update")
            call(Trigger, "casebase/prune")
            for case in [case for case in call(srv.ListCases, "casebase/list").cases if case.person][:1]:
                call(srv.ForgetCases, "casebase/forget", person=case.person)
            call(Trigger, "casebase/reset")
            call(Trigger, "tracker/reset")
    rows = [[name, f"{np.median(each):.1f}", f"{max(each):.1f}"] for name, each in sorted(times.items())]
    print_table("Service calls", ["service", "median ms", "longest ms"], rows)


PARTS = {part.__name__: part for part in (comparison, portal, several_faces, image_sizes, rest, services)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=15, help="length of one measurement")
    parser.add_argument("--only", choices=PARTS, nargs="+", help="run just these parts")
    arguments = parser.parse_args()
    with private_ros():
        for name in arguments.only or PARTS:
            PARTS[name](arguments.seconds)


if __name__ == "__main__":
    main()
