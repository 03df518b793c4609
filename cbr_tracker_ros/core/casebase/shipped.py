"""The cases that come with the package.

They are features, not pictures, of the Face Research Lab London Set (DeBruine and Jones 2017, CC BY 4.0).
"""

from functools import cache
from pathlib import Path

import numpy as np

from cbr_tracker_ros.core.casebase.cases import Case, CaseBase
from cbr_tracker_ros.core.features.view import View
from cbr_tracker_ros.core.result import TargetKind

_SHIPPED = Path(__file__).parents[1] / "data" / "cases.npz"


def shipped_cases(kind: TargetKind) -> list[Case]:
    """The cases that every case base starts from. Each is a cluster of its own; objects have none."""
    return list(_faces()) if kind == TargetKind.FACE else []


def shipped_case_base(kind: TargetKind) -> CaseBase:
    return CaseBase.of(shipped_cases(kind))


@cache
def _faces() -> tuple[Case, ...]:
    with np.load(_SHIPPED) as stored:
        descriptors = stored["descriptors"].astype(np.float32)
    return tuple(
        Case(number, TargetKind.FACE, View(descriptor), "", cluster=number, key=True)
        for number, descriptor in enumerate(descriptors, start=1)
    )
