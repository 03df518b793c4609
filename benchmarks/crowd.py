"""Several people at once: time against the number of faces, and how well ids last beside plain overlap matching."""

import argparse
import itertools
import os
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.common import print_table
from cbr_tracker_ros.core import Box, TargetKind
from cbr_tracker_ros.core.casebase.link import CaseLink
from cbr_tracker_ros.core.casebase.shipped import shipped_case_base
from cbr_tracker_ros.core.crowd.crowd import Crowd
from cbr_tracker_ros.core.crowd.scan import scan
from cbr_tracker_ros.core.crowd.settings import CrowdSettings
from cbr_tracker_ros.core.detection.base import Detector
from cbr_tracker_ros.core.detection.choice import create_detector
from cbr_tracker_ros.core.scenes.people import Person, audience, comings_and_goings, crossing, taking_turns
from cbr_tracker_ros.core.scenes.portraits import eileen_collins, grace_hopper, read_people
from cbr_tracker_ros.core.scenes.scene import Mark, Scene, Visit
from cbr_tracker_ros.evaluation.identities import Boxes, match_boxes, play, score_ids, tracked_boxes

# The portraits with the highest numbers, on which the descriptor's settings were not chosen.
CAST = 26
_PATIENCE = 30  # frames for which overlap matching keeps a face that it does not see
_LEAST_OVERLAP = 0.3


def cast(detector: Detector, count: int = CAST) -> list[Person]:
    """People from the portraits in CBR_TRACKER_DATA, who smile when they return; without those, the built-in two."""
    data = os.environ.get("CBR_TRACKER_DATA")
    if not data:
        print("CBR_TRACKER_DATA is not set, so the scenes have only the two built-in people.")
        return [[grace_hopper()], [eileen_collins()]]
    folders = [Path(data, "portraits", name) for name in ("neutral_front", "smiling_front")]
    return list(itertools.islice(read_people(folders, detector), count))


def new_crowd() -> Crowd:
    return Crowd(CrowdSettings(), CaseLink(shipped_case_base(TargetKind.FACE)))


def overlap_matching(detector: Detector, scene: Scene) -> Iterator[Boxes]:
    """The usual face node: detect on every frame, and give each face the id of the recent box that it overlaps."""
    boxes: dict[int, Box] = {}
    last_seen: dict[int, int] = {}
    for index, frame in enumerate(scene):
        faces = dict(enumerate(face.box for face in detector.detect(frame)))
        recent = {target_id: box for target_id, box in boxes.items() if index - last_seen[target_id] <= _PATIENCE}
        known, answer = dict(match_boxes(faces, recent, _LEAST_OVERLAP)), {}
        for face, box in faces.items():
            target_id = known.get(face, len(boxes) + 1)
            answer[target_id] = boxes[target_id] = box
            last_seen[target_id] = index
        yield answer


def time_faces(detector: Detector, people: list[Person], count: int, size: tuple[int, int]) -> list[str]:
    """Three seconds, scans included, after one second in which everybody is found."""
    scene = audience([people[number % len(people)] for number in range(count)], 4, size)
    crowd, costs = new_crowd(), []
    for index, frame in enumerate(scene):
        start = time.process_time()
        targets = crowd.update(frame, index / scene.fps)
        if crowd.wants_detection():
            crowd.offer(frame, scan(detector, frame))
        costs.append(1e3 * (time.process_time() - start))
    mean, followed = np.mean(costs[30:]), len(tracked_boxes(targets))
    return ["{}x{}".format(*size), str(count), str(followed), f"{mean:.2f}", f"{mean * scene.fps / 1e3:.1%}"]


def compare_ids(detector: Detector, people: list[Person], seeds: int) -> Iterator[list[str]]:
    stages = {
        "crossing": lambda few, seed: crossing(few[:3], seed),
        "comings and goings": comings_and_goings,
        "one seat in turn": lambda few, seed: taking_turns(few, [*range(len(few))] * 2, seed),
    }
    for name, stage in stages.items():
        ours, theirs = [], []
        for seed in range(seeds):
            scene = stage([people[i] for i in np.random.default_rng(seed).permutation(len(people))[:4]], seed)
            ours.append(score_ids(scene, map(tracked_boxes, play(new_crowd(), detector, scene, lag=1))))
            theirs.append(score_ids(scene, overlap_matching(detector, scene)))
        for method, scores in (("ours", ours), (f"{detector.name} and overlap", theirs)):
            idf1, swaps, splits = np.sum(scores, axis=0)
            yield [name, method, f"{idf1 / seeds:.3f}", f"{swaps:.0f}", f"{splits:.0f}"]


def pick_up(detector: Detector, people: list[Person]) -> list[str]:
    """Somebody comes and goes; then, at a moment that varies, a face of a twentieth of the height appears."""
    delays = []
    for number, (first, newcomer) in enumerate(itertools.pairwise(people)):
        arrival, x = 60 + number % 7, 0.15 + 0.7 * number / len(people)
        visits = [
            Visit(0, first[0], [Mark(0, 0.2, 0.5, 0.2), Mark(1.5, 0.3, 0.5, 0.2)]),
            Visit(1, newcomer[0], [Mark(arrival / 30, x, 0.4, 0.05), Mark(5, x + 0.1, 0.4, 0.05)]),
        ]
        scene = Scene(visits, arrival / 30 + 1)
        answers = enumerate(map(tracked_boxes, play(new_crowd(), detector, scene, lag=1)))
        found = (index for index, boxes in answers if index >= arrival and match_boxes(scene.truth(index), boxes))
        delays.append((next(found, np.inf) - arrival) / scene.fps)
    return [str(len(delays)), f"{np.median(delays):.2f}", f"{max(delays):.2f}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=5, help="scenes of each kind")
    seeds = parser.parse_args().seeds
    detector = create_detector()
    people = cast(detector)
    new_crowd().warm_up()
    loads = [(count, (640, 480)) for count in (0, 1)] + [(count, (1280, 720)) for count in (0, 1, 2, 4, 8, 16, 32)]
    print_table(
        f"Time with several faces at 30 Hz ({detector.name})",
        ["image", "faces", "followed", "ms a frame", "of one core"],
        [time_faces(detector, people, count, size) for count, size in loads],
    )
    print_table("Seconds to pick up a small newcomer", ["newcomers", "median", "longest"], [pick_up(detector, people)])
    print_table(
        f"Ids in {seeds} scenes of each kind",
        ["scene", "method", "IDF1", "swaps", "extra ids"],
        list(compare_ids(detector, people, seeds)),
    )


if __name__ == "__main__":
    main()
