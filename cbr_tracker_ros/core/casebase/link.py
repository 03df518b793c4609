"""The trackers' side of case-base maintenance: cases come in, experience goes out."""

from collections import Counter, deque
from dataclasses import dataclass, field

from cbr_tracker_ros.core.casebase.cases import CaseBase, Match
from cbr_tracker_ros.core.features.view import View
from cbr_tracker_ros.core.result import TargetKind

MAX_UNSENT_VIEWS = 2000


@dataclass(frozen=True, eq=False)
class DoubtfulView:
    """A candidate for a new case: a look at a person's face, or a view that the cases cover poorly.

    track:    a key that is new with each `init`; views that share it show one target, as far as the tracker knows.
    verified: the tracker tied this view to a trusted one. Objects are learned only from such views.
    person:   the tracker's key for the person, if it has one.
    """

    view: View
    kind: TargetKind
    track: str
    verified: bool
    person: str = ""


@dataclass
class Experience:
    """What trackers have met since they last reported. `frames` and `successes` are counted by track."""

    views: deque[DoubtfulView] = field(default_factory=lambda: deque(maxlen=MAX_UNSENT_VIEWS))
    uses: Counter[int] = field(default_factory=Counter)
    frames: Counter[str] = field(default_factory=Counter)
    successes: Counter[str] = field(default_factory=Counter)


class CaseLink:
    """Shared by the trackers of one camera. Assign `cases` to hand them a new snapshot.

    Experience is gathered only with `learning`, for an owner who calls `take_experience` now and then.
    """

    def __init__(self, cases: CaseBase, *, learning: bool = False) -> None:
        self.cases = cases
        self.learning = learning
        self._experience = Experience()

    def note_frame(self, track: str, match: Match | None, success: bool) -> None:
        """Count one frame for the track's success rate and for the retrieved case's utility."""
        if self.learning:
            self._experience.frames[track] += 1
            self._experience.successes[track] += success
            if match is not None:
                self._experience.uses[match.case_id] += 1

    def note_doubt(self, doubtful: DoubtfulView) -> None:
        if self.learning:
            self._experience.views.append(doubtful)

    def take_experience(self) -> Experience:
        """Unless strangers are learned, the only faces in it are those of people with a name."""
        taken, self._experience = self._experience, Experience()
        if taken.views and not self.cases.learns_strangers:
            known = self.cases.galleries
            named = {person for person, name in zip(known.persons, known.names, strict=True) if name}
            taken.views = deque(each for each in taken.views if each.kind != TargetKind.FACE or each.person in named)
        return taken
