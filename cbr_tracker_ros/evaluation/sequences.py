"""Videos with ground truth, in folders laid out as OTB's."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from cbr_tracker_ros.core.frame import Frame
from cbr_tracker_ros.core.video.paths import printable
from cbr_tracker_ros.core.video.source import open_source
from cbr_tracker_ros.evaluation.truth import Boxes, read_truth

_VIDEO_SUFFIXES = (".mp4", ".webm", ".mpg", ".mpeg", ".avi", ".mkv", ".mov", ".m4v")
_TRUTH_STEMS = ("groundtruth_rect", "groundtruth")


@dataclass(frozen=True, eq=False)
class Sequence:
    """`source` is a video or a folder of frames; `truth` has a row x, y, w, h for each frame, NaN where absent."""

    name: str
    source: Path
    truth: Boxes

    def frames(self) -> Iterator[Frame]:
        """Decode the frames one by one. Raises `ValueError` at the end if the truth has another length."""
        count = 0
        with open_source(str(self.source)) as source:
            for count, frame in enumerate(source, start=1):
                if count <= len(self.truth):
                    yield frame
        if count != len(self.truth):
            raise ValueError(f"{self.source} has {count} frames, but its ground truth has {len(self.truth)} rows")


def find_sequences(folder: Path) -> list[Sequence]:
    """The sequence in `folder`, or else those in the folders directly inside it, by name."""
    found = _sequences_in(folder) or [
        sequence for inner in sorted(folder.iterdir()) if inner.is_dir() for sequence in _sequences_in(inner)
    ]
    if not found:
        raise ValueError(f"no groundtruth_rect.txt in {folder} or in the folders directly inside it")
    return found


def _sequences_in(folder: Path) -> list[Sequence]:
    """One for each truth file: a video with two targets has groundtruth_rect.1.txt and groundtruth_rect.2.txt."""
    files = [
        path
        for path in sorted(folder.iterdir())
        if path.name.lower().split(".")[0] in _TRUTH_STEMS and path.suffix.lower() in (".txt", ".csv", ".tsv")
    ]
    sequences = []
    for path in files:
        truth = read_truth(path)
        if not len(truth) and len(files) > 1:
            continue  # OTB's Human4 comes with an empty file beside the real one.
        if not len(truth) or np.isnan(truth[0, 0]):
            raise ValueError(f"{path}: the first row must hold the box from which tracking starts")
        name = folder.resolve().name + ("".join(path.suffixes[:-1]) or (path.suffix if len(files) > 1 else ""))
        sequences.append(Sequence(printable(name), _source_in(folder), truth))
    return sequences


def _source_in(folder: Path) -> Path:
    """The `img` folder, else the video, else the folder itself as a folder of frames."""
    if (folder / "img").is_dir():
        return folder / "img"
    videos = [path for path in folder.iterdir() if path.suffix.lower() in _VIDEO_SUFFIXES and path.name[0] != "."]
    if len(videos) > 1:
        raise ValueError(f"{folder} holds {len(videos)} videos; keep the one that the ground truth describes")
    return videos[0] if videos else folder
