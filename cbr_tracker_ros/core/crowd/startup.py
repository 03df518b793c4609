"""What a crowd needs before its first frame."""

from __future__ import annotations

import os
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from cbr_tracker_ros.core.box import Box
from cbr_tracker_ros.core.casebase.link import CaseLink
from cbr_tracker_ros.core.casebase.shipped import shipped_case_base
from cbr_tracker_ros.core.detection.base import Detection
from cbr_tracker_ros.core.result import TargetKind

if TYPE_CHECKING:
    from cbr_tracker_ros.core.crowd.crowd import Crowd


def link_to(path: str | os.PathLike[str] | None, kind: TargetKind) -> CaseLink:
    """The cases stored at `path`, or without one the shipped cases. A misspelt path is no empty store."""
    if path is None:
        return CaseLink(shipped_case_base(kind))
    from cbr_tracker_ros.core.casebase.manager import Manager

    if not (path := Path(path).expanduser()).exists():
        raise FileNotFoundError(f"there is no case base at {path}")
    return CaseLink(Manager(None, path).snapshot(kind))


def rehearse(crowd: Crowd) -> None:
    """Take a crowd through following, a loss and a return, in colour and in grey."""
    colour, box = np.random.default_rng(0).integers(0, 256, (120, 160, 3), np.uint8), Box(60.0, 40.0, 40.0, 40.0)
    landmarks = np.array([[70, 52], [90, 52], [80, 62], [72, 72], [88, 72]], np.float32)
    for frame in (colour, colour[..., 0].copy()):
        crowd.reset()
        crowd.follow(frame, box)
        for number, shown in enumerate([frame] * 4 + [frame[::-1].copy()] * 12 + [frame] * 4):
            crowd.update(shown, number / 30)
        crowd.offer(frame, [Detection(box, 1.0, landmarks)])
