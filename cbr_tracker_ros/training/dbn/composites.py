"""Training scenes with exact labels: a portrait's head moves over a clip, under a moving camera and changing light."""

import itertools
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from cbr_tracker_ros.core.box import Box
from cbr_tracker_ros.core.features.window import as_colour, as_grey, cut
from cbr_tracker_ros.core.frame import Frame
from cbr_tracker_ros.core.video.pictures import read_picture
from cbr_tracker_ros.core.video.source import open_source
from cbr_tracker_ros.training.dbn.scenes import Shot, bounding_box

_LENGTH = 30
_SIZE = (160, 160)
_BACKDROP_TOLERANCE = 40  # grey levels
# Shares of the scenes.
_GREY, _OCCLUDED = 0.25, 0.5
# The most that each changes from one frame to the next: shares of a size, radians, and a share of the light.
_SHIFT, _ZOOM, _SQUEEZE, _TURN, _LIGHT, _PAN = 0.02, 0.015, 0.02, 0.03, 0.02, 0.03


def composite_scenes(folder: Path, count: int = 120, panning: float = 0.5) -> Iterator[list[Shot]]:
    """From `folder`'s portraits/ and clips/, the same on every call. The camera moves in the share `panning` of them.

    A portrait shows one head in the middle of a plain backdrop.
    """
    portraits, clips = _files(folder / "portraits"), [_opening(path) for path in _files(folder / "clips")[:count]]
    random = np.random.default_rng(0)
    for index in range(count):
        portrait, mask = _read_portrait(portraits[random.integers(len(portraits))])
        background = _filmed(clips[index % len(clips)], _PAN * (random.random() < panning), random)
        shots = _with_head(background, portrait, mask, random)
        if random.random() < _OCCLUDED:
            shots = _covered(shots, clips[random.integers(len(clips))][0], random)
        yield list(_exposed(shots, random))


def _files(folder: Path) -> list[Path]:
    notes = (".txt", ".md", ".db")
    files = sorted(path for path in folder.rglob("[!.]*") if path.is_file() and path.suffix.lower() not in notes)
    if not files:
        raise ValueError(f"there is nothing to learn from in {folder}")
    return files


def _opening(clip: Path) -> list[Frame]:
    """The first frames, made small. A short clip is repeated."""
    with open_source(str(clip)) as source:
        frames = [cut(frame, Box.of_frame(frame), (320, 240)) for frame in itertools.islice(source, _LENGTH)]
    return list(itertools.islice(itertools.cycle(frames), _LENGTH))


def _read_portrait(path: Path) -> tuple[Frame, Frame]:
    """The picture and its head's mask: the hull of what differs from the backdrop, in an oval above the shoulders."""
    portrait = read_picture(path)
    height, width = portrait.shape[:2]
    backdrop = np.median(portrait[: (height + 1) // 2, [0, -1]], axis=(0, 1))
    oval = np.zeros((height, width), np.uint8)
    cv2.ellipse(oval, ((width / 2, 0.45 * height), (0.5 * width, 0.7 * height), 0), (255,), cv2.FILLED)
    head = oval * (np.abs(portrait - backdrop).max(axis=2) > _BACKDROP_TOLERANCE)
    if head.mean() < 255 / 100:
        raise ValueError(f"{path} shows no head in the middle of a plain backdrop")
    mask = cv2.fillConvexPoly(np.zeros_like(oval), cv2.convexHull(cv2.findNonZero(head)), (255,))
    return portrait, np.asarray(mask, np.uint8)


def _wander(random: np.random.Generator, *speeds: float) -> NDArray[np.float64]:
    """(_LENGTH, len(speeds)): smooth paths from 0, whose steps are no longer than those speeds."""
    pace, phase = random.uniform(0.1, 0.4, len(speeds)), random.uniform(0, 2 * np.pi, len(speeds))
    waves = np.sin(pace * np.arange(_LENGTH)[:, None] + phase) - np.sin(phase)
    return np.asarray(random.uniform(0, speeds) / pace * waves)


def _filmed(clip: list[Frame], pan: float, random: np.random.Generator) -> list[Frame]:
    view = Box.of_frame(clip[0]).grown(random.uniform(0.3, 0.7))
    path = _wander(random, pan * view.w, pan * view.h)
    return [cut(frame, view.moved(*shift), _SIZE) for frame, shift in zip(clip, path, strict=True)]


def _with_head(frames: list[Frame], portrait: Frame, mask: Frame, random: np.random.Generator) -> Iterator[Shot]:
    home = Box.of_frame(portrait).grown(random.uniform(1.6, 2.4))
    tinted = (portrait * random.uniform(0.5, 1.2) * random.uniform(0.9, 1.1, 3)).clip(0, 255).astype(np.uint8)
    liveliness = min(random.uniform(0, 2), 1)  # some people sit nearly still
    path = liveliness * _wander(random, _SHIFT, _SHIFT, _ZOOM, _SQUEEZE, _TURN)
    for frame, (x, y, zoom, squeeze, turn) in zip(frames, path, strict=True):
        view = Box.around(*home.centre, home.w * np.exp(zoom + squeeze), home.h * np.exp(zoom))
        view = view.moved(x * view.w, y * view.h)
        head = cut(mask, view, _SIZE, turn) > 127
        yield Shot(np.where(head[..., None], cut(tinted, view, _SIZE, turn), frame), head, bounding_box(head))


def _covered(shots: Iterator[Shot], picture: Frame, random: np.random.Generator) -> Iterator[Shot]:
    """A piece of `picture` slides in from one side, to just past the middle."""
    cover, side = cut(picture, Box.of_frame(picture).grown(0.4), _SIZE), int(random.integers(4))
    for index, shot in enumerate(shots):
        reach = round(0.55 * len(cover) * index / _LENGTH)
        np.rot90(shot.frame, side)[:reach] = cover[len(cover) - reach :]
        np.rot90(shot.mask, side)[:reach] = False
        yield shot


def _exposed(shots: Iterator[Shot], random: np.random.Generator) -> Iterator[Shot]:
    grey, noise = random.random() < _GREY, random.uniform(0, 4)
    for shot, gain in zip(shots, np.exp(_wander(random, _LIGHT)), strict=True):
        frame = (shot.frame * gain + random.normal(0, noise, (*_SIZE, 1))).clip(0, 255).astype(np.uint8)
        yield shot._replace(frame=as_colour(as_grey(frame)) if grey else frame)
