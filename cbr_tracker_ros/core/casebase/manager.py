"""The case base's owner: takes in the trackers' experience, maintains the cases, and keeps the store."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from cbr_tracker_ros.core.casebase import deleting, merging, people, updating
from cbr_tracker_ros.core.casebase.backlog import Backlog
from cbr_tracker_ros.core.casebase.cases import Case, CaseBase
from cbr_tracker_ros.core.casebase.contents import Contents
from cbr_tracker_ros.core.casebase.erasing import Erasure
from cbr_tracker_ros.core.casebase.link import DoubtfulView, Experience
from cbr_tracker_ros.core.casebase.report import Report, Status
from cbr_tracker_ros.core.casebase.screening import Screen
from cbr_tracker_ros.core.casebase.settings import ManagerSettings
from cbr_tracker_ros.core.casebase.snapshots import snapshot
from cbr_tracker_ros.core.casebase.store import MemoryStore, Store, read_export, write_export
from cbr_tracker_ros.core.detection.base import Detector
from cbr_tracker_ros.core.result import TargetKind

__all__ = ["Manager", "ManagerSettings", "Report", "Status"]

_HOUR, _DAY = 3600, 86_400


class Manager:
    """Safe to share between threads; `absorb`, `snapshot`, `status` and `cases` never wait for maintenance.

    It holds two versions of the case base: the one in use, and the saved one that it grew from. Only `update`
    and `autosave` save the first. Other changes are made to both, so they carry nobody else's picture to the disk.
    With no `path`, nothing is ever written. `settings` may be replaced at any time.
    """

    def __init__(
        self, settings: ManagerSettings | None = None, path: Path | None = None, detector: Detector | None = None
    ) -> None:
        self.settings = settings or ManagerSettings()
        self._changes = 0
        self._store = MemoryStore() if path is None else Store(path)
        self._saved = self._current = self._store.read()
        self._backlog = Backlog()
        self._screen = Screen(detector)
        self._reviewed = self._rejected = 0
        self._forgotten: set[str] = set()
        #: Made in memory, but not yet in the store.
        self._owed: list[Erasure] = []
        self._lock = threading.RLock()

    @property
    def revision(self) -> int:
        """Changes whenever the snapshots do."""
        return 2 * self._changes + (not self.settings.learn_strangers)

    @property
    def fault(self) -> str:
        """Why the last write failed; empty after one that did not."""
        return self._store.fault

    @property
    def contents(self) -> Contents:
        return self._current

    def absorb(self, experience: Experience) -> None:
        self._backlog.absorb(experience, self.settings.max_pending)

    def snapshot(self, kind: TargetKind) -> CaseBase:
        return snapshot(self._current, kind, self.settings)

    def cases(self) -> list[Case]:
        return self._current.cases()

    def status(self) -> Status:
        current, saved = self._current, self._saved
        return Status(
            cases=len(current),
            clusters=len(current.clusters),
            pending=len(self._backlog),
            success_rate=self._backlog.success_rate,
            people=len(current.people),
            unsaved=len(current.utility.keys() - saved.utility.keys()),
        )

    def take_forgotten(self) -> set[str]:
        """The keys that have been erased since the last call, by anybody. Trackers should forget them too."""
        with self._lock:
            keys, self._forgotten = self._forgotten, set()
            return keys

    def maintain_if_due(self) -> Report | None:
        """Take in other writers' changes, learn, and erase whose time is up. Call it about once a second.

        People are learned at once; other views when a track's success rate is low.
        """
        with self._lock:
            self._catch_up()
            least = self.settings.min_success_rate
            failing = self._backlog.take_worst_rate() < least
            pending = self._backlog.take_views(lambda doubtful: failing or (least and doubtful.person))
            report = self._learn(pending) if pending else None
            self._expire()
            if report and self.settings.autosave and self._is_worth_saving():
                return self._save()
            return report

    def update(self) -> Report:
        """Learn from the pending views and save. The report covers automatic maintenance since the last save too.

        If the write fails, what was learned stays in memory for the next try.
        """
        with self._lock:
            self._catch_up()
            self._learn(self._backlog.take_views())
            self._expire()
            return self._save()

    @contextmanager
    def naming(self) -> Iterator[people.Register]:
        """Enrol, rename and merge in the block. The people whom it changes are then saved: all, or none."""
        with self._lock:
            self._catch_up()
            self._learn(self._backlog.take_views(lambda doubtful: doubtful.person))
            self._pay()
            with self._store.transaction() as transaction:
                self._rebase(transaction.contents)
                register = people.Register(self._current, time.time())
                yield register
                after = deleting.storable(register.contents())
                transaction.contents = deleting.storable(merging.with_people(self._saved, after, register.changed))
            self._saved = transaction.contents
            self._use(after)

    def prune(self) -> Report:
        """Delete the least used cases down to `max_cases`, sparing key cases and named people."""
        return self._change(lambda contents: deleting.pruned(contents, self.settings.cap))

    def reset(self) -> Report:
        """Erase all that was learned or is pending, and restore the shipped cases."""
        with self._lock:
            self._catch_up_if_possible()
            self._reviewed = self._rejected = 0
            return self._erase(Erasure.of_everybody([self._current, self._saved]))

    def forget(self, *, case: int | None = None, cluster: int | None = None, person: str | None = None) -> Report:
        """Erase one case, cluster or person (a key or a name), with their pool and pending views.

        Memory is cleared even if the store cannot be written. Maintenance then tries the store again.
        """
        with self._lock:
            self._catch_up_if_possible()
            self._learn(self._backlog.take_views(lambda doubtful: doubtful.person == person))
            try:
                erasure = Erasure.find([self._current, self._saved], case, cluster, person)
            except ValueError:
                with suppress(OSError):
                    self._store.scrub()  # an earlier try may have been killed just before this step
                raise
            return self._erase(erasure)

    def export_to(self, path: Path) -> int:
        """Write the case base to a new file, and return the number of learned cases in it."""
        contents = self._current
        write_export(path, contents)
        return sum(len(cluster.cases) for cluster in contents.learned)

    def import_from(self, path: Path) -> Report:
        """Add an export's learned cases under new ids. The file is checked whole before anything changes."""
        imported = read_export(path)
        return self._change(lambda contents: merging.joined(contents, merging.renumbered(imported, self._current)))

    def close(self) -> None:
        """Wait for maintenance that is under way. With `autosave`, learn and save once more."""
        with self._lock:
            if self.settings.autosave:
                self.update()

    def _learn(self, pending: list[DoubtfulView]) -> Report:
        before, now, strangers = self._current, time.time(), self.settings.learn_strangers
        wanted = (each for each in pending if strangers or each.person or each.kind != TargetKind.FACE)
        passed = list(self._screen.passed(wanted))
        keyed = [each for each in passed if each.person and each.kind == TargetKind.FACE]
        after = people.learn(before, keyed, now, strangers=strangers)
        after = updating.learn(after, [each for each in passed if not each.person or each.kind != TargetKind.FACE], now)
        self._use(deleting.bounded(before, after, self.settings.cap))
        self._reviewed += len(pending)
        self._rejected += len(pending) - len(passed)
        return Report.between(before, self._current, len(pending), len(pending) - len(passed))

    def _is_worth_saving(self) -> bool:
        """That somebody is still there is not worth a write every second."""
        current, saved = self._current, self._saved
        return current.clusters != saved.clusters or any(
            person.seen > saved.people[key].seen + _HOUR for key, person in current.people.items()
        )

    def _save(self) -> Report:
        with self._store.transaction() as transaction:
            self._rebase(transaction.contents)
            if not self.settings.learn_strangers:
                self._use(merging.without_unsaved_strangers(self._current, self._saved))
            transaction.contents = self._current
        report = Report.between(self._saved, self._current, self._reviewed, self._rejected)
        self._saved, self._reviewed, self._rejected = self._current, 0, 0
        return report

    def _change(self, edit: Callable[[Contents], Contents]) -> Report:
        """Edit the saved version and the one in use: both, or neither."""
        with self._lock:
            self._catch_up()
            with self._store.transaction() as transaction:
                self._rebase(transaction.contents)
                before, after = self._current, edit(self._current)
                transaction.contents = replace(edit(self._saved), next_id=after.next_id)
            self._saved = transaction.contents
            self._use(after)
            return Report.between(before, after)

    def _expire(self) -> None:
        """Erase the strangers whose time is up, and whatever the store still owes."""
        if days := self.settings.forget_after_days:
            versions = [self._saved, self._current]
            seen = {key: person.seen for each in versions for key, person in each.people.items()}
            strangers = {cluster.person for each in versions for cluster in filter(each.is_stranger, each.learned)}
            waiting = {key for erasure in self._owed for key in erasure.persons}
            if expired := {key for key in strangers - waiting if seen[key] < time.time() - days * _DAY}:
                self._erase(Erasure(expired))
        self._pay()

    def _erase(self, erasure: Erasure) -> Report:
        before = self._current
        self._erase_from_memory(erasure)
        report = Report.between(before, self._current)
        if erasure not in self._owed:
            self._owed.append(erasure)
        try:
            self._pay()
        except (OSError, ValueError) as error:
            self._owed = [each for each in self._owed if each.apply(self._saved).utility != self._saved.utility]
            if self._owed or not isinstance(error, PermissionError):
                raise type(error)(f"erased from memory, but not from the disk: {error}") from None
        return report

    def _erase_from_memory(self, erasure: Erasure) -> None:
        before = self._current
        self._use(erasure.apply(before))
        self._backlog.take_views(erasure.reaches)
        self._forgotten |= {*erasure.persons, *(before.people.keys() - self._current.people.keys())}

    def _pay(self) -> None:
        if self._owed:
            with self._store.transaction() as transaction:
                self._rebase(transaction.contents)
                for erasure in self._owed:
                    transaction.contents = replace(erasure.apply(transaction.contents), next_id=self._current.next_id)
                    self._use(replace(erasure, restores_shipped=False).apply(self._current))
            self._saved = transaction.contents
            self._store.scrub()
            self._owed.clear()

    def _use(self, contents: Contents) -> None:
        before, self._current = self._current, contents
        self._changes += contents.clusters != before.clusters or contents.names != before.names

    def _catch_up(self) -> None:
        if uses := self._backlog.take_uses():
            self._current = self._current.used(uses)
        self._rebase(self._store.read())

    def _catch_up_if_possible(self) -> None:
        """A store that cannot be read must not keep memory from being cleared. The write will report it."""
        with suppress(OSError, ValueError):
            self._catch_up()

    def _rebase(self, stored: Contents) -> None:
        if stored is not self._saved:
            if erased := merging.erased_people(self._saved, stored):
                erasure = Erasure.of_people([self._current, self._saved], erased).with_other_keys([self._current])
                self._erase_from_memory(replace(erasure, persons=set(erasure.persons) - stored.people.keys()))
            self._use(merging.rebased(self._current, self._saved, stored))
            self._saved = stored
