"""Trackers by name. Their modules load on first use, so that importing the package stays quick."""

from importlib import import_module

from cbr_tracker_ros.core.casebase.link import CaseLink
from cbr_tracker_ros.core.casebase.shipped import shipped_case_base
from cbr_tracker_ros.core.result import TargetKind
from cbr_tracker_ros.core.trackers.base import Parts, Tracker

_CLASSES = {
    "fused": "FusedTracker",
    "cbr": "CbrTracker",
    "dbn": "DbnTracker",
    "collins": "CollinsTracker",
    "likelihood": "LikelihoodTracker",
    "two_frame": "TwoFrameTracker",
    "subspace": "SubspaceTracker",
}
TRACKER_NAMES = tuple(_CLASSES)
DEFAULT_TRACKER = "fused"


def tracker_class(name: str) -> type[Tracker]:
    if name not in _CLASSES:
        raise ValueError(f"unknown tracker {name!r}; choose from {', '.join(TRACKER_NAMES)}")
    found: type[Tracker] = getattr(import_module(f"{__package__}.{name}"), _CLASSES[name])
    return found


def create_tracker(name: str = DEFAULT_TRACKER, target: str = "face", *, link: CaseLink | None = None) -> Tracker:
    """Make a tracker for a `"face"` or an `"object"`. Without a `link` it uses the shipped cases."""
    if target not in tuple(TargetKind):
        raise ValueError(f"unknown target {target!r}; choose from {', '.join(TargetKind)}")
    kind, make, detector = TargetKind(target), tracker_class(name), None
    if make.detects and kind is TargetKind.FACE:
        from cbr_tracker_ros.core.detection.choice import create_detector

        detector = create_detector()
    return make(Parts(kind, link or CaseLink(shipped_case_base(kind)), detector))
