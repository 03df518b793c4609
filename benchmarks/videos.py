"""Real videos through the nodes at 30 Hz: finding the face, agreeing with the Python API, learning, and stopping."""

import argparse
import itertools
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from std_srvs.srv import Trigger

from benchmarks.common import print_table
from benchmarks.rig.driver import RATE, Driver, Picture
from benchmarks.rig.programs import COMPOSED, Programs, private_ros
from cbr_tracker_ros import srv
from cbr_tracker_ros.core import Box, Result, State, create_tracker
from cbr_tracker_ros.evaluation.metrics import Run, follow
from cbr_tracker_ros.evaluation.sequences import Sequence, find_sequences
from cbr_tracker_ros.msg import TrackedTarget
from cbr_tracker_ros.nodes.messages import box_from, box_message

BLACK = Picture.of(np.zeros((48, 64, 3), np.uint8), [])
UNANSWERED = Result(Box(0, 0, 1, 1), 0.0, State.LOST)


@contextmanager
def running(*, fresh: bool = True) -> Iterator[Driver]:
    if fresh:
        Path(os.environ["ROS_HOME"], "cbr_tracker_ros", "casebase.db").unlink(missing_ok=True)
    with Programs(COMPOSED) as programs, Driver(programs) as driver:
        driver.wait_for_answer(BLACK)
        yield driver


def pictures_of(video: Sequence) -> list[Picture]:
    return [Picture.of(frame, [Box(*box)]) for frame, box in zip(video.frames(), video.truth, strict=True)]


def results_of(driver: Driver, pictures: list[Picture]) -> list[Result]:
    heard: list[TrackedTarget] = []
    subscription = driver.create_subscription(TrackedTarget, "tracker/target", heard.append, 100)
    driver.listen(0.3)
    driver.play(iter(pictures), len(pictures) / RATE)
    driver.listen(0.1)
    driver.destroy_subscription(subscription)
    results = {
        str(target.header.stamp): Result(
            box_from(target.box), target.confidence, State.TRACKING if target.state == target.TRACKING else State.LOST
        )
        for target in reversed(heard)
        if target.id
    }
    return [results.get(str(picture.image.header.stamp), UNANSWERED) for picture in pictures]


def finding(video: Sequence) -> dict[str, object]:
    """With no first box."""
    pictures = pictures_of(video)
    with running() as driver:
        run = driver.play(iter(pictures), len(pictures) / RATE)
        stopping = time.monotonic()
    return {
        "answered": f"{len(run.delays) / run.sent:.1%}",
        "tracking, centre in the true box": f"{run.on_target / run.with_faces:.1%}",
        "seconds to stop": time.monotonic() - stopping,
    }


def agreeing(video: Sequence) -> dict[str, object]:
    """From the same first box."""
    (first, *rest), direct = pictures_of(video), follow({"": create_tracker()}, video.frames(), video.truth)[""]
    with running() as driver:
        driver.play(iter([first]), 1)
        driver.call(srv.InitTracker, "tracker/init", box=box_message(first.faces[0]))
        through_nodes = Run(video.truth, [direct.results[0], *results_of(driver, rest)], [])
    return {"F through the nodes": through_nodes.scores().f, "F by the Python API": direct.scores().f}


def learning(video: Sequence) -> dict[str, object]:
    """An update after the first half; the second half is then shown to restarted nodes."""
    pictures = pictures_of(video)
    seen, unseen = pictures[: len(pictures) // 2], pictures[len(pictures) // 2 :]
    with running() as driver:
        before = results_of(driver, unseen)
    with running() as driver:
        results_of(driver, seen)
        driver.call(Trigger, "casebase/update")
    with running(fresh=False) as driver:
        cases = sum(bool(case.person) for case in driver.call(srv.ListCases, "casebase/list")[0].cases)
        after = results_of(driver, unseen)
    before_and_after = (float(np.mean([result.confidence for result in results])) for results in (before, after))
    return {"learned cases": cases, **dict(zip(("confidence before", "after"), before_and_after, strict=True))}


PARTS = {part.__name__: part for part in (finding, agreeing, learning)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=PARTS, help="run just this part")
    parser.add_argument("--videos", nargs="+", default=["David", "FaceOcc1", "FaceOcc2"], help="folders of face/")
    arguments = parser.parse_args()
    if not (data := os.environ.get("CBR_TRACKER_DATA")):
        return print("CBR_TRACKER_DATA is not set, so there are no videos to play.")
    videos = list(itertools.chain.from_iterable(find_sequences(Path(data, "face", name)) for name in arguments.videos))
    with private_ros():
        for name in [arguments.only] if arguments.only else PARTS:
            rows = [{"video": video.name, **PARTS[name](video)} for video in videos]
            print_table(f"{name.capitalize()}. {PARTS[name].__doc__}", list(rows[0]), [[*r.values()] for r in rows])


if __name__ == "__main__":
    main()
