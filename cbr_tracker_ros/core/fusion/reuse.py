"""Correct a place with the cases, which hold still while the filter drifts."""

from cbr_tracker_ros.core.casebase.cases import Match
from cbr_tracker_ros.core.features.case_fit import adapted_case, fit_case
from cbr_tracker_ros.core.features.gabor import gabor_cells
from cbr_tracker_ros.core.features.matching import unit
from cbr_tracker_ros.core.features.view import View
from cbr_tracker_ros.core.frame import Floats
from cbr_tracker_ros.core.fusion.rotated_box import RotatedBox

_MOVE_SHARE, _GROWTH_SHARE = 0.8, 0.6  # of the correction
# From the first similarity to the second, a fit earns those shares. A target that changes its shape fits no case.
_POOR_FIT, _GOOD_FIT = 0.4, 0.7


def reuse(place: RotatedBox, view: View, match: Match | None, own: Floats) -> RotatedBox:
    """The place of `view`, moved to where it is most like its case and the track's `own` descriptors (N, D)."""
    if view.patch is None:
        return place
    case = adapted_case(own, view.descriptor)
    if match:
        case = unit(case + match.descriptor)
    fit = fit_case(gabor_cells(view.patch), case)
    trust = min(max((fit.similarity - _POOR_FIT) / (_GOOD_FIT - _POOR_FIT), 0.0), 1.0)
    move, growth = trust * _MOVE_SHARE, fit.growth ** (trust * _GROWTH_SHARE)
    return place.moved(move * fit.across * place.box.w, move * fit.down * place.box.h).stretched(growth, growth)
