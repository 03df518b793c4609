"""Settings of case-base maintenance."""

from dataclasses import dataclass

from cbr_tracker_ros.core.casebase.contents import MAX_CASES
from cbr_tracker_ros.core.settings import Settings, setting


@dataclass(frozen=True)
class ManagerSettings(Settings):
    autosave: bool = setting(
        False, "Write what automatic maintenance learns, pictures of faces included, to the store.", live=True
    )
    learn_strangers: bool = setting(
        True, "Give a key to people who have no name, and learn their faces. Off: enrolled people only.", live=True
    )
    forget_after_days: float = setting(
        0.0, "Erase people without a name who have not been seen for this long. 0: never.", (0.0, 36_500.0), live=True
    )
    min_success_rate: float = setting(
        0.9,
        "A track whose success rate is below this is learned from. Higher learns sooner; 0 turns off all automatic"
        " learning, of people too.",
        (0.0, 1.0),
        live=True,
    )
    max_cases: int = setting(
        750,
        "The least used cases are deleted beyond this many; those of named people do not count. Higher remembers more"
        " strangers; 0 lifts the cap.",
        (0, MAX_CASES),
        live=True,
    )
    max_pending: int = setting(
        2000,
        "Doubtful views that wait for maintenance; the oldest make way. Higher takes 14 kB of memory a view.",
        (1, 20_000),
        live=True,
    )

    @property
    def cap(self) -> int:
        return self.max_cases or MAX_CASES
