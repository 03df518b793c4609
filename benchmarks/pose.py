"""Head orientation and attention on real pictures and videos, from `CBR_TRACKER_DATA`."""

import math
import os
import time
from collections.abc import Iterable, Iterator
from pathlib import Path

import cv2
import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from benchmarks.common import print_table
from cbr_tracker_ros.core import Box, Result, State, create_tracker
from cbr_tracker_ros.core.crowd.targets import Target
from cbr_tracker_ros.core.detection.choice import create_detector
from cbr_tracker_ros.core.frame import Frame
from cbr_tracker_ros.core.geometry.head import ATTENTION_ANGLE, ATTENTION_STEP, Head
from cbr_tracker_ros.core.geometry.head_filter import Heads
from cbr_tracker_ros.core.geometry.rotations import rotation_vector
from cbr_tracker_ros.core.video.pictures import read_picture
from cbr_tracker_ros.evaluation.sequences import find_sequences

RATE = 30
TURNING_VIDEOS = ("David", "FaceOcc2", "Girl")


def head_in(picture: Frame) -> Head | None:
    """The first look at the clearest face, with no calibration."""
    faces = create_detector().detect(picture)[:1]
    targets = [Target(1, Result(face.box, 1.0, State.TRACKING), face.landmarks) for face in faces]
    return Heads().update(picture, targets, 0.0).get(1)


def followed(frames: Iterable[Frame], box: Box) -> Iterator[tuple[Frame, Target]]:
    """The tracker's box, with the landmarks from a scan of each whole frame."""
    tracker, detector = create_tracker(), create_detector()
    for index, frame in enumerate(frames):
        if not index:
            tracker.init(frame, box)
        result = tracker.update(frame)
        seen = (face.landmarks for face in detector.detect(frame) if face.box.overlap(result.box) > 0.3)
        yield frame, Target(1, result, next(seen, None))


def heads_of(views: Iterable[tuple[Frame, Target]]) -> list[Head | None]:
    heads = Heads()
    return [heads.update(frame, [target], index / RATE).get(1) for index, (frame, target) in enumerate(views)]


def yaw_of(rotation: np.ndarray) -> float:
    return math.degrees(math.atan2(rotation[0, 0], -rotation[2, 0]))


def degrees_between(one: Head, other: Head) -> float:
    return math.degrees(np.linalg.norm(rotation_vector(one.orientation.rotation @ other.orientation.rotation.T)))


def pointing(data: Path) -> np.ndarray:
    """A row for each picture: the person, the tilt and pan that they were asked for, and the angle measured."""
    rows = []
    for path in sorted(data.glob("pointing/*/*.jpg")):
        head = head_in(read_picture(path))
        rows.append([int(path.parent.name), *map(int, path.stem.split("_")[1:]), head.away if head else 180.0])
    return np.array(rows)


def fit_attention(rows: np.ndarray) -> np.ndarray:
    """The angle and the step, by logistic regression on level heads. A pan of up to 15° faces the camera."""
    _, _, pan, away = rows[rows[:, 1] == 0].T
    sign = np.where(np.abs(pan) <= 15, 1, -1)
    return minimize(lambda weights: np.logaddexp(0, sign * (away - weights[0]) / weights[1]).sum(), [20.0, 5.0]).x


def attention_left_out(rows: np.ndarray) -> np.ndarray:
    """Each picture's attention, with weights that were fitted on the other people."""
    weights = {person: fit_attention(rows[rows[:, 0] != person]) for person in set(rows[:, 0])}
    return np.array([expit((weights[person][0] - away) / weights[person][1]) for person, _, _, away in rows])


def resting(picture: Frame, roll: float = 0.0, scale: float = 1.0, noise: float = 4.0) -> list[Head | None]:
    """Two seconds of one picture, turned clockwise by `roll` degrees, with a sensor's noise."""
    box, random = create_detector().detect(picture)[0].box, np.random.default_rng(0)
    turn = cv2.getRotationMatrix2D(box.centre, -roll, scale)
    picture = cv2.warpAffine(picture, turn, picture.shape[1::-1], borderMode=cv2.BORDER_REPLICATE)
    frames = (np.clip(random.normal(picture, noise), 0, 255).astype(np.uint8) for _ in range(2 * RATE))
    return heads_of(followed(frames, box.grown(scale)))


