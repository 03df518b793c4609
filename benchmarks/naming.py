"""Through the nodes: the time from a known person's first image to the first target that has their name."""

import itertools
import os
import statistics
import time
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

import cv2
from std_srvs.srv import Trigger

from benchmarks.common import print_table
from benchmarks.rig.driver import Driver, Picture
from benchmarks.rig.programs import COMPOSED, Programs, private_ros
from cbr_tracker_ros.core.scenes.people import audience
from cbr_tracker_ros.core.scenes.portraits import eileen_collins, grace_hopper
from cbr_tracker_ros.core.scenes.room import room
from cbr_tracker_ros.core.video.pictures import read_picture
from cbr_tracker_ros.msg import TrackedTarget
from cbr_tracker_ros.srv import EnrolPerson

_SIZE = (640, 480)
_EMPTY = Picture.of(room(_SIZE, 0), [])
_STAY = 1.5  # seconds


class Visitor(NamedTuple):
    photograph: Picture
    live: Picture


def visitors() -> dict[str, Visitor]:
    """Pointing'04's people, enrolled from one series and seen in the other; without the data, two drawn scenes."""
    if data := os.environ.get("CBR_TRACKER_DATA"):
        frames = {
            person.name: [cv2.resize(read_picture(person / f"{series}_0_0.jpg"), _SIZE) for series in (1, 2)]
            for person in sorted(Path(data, "pointing").glob("*/"))
        }
    else:
        frames = {
            who.__name__: [who().picture[..., :3].copy(), audience([[who()]], 1, _SIZE).frame(0)]
            for who in (grace_hopper, eileen_collins)
        }
    return {name: Visitor(*(Picture.of(frame, []) for frame in own)) for name, own in frames.items()}


def delays(driver: Driver, people: Mapping[str, Visitor]) -> Iterator[float]:
    """Milliseconds for each visitor, whom the tracker has not met. They arrive at every phase of the scans."""
    named: dict[str, float] = {}
    driver.create_subscription(TrackedTarget, "tracker/target", lambda t: named.setdefault(t.name, time.time()), 100)
    driver.wait_for_answer(_EMPTY)
    for number, (name, visitor) in enumerate(people.items()):
        driver.call(Trigger, "tracker/reset")
        driver.play(itertools.repeat(_EMPTY), 1 + number / 30)
        arrival = time.time()
        driver.play(itertools.repeat(visitor.live), _STAY)
        yield 1e3 * (named.get(name, float("inf")) - arrival)


def row(label: str, driver: Driver, people: Mapping[str, Visitor]) -> list[object]:
    times = list(delays(driver, people))
    return [label, f"{sum(each < 500 for each in times)} of {len(times)}", statistics.median(times), max(times)]


def main() -> None:
    people, rows = visitors(), []
    with private_ros():
        with Programs(COMPOSED) as programs, Driver(programs) as driver:
            driver.wait_for_answer(_EMPTY)
            for name, visitor in people.items():
                driver.call(EnrolPerson, "casebase/enrol", name=name, image=visitor.photograph.image)
            rows.append(row("after enrolment", driver, people))
        with Programs(COMPOSED) as programs, Driver(programs) as driver:
            rows.append(row("after a restart", driver, people))
        with Programs([]) as programs, Driver(programs) as driver:
            programs.start("nodes", "-r", "__ns:=/first")
            programs.start("pipeline", "-p", "manager:=/first/casebase")
            driver.call(Trigger, "first/casebase/prune")  # waits for the manager
            rows.append(row("on a second camera", driver, people))
    print_table("From appearing to being named, at 640x480 and 30 Hz", ["", "in 0.5 s", "median ms", "most ms"], rows)


if __name__ == "__main__":
    main()
