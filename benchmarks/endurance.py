"""A long run through the Python API, with learning on: memory and time must stay flat, and ids stay with people.

Each round shows up to 100 people in turn in one seat, an empty room, the lights off, and people who come and go.
"""

import argparse
import itertools
import time
from collections.abc import Iterator

import numpy as np
import psutil

from benchmarks.common import print_table
from benchmarks.crowd import cast
from cbr_tracker_ros.core import TargetKind
from cbr_tracker_ros.core.casebase.link import CaseLink
from cbr_tracker_ros.core.casebase.manager import Manager, ManagerSettings
from cbr_tracker_ros.core.crowd.crowd import Crowd
from cbr_tracker_ros.core.crowd.scan import scan
from cbr_tracker_ros.core.crowd.settings import CrowdSettings
from cbr_tracker_ros.core.detection.choice import create_detector
from cbr_tracker_ros.core.frame import Frame
from cbr_tracker_ros.core.scenes.people import Person, comings_and_goings, taking_turns
from cbr_tracker_ros.core.scenes.scene import Scene
from cbr_tracker_ros.evaluation.identities import Boxes, match_boxes, tracked_boxes

_STRETCHES = 10


def rounds(people: list[Person]) -> Iterator[tuple[Frame, Boxes]]:
    """Frames and their truth, without end."""
    for seed in itertools.count():
        order = np.random.default_rng(seed).permutation(len(people)).tolist()
        empty = Scene([], 30, seed=seed)
        yield from _with_truth(taking_turns(people, order, seed))
        yield from _with_truth(empty)
        yield from ((frame // 64, {}) for frame in empty)
        yield from _with_truth(comings_and_goings(people[:8], seed))


def _with_truth(scene: Scene) -> Iterator[tuple[Frame, Boxes]]:
    return ((frame, scene.truth(index)) for index, frame in enumerate(scene))


class Robot:
    """A crowd, its detector and a case base in memory, which hears from the trackers once a second."""

    def __init__(self) -> None:
        self.detector = create_detector()
        self._manager = Manager(ManagerSettings(), None)
        self.link = CaseLink(self._manager.snapshot(TargetKind.FACE), learning=True)
        self._crowd = Crowd(CrowdSettings(), self.link)
        self._crowd.warm_up()
        self._frames = 0

    def see(self, frame: Frame) -> Boxes:
        self._frames += 1
        targets = self._crowd.update(frame, self._frames / Scene.fps)
        if self._crowd.wants_detection():
            self._crowd.offer(frame, scan(self.detector, frame))
        if self._frames % Scene.fps == 0:
            self._manager.absorb(self.link.take_experience())
            if self._manager.maintain_if_due():
                self.link.cases = self._manager.snapshot(TargetKind.FACE)
        return tracked_boxes(targets)


def endure(frames: int) -> Iterator[list[str]]:
    """One row for each stretch of the run."""
    robot, length = Robot(), frames // _STRETCHES
    film = rounds(cast(robot.detector, 100))
    holders: dict[int, int] = {}
    for stretch in range(1, _STRETCHES + 1):
        seconds, faces, followed, swaps = 0.0, 0, 0, 0
        for frame, truth in itertools.islice(film, length):
            start = time.process_time()
            boxes = robot.see(frame)
            seconds += time.process_time() - start
            faces += len(truth)
            for person, target_id in match_boxes(truth, boxes):
                followed += 1
                swaps += holders.get(target_id, person) != person
                holders[target_id] = person
        megabytes = psutil.Process().memory_info().rss / 1e6
        costs = [f"{1e3 * seconds / length:.2f}", f"{megabytes:.0f}", str(len(robot.link.cases))]
        yield [f"{stretch * length:,}", *costs, f"{followed / max(faces, 1):.3f}", str(len(holders)), str(swaps)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--frames", type=int, default=20_000, help="length of the run; the full one has 1000000")
    frames = parser.parse_args().frames
    print_table(
        f"Endurance over {frames:,} frames at 640x480",
        ["frames", "ms a frame", "MB", "cases", "faces followed", "ids so far", "swaps"],
        list(endure(frames)),
    )


if __name__ == "__main__":
    main()