def largest_jump(heads: list[Head | None]) -> float:
    known = [head for head in heads if head]
    return max(map(degrees_between, known, known[1:]), default=math.nan)


def lag_of(views: list[tuple[Frame, Target]]) -> float:
    """The delay in seconds that best fits the yaw to that of an unfiltered look at each frame.

    As in the tracker node at this rate, a measurement shows one frame after it was made.
    """
    ours, looks = np.full((2, len(views)), np.nan)
    for index, (head, view) in enumerate(zip([None, *heads_of(views)[:-1]], views, strict=True)):
        if head and head.valid and (look := heads_of([view])[0]):
            ours[index], looks[index] = yaw_of(head.orientation.rotation), yaw_of(look.orientation.rotation)
    # A centred mean adds no lag. Without it, the noise that both share would draw the best fit towards no delay.
    looks = np.convolve(looks, np.ones(7) / 7, "same")
    errors = [np.nanvar(ours - np.roll(looks, delay)) for delay in range(-2, 16)]
    best = int(np.argmin(errors[1:-1])) + 1
    before, at, after = errors[best - 1 : best + 2]
    return float(best - 2 + (before - after) / (2 * (before - 2 * at + after))) / RATE


def views_of(data: Path, name: str) -> list[tuple[Frame, Target]]:
    (video,) = find_sequences(data / "face" / name)
    return list(followed(video.frames(), Box(*video.truth[0])))


def print_attention(data: Path) -> None:
    rows = pointing(data)
    attention, level, pan = attention_left_out(rows), rows[:, 1] == 0, np.abs(rows[:, 2])
    groups = {f"pan {angle}°": level & (pan == angle) for angle in (0, 15, 30)}
    groups |= {"pan 45° or more": pan >= 45, "tilt 30°, no pan": ~level & (pan == 0)}
    table = [(name, chosen.sum(), (attention[chosen] > 0.5).sum()) for name, chosen in groups.items()]
    print_table("Pointing'04, each person left out of the fit", ["Asked for", "Pictures", "Attention over 0.5"], table)
    angle, step = fit_attention(rows)
    print(f"\nFitted on all: {angle:.1f}°, step {step:.1f}°. In use: {ATTENTION_ANGLE}°, step {ATTENTION_STEP}°.")


def print_portraits(data: Path) -> None:
    table = []
    for folder in sorted(data.glob("portraits/neutral_*")):
        pictures = [read_picture(path) for path in sorted(folder.iterdir())]
        heads = [head for head in map(head_in, pictures) if head]
        yaws = [yaw_of(head.orientation.rotation) for head in heads]
        turned = (head_in(picture[::-1, ::-1].copy()) for picture in pictures)
        upright = sum(head.orientation.rotation[1, 2] < 0 for head in turned if head)
        attending = sum(head.attention > 0.5 for head in heads)
        table.append((folder.name, len(heads), np.mean(yaws), np.std(yaws), attending, upright))
    columns = ["Portraits", "Measured", "Mean yaw", "Deviation", "Attention over 0.5", "Upside down, read as upright"]
    print_table("The London Set", columns, table)


def print_resting(data: Path) -> None:
    pictures = [read_picture(path) for path in sorted(data.glob("pointing/*/1_0_*45.jpg"))]
    table = []
    for roll, scale, noise in ((0, 1, 4), (35, 1, 4), (0, 0.35, 8)):
        jumps = [largest_jump(resting(picture, roll, scale, noise)) for picture in pictures]
        table.append((roll, scale, noise, np.median(jumps), max(jumps)))
    title = f"{len(pictures)} motionless three-quarter faces: each one's largest jump between frames, in degrees"
    print_table(title, ["Roll", "Scale", "Noise", "Median", "Worst"], table)


def print_turning(data: Path) -> None:
    table = []
    for name in TURNING_VIDEOS:
        views = views_of(data, name)
        start = time.process_time()
        heads_of(views)
        cost = (time.process_time() - start) / len(views)
        table.append((name, lag_of(views), cost * 1e3))
    print_table(f"Turning heads at {RATE} Hz", ["Video", "Lag, s", "Processor time, ms a frame"], table)


if __name__ == "__main__":
    for section in (print_attention, print_portraits, print_resting, print_turning):
        section(Path(os.environ["CBR_TRACKER_DATA"]))
