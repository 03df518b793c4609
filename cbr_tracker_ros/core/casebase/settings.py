"""Settings of case-base maintenance."""

from dataclasses import dataclass

from cbr_tracker_ros.core.casebase.contents import MAX_CASES
from cbr_tracker_ros.core.settings import Settings, setting


@dataclass(frozen=True)
class ManagerSettings(Settings):
    autosave: bool = setting(
        False, "Write what automatic maintenance learns, pictures of faces included, to the store.", live=True
    )
    min_success_rate: float = setting(
        0.9,
        "A track whose success rate is below this starts automatic maintenance. Higher learns sooner; 0 turns it off.",
        (0.0, 1.0),
        live=True,
    )
    max_cases: int = setting(
        750,
        "The least used cases are deleted beyond this many. Higher remembers more views; 0 lifts the cap.",
        (0, MAX_CASES),
        live=True,
    )
    max_pending: int = setting(
        2000,
        "Doubtful views that wait for maintenance; the oldest make way. Higher takes 6 kB of memory a view.",
        (1, 20_000),
        live=True,
    )

    @property
    def cap(self) -> int:
        return self.max_cases or MAX_CASES
