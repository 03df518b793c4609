"""A case base that learns by itself: one key for each person, and no harm to tracking."""

import csv
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import numpy as np
from tqdm import tqdm

from cbr_tracker_ros.core import Box, State, TargetKind, create_tracker
from cbr_tracker_ros.core.casebase import names
from cbr_tracker_ros.core.casebase.link import CaseLink
from cbr_tracker_ros.core.casebase.manager import Manager
from cbr_tracker_ros.core.video.source import open_source
from cbr_tracker_ros.evaluation.experiments.learning import Trial, watch, without_networks
from cbr_tracker_ros.evaluation.metrics import ON_TARGET, follow
from cbr_tracker_ros.evaluation.report import Claim, Section, Table, Text
from cbr_tracker_ros.evaluation.sequences import Sequence, find_sequences

_PASSES, _STARTS, _MOST_HARM = 3, 5, 0.02
# A key that stays on a second person's true box for this many frames counts as theirs too.
_LASTING = 10


class _Video(NamedTuple):
    """`truth` has, by frame, the box of each person."""

    source: Path
    truth: dict[int, dict[str, Box]]


def run(data: Path) -> list[Section]:
    if skipped := without_networks("Person keys"):
        return skipped
    sequences, crowds = find_sequences(data / "face"), list(_crowds(data))
    return [_keys([*map(_video_of, sequences), *crowds]), _harm(sequences, crowds)]


def _keys(videos: list[_Video]) -> Section:
    manager, counts = Manager(), []
    frames: Counter[tuple[str, str]] = Counter()
    for _ in tqdm(range(_PASSES), "keys", leave=False, disable=None):
        for video in videos:
            frames.update(_keys_on_people(manager, video))
        counts.append(manager.status().people)
    owners: dict[str, set[str]] = defaultdict(set)
    for (key, person), count in frames.items():
        if count >= _LASTING and (stored := names.find(manager.contents.people, key)):
            owners[stored].add(person)
    mixed = [sorted(people) for people in owners.values() if len(people) > 1]
    labelled = {person for video in videos for boxes in video.truth.values() for person in boxes}
    method = Text(
        f"One case base watches {len(videos)} videos {_PASSES} times: those in face/, and in people/ and signers.csv"
        f" where they exist. {len(labelled)} people are labelled in them; others pass by."
    )
    claims = [
        Claim("Seeing the same footage again adds no key.", f"The passes end with {counts}.", max(counts) == counts[0]),
        Claim(
            "No key holds two people.",
            f"Of {len(owners)} keys on {len(set().union(*owners.values()))} labelled people, {len(mixed)} were on two"
            f" for {_LASTING} frames or more{f': {mixed}' * bool(mixed)}.",
            not mixed,
        ),
    ]
    return Section("Person keys", [method, *claims])


def _harm(sequences: list[Sequence], crowds: list[_Video]) -> Section:
    rows: list[tuple[str, float, float]] = []
    for tested in (sequences[::2], sequences[1::2]):
        manager = Manager()
        for video in [*(_video_of(each) for each in sequences if each not in tested), *crowds]:
            list(_keys_on_people(manager, video))
        for sequence in tqdm(tested, "harm", leave=False, disable=None):
            without, with_ = zip(*_on_target(sequence, manager), strict=True)
            rows.append((sequence.name, fmean(without), fmean(with_)))
    name, without_store, with_store = min(rows, key=lambda row: row[2] - row[1])
    claim = Claim(
        f"Cases learned from other videos lower the frames on target by at most {_MOST_HARM}.",
        f"At worst, on {name}, they go from {without_store:.3f} to {with_store:.3f}.",
        without_store - with_store <= _MOST_HARM,
    )
    caption = f"The share of frames on which fused is on the target, averaged over {_STARTS} starting frames"
    return Section("Tracking with other people's cases", [claim, Table(caption, ["video", "shipped", "learned"], rows)])


def _on_target(sequence: Sequence, manager: Manager) -> Iterator[list[float]]:
    """With the shipped cases and with the manager's, from several frames of the first half."""
    shown = np.flatnonzero(~np.isnan(sequence.truth[:, 0]))
    for start in shown[np.arange(_STARTS) * len(shown) // (2 * _STARTS)]:
        link = CaseLink(manager.snapshot(TargetKind.FACE))
        trackers = {"shipped": create_tracker("fused"), "learned": create_tracker("fused", link=link)}
        runs = follow(trackers, islice(sequence.frames(), start, None), sequence.truth[start:])
        yield [Trial(run, 0.0).on_target for run in runs.values()]


def _keys_on_people(manager: Manager, video: _Video) -> Iterator[tuple[str, str]]:
    """Learn from the video. For each frame, the keys that were shown on a true box, with whose that is."""
    with open_source(str(video.source)) as source:
        for number, targets in enumerate(watch(manager, source, source.fps)):
            boxes = video.truth.get(number, {})
            for target in (each for each in targets.all if each.person and each.result.state is State.TRACKING):
                overlap, person = max(((target.result.box.overlap(boxes[key]), key) for key in boxes), default=(0, ""))
                if overlap >= ON_TARGET:
                    yield target.person, person


def _video_of(sequence: Sequence) -> _Video:
    shown = ((number, row) for number, row in enumerate(sequence.truth.tolist()) if not np.isnan(row[0]))
    return _Video(sequence.source, {number: {sequence.name: Box(*row)} for number, row in shown})


def _crowds(data: Path) -> Iterator[_Video]:
    for path in sorted(data.glob("people/*/truth.csv")):
        yield _Video(path.with_name("video.mp4"), _truth(_rows(path), path.parent.name))
    signers = _rows(data / "signers.csv") if (data / "signers.csv").exists() else []
    for clip in sorted({row["clip"] for row in signers}):
        yield _Video(data / "clips" / f"{clip}.mkv", _truth((row for row in signers if row["clip"] == clip), "signer"))


def _rows(path: Path) -> list[dict[str, str]]:
    return list(csv.DictReader(path.read_text(encoding="utf-8").splitlines()))


def _truth(rows: Iterable[dict[str, str]], group: str) -> dict[int, dict[str, Box]]:
    truth: dict[int, dict[str, Box]] = defaultdict(dict)
    for row in rows:
        truth[int(row["frame"])][f"{group} {row['id']}"] = Box(*(float(row[side]) for side in "xywh"))
    return truth
