"""Score a place that may hold the target, by all that is known of it."""

from __future__ import annotations

from dataclasses import dataclass

from cbr_tracker_ros.core.box import Box
from cbr_tracker_ros.core.casebase.cases import Match
from cbr_tracker_ros.core.detection.base import Detection
from cbr_tracker_ros.core.features.descriptor import describe
from cbr_tracker_ros.core.features.view import View
from cbr_tracker_ros.core.frame import Frame
from cbr_tracker_ros.core.fusion.localiser import Peak
from cbr_tracker_ros.core.fusion.memory import Memory
from cbr_tracker_ros.core.fusion.rotated_box import RotatedBox
from cbr_tracker_ros.core.result import TargetKind
from cbr_tracker_ros.core.trackers.base import Parts

# Beside strength and likeness, which count once each.
_COLOUR_WEIGHT, _FACE_WEIGHT, _CASE_WEIGHT = 0.6, 0.2, 0.6
_ANY_CASE, _ANYBODY = 0.15, 0.2  # the similarity of background to some case, and of a stranger to a person's
_FACE_COVER, _FACELESS_DISCOUNT = 0.1, 0.4  # the cover of even a half-hidden face; the likeness lost without any
_LONG_TERM_SHARE, _WARY_LONG_TERM_SHARE = 0.55, 0.9  # in the strength
_WARY_GAP = 2  # frames, after which the short-term weights have learned from guesses and would only confirm themselves
_QUICK_RATE, _SLOW_RATE = 0.05, 0.01  # at which the usual responses follow the short_term ones
_STRONGEST, _FAINTEST = 1.2, 0.05
_IN_FRAME = 0.4  # the share of a box that must be in the frame


@dataclass
class Sight:
    """A candidate for the target in one frame.

    strength, colour: the filter's and the colours' response, as shares of what the target usually gives.
    likeness:         the view's similarity to the target's remembered views and cases.
    cover:            how far the cases vouch for the view: as a face, and as this person's.
    facelessness:     from 0 to 1, how little a view that should show a face does. Identity says little about such
                      a view: hair, a wall and a blur all resemble each other.
    visible:          false for a blank place, or one that is mostly off the frame.
    faceness:         the detector's score here, in this frame or at its last look.
    """

    spot: Peak
    view: View
    match: Match | None
    strength: float
    colour: float
    likeness: float
    cover: float
    facelessness: float
    visible: bool
    faceness: float = 0.0
    face: Detection | None = None

    @property
    def place(self) -> RotatedBox:
        return self.spot.place

    @property
    def case_id(self) -> int | None:
        return self.match.case_id if self.match else None

    @property
    def score(self) -> float:
        """About 2 for the target in plain view, and below 0.7 for most other things."""
        extras = _FACE_WEIGHT * self.faceness + _CASE_WEIGHT * self.cover - _COLOUR_WEIGHT * (1 - self.colour)
        return self.strength + self.likeness + extras if self.visible else 0.0


class Examiner:
    """Turns spots into sights, against the target's memory and the responses that it has lately given."""

    def __init__(self, parts: Parts, memory: Memory) -> None:
        self._parts, self._memory = parts, memory
        self._short_term = self._long_term = self._colour = 0.5
        self._count = 0

    def examine(self, frame: Frame, spot: Peak, gap: int) -> Sight:
        """`gap`: frames since the target was last accepted."""
        (box, angle), cases = spot.place, self._parts.link.cases
        view = describe(frame, box, self._parts.kind, angle)
        visible = not view.blank and box.share_inside(Box.of_frame(frame)) > _IN_FRAME
        match, familiarity = cases.retrieve(view), self._memory.familiarity(view, cases)
        cover = max(match.similarity - _ANY_CASE if match else 0.0, 0.0) + max(familiarity - _ANYBODY, 0.0)
        facelessness = max(1 - cover / _FACE_COVER, 0.0) if match and self._parts.kind is TargetKind.FACE else 0.0
        likeness = max(self._memory.likeness(view), familiarity) * (1 - _FACELESS_DISCOUNT * facelessness)
        return Sight(spot, view, match, *self._shares(spot, gap), likeness, cover, facelessness, visible)

    def kinship(self, view: View) -> float:
        """How surely the view shows the target, and not somebody else."""
        return self._memory.kinship(view, self._parts.link.cases)

    def note(self, spot: Peak) -> None:
        """This spot was the target."""
        self._count += 1
        quick, slow = (max(rate, 1 / (self._count + 1)) for rate in (_QUICK_RATE, _SLOW_RATE))
        self._short_term += quick * (max(spot.short_term, _FAINTEST) - self._short_term)
        self._long_term += slow * (max(spot.long_term, _FAINTEST) - self._long_term)
        self._colour += slow * (max(spot.colour, _FAINTEST) - self._colour)

    def _shares(self, spot: Peak, gap: int) -> tuple[float, float]:
        short_term = min(spot.short_term / self._short_term, _STRONGEST)
        long_term = min(spot.long_term / self._long_term, _STRONGEST)
        share = _WARY_LONG_TERM_SHARE if gap > _WARY_GAP else _LONG_TERM_SHARE
        return max(short_term + share * (long_term - short_term), 0.0), min(spot.colour / self._colour, 1.0)
