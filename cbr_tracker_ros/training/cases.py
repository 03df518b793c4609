"""Choose the shipped cases: faces that are as unlike each other as the portraits allow."""

from pathlib import Path

import numpy as np

from cbr_tracker_ros.core.features.descriptor import cut_patch, describe_patch
from cbr_tracker_ros.core.frame import Floats
from cbr_tracker_ros.core.result import TargetKind
from cbr_tracker_ros.training.material import read_portraits

# Besides upright and tight, as the detector gives it: a looser box, and a head tilted to either side.
_FRAMINGS = ((1.0, 0.0), (1.25, 0.0), (1.1, -0.3), (1.1, 0.3))


def build_cases(portraits: Path, out: Path, count: int = 164) -> int:
    """Write the descriptors of `count` cases to `out`, an .npz file without pictures, and return their number."""
    descriptors = np.array(
        [
            describe_patch(cut_patch(portrait.image, portrait.face.grown(growth), angle), TargetKind.FACE).descriptor
            for portrait in read_portraits(portraits)
            for growth, angle in _FRAMINGS
        ]
    )
    chosen = descriptors[most_representative(descriptors, count)]
    with out.open("wb") as file:
        np.savez_compressed(file, descriptors=chosen.astype(np.float16))
    return len(chosen)


def most_representative(descriptors: Floats, count: int) -> list[int]:
    """Greedily add the row that most raises every row's similarity to its nearest chosen one."""
    gains = np.maximum(descriptors @ descriptors.T, 0)
    chosen = []
    for _ in range(min(count, len(descriptors))):
        chosen.append(int(gains.sum(1).argmax()))
        gains -= gains[chosen[-1]].copy()
        np.maximum(gains, 0, out=gains)
    return chosen
