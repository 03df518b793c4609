"""Follow each target of a labelled video in several ways, and record what the presence model is given."""

from collections.abc import Iterator, Sequence

import numpy as np

from cbr_tracker_ros.core.box import Box
from cbr_tracker_ros.core.crowd.crowd import Crowd
from cbr_tracker_ros.core.crowd.settings import CrowdSettings
from cbr_tracker_ros.core.frame import Frame
from cbr_tracker_ros.training.labelled import Labelled
from cbr_tracker_ros.training.presence import Recording

#: The overlap with the truth from which a box is on its target.
ON_TARGET = 0.3
_AFTERWARDS = 1.0  # seconds for which a target is followed after its last label
_BOARD = 70, 90, 80


def recordings_of(video: Labelled, target: str) -> Iterator[tuple[str, Recording]]:
    """With the name of the presence model: forwards, backwards at lower rates, and now and then behind a board."""
    for name in dict.fromkeys(name for boxes in video.truth for name in boxes):
        for stride, board in ((1, False), (-2, False), (3, True), (-6, False)):
            frames, truth = video.frames[::stride], [boxes.get(name) for boxes in video.truth[::stride]]
            labelled, step = [index for index, box in enumerate(truth) if box], video.step * abs(stride)
            if len(labelled) > 1:
                span = slice(labelled[0], labelled[-1] + round(_AFTERWARDS / step))
                shown = _behind_a_board if board else _as_filmed
                yield _record(video.name, target, shown(frames[span], truth[span], step), step)


def _record(name: str, target: str, shown: Iterator[tuple[Frame, Box | None]], step: float) -> tuple[str, Recording]:
    crowd, cues, on_target = Crowd(CrowdSettings(target=target)), [], []
    first, box = next(shown)
    crowd.follow(first, box or (), alone=True)
    track = crowd.main
    assert track is not None and track.follower is not None
    for index, (frame, box) in enumerate(shown):
        crowd.track(frame, index * step)
        if not track.continuity.refuted:  # on a stranger's face, presence is not what has failed
            cues.append(track.cues)
            on_target.append(box is not None and track.box.overlap(box) >= ON_TARGET)
    return track.follower.model, Recording(name, np.array(cues), np.full(len(cues), step), np.array(on_target))


def _as_filmed(frames: Sequence[Frame], truth: Sequence[Box | None], _: float) -> Iterator[tuple[Frame, Box | None]]:
    return zip(frames, truth, strict=True)


def _behind_a_board(
    frames: Sequence[Frame], truth: Sequence[Box | None], step: float
) -> Iterator[tuple[Frame, Box | None]]:
    """For one second in every four."""
    for index, (frame, box) in enumerate(zip(frames, truth, strict=True)):
        if box and 1 <= index * step % 4 < 2:
            frame, (x, _, w, _) = frame.copy(), box.grown(1.6)
            frame[:, max(int(x), 0) : max(int(x + w), 0)], box = _BOARD, None
        yield frame, box
