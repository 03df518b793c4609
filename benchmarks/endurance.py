"""A long run through the Python API, with learning on: memory and time must stay flat, and ids stay with people.

Each round shows up to 100 people in turn in one seat, an empty room, the lights off, and people who come and go.
In every other round the seated people smile. The case base is in memory, and is updated once a minute.
"""

import argparse
import itertools
import sys
import time
from collections.abc import Iterator
from typing import NamedTuple

import cv2
import numpy as np
import psutil

from benchmarks.common import MOST_MEMORY_GROWTH, MOST_TIME_GROWTH, growth, print_table
from benchmarks.crowd import cast
from cbr_tracker_ros.cli.pipeline import Pipeline
from cbr_tracker_ros.core.casebase.manager import Manager
from cbr_tracker_ros.core.crowd.settings import CrowdSettings
from cbr_tracker_ros.core.detection.choice import create_detector
from cbr_tracker_ros.core.frame import Frame
from cbr_tracker_ros.core.scenes.people import Person, comings_and_goings, taking_turns
from cbr_tracker_ros.core.scenes.scene import Scene
from cbr_tracker_ros.evaluation.identities import Boxes, Holders, match_boxes, tracked_boxes

_STRETCHES = 10
_SIZE = (320, 240)
_FRAMES_BETWEEN_UPDATES = 1800


def rounds(people: list[Person]) -> Iterator[tuple[Frame, Boxes]]:
    """Frames and their truth, without end."""
    for seed in itertools.count():
        order = np.random.default_rng(seed).permutation(len(people)).tolist()
        empty = Scene([], 30, _SIZE, seed=seed)
        seated = [[person[seed % len(person)]] for person in people]
        yield from _with_truth(taking_turns(seated, order, seed, size=_SIZE))
        yield from _with_truth(empty)
        yield from ((frame // 64, {}) for frame in empty)
        yield from _with_truth(comings_and_goings(people[:8], seed, _SIZE))


def _with_truth(scene: Scene) -> Iterator[tuple[Frame, Boxes]]:
    return ((frame, scene.truth(index)) for index, frame in enumerate(scene))


class Stretch(NamedTuple):
    frames: int
    milliseconds: float
    megabytes: float
    cases: int
    followed: float
    arrivals: int
    swaps: int


def endure(frames: int) -> Iterator[Stretch]:
    manager, length = Manager(), frames // _STRETCHES
    pipeline, film = Pipeline(CrowdSettings(), None, manager), enumerate(rounds(cast(create_detector(), 100)))
    holders = Holders()
    before: Boxes = {}
    for stretch in range(1, _STRETCHES + 1):
        seconds, faces, followed, arrivals, holders.swaps = 0.0, 0, 0, 0, 0
        for number, (frame, truth) in itertools.islice(film, length):
            start = time.process_time()
            boxes = tracked_boxes(pipeline.step(number, frame, number / Scene.fps))
            if number % _FRAMES_BETWEEN_UPDATES == 0:
                pipeline.save()
            seconds += time.process_time() - start
            faces, arrivals, before = faces + len(truth), arrivals + len(truth.keys() - before.keys()), truth
            for person, target_id in match_boxes(truth, boxes):
                followed += 1
                holders.note(person, target_id)
        costs = 1e3 * seconds / length, psutil.Process().memory_info().rss / 1e6, manager.status().cases
        print(f"stretch {stretch} of {_STRETCHES} done, with {holders.swaps} swaps", file=sys.stderr)
        yield Stretch(stretch * length, *costs, followed / max(faces, 1), arrivals, holders.swaps)


def faults(stretches: list[Stretch]) -> Iterator[str]:
    yield from growth("the memory", [stretch.megabytes for stretch in stretches], MOST_MEMORY_GROWTH)
    yield from growth("the time a frame", [stretch.milliseconds for stretch in stretches], MOST_TIME_GROWTH)
    if swaps := sum(stretch.swaps for stretch in stretches):
        yield f"an id passed to another person {swaps} times"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--frames", type=int, default=1_000_000, help="length of the run (default: %(default)s)")
    frames = parser.parse_args().frames
    cv2.setNumThreads(1)
    stretches = list(endure(frames))
    print_table("Endurance over {:,} frames at {}x{}".format(frames, *_SIZE), Stretch._fields, stretches)
    sys.exit("\n".join(faults(stretches)) or None)


if __name__ == "__main__":
    main()
