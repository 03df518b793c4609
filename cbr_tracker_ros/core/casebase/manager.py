"""The case base's owner: takes in the trackers' experience, maintains the cases, and keeps the store."""

import threading
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from cbr_tracker_ros.core.casebase import deleting, merging, people, updating
from cbr_tracker_ros.core.casebase.backlog import Backlog
from cbr_tracker_ros.core.casebase.cases import Case, CaseBase
from cbr_tracker_ros.core.casebase.contents import Cluster, Contents
from cbr_tracker_ros.core.casebase.erasing import Erasure
from cbr_tracker_ros.core.casebase.link import Experience
from cbr_tracker_ros.core.casebase.report import Report, Status
from cbr_tracker_ros.core.casebase.screening import Screen
from cbr_tracker_ros.core.casebase.settings import ManagerSettings
from cbr_tracker_ros.core.casebase.store import MemoryStore, Store, read_export, write_export
from cbr_tracker_ros.core.detection.base import Detector
from cbr_tracker_ros.core.result import TargetKind

__all__ = ["Manager", "ManagerSettings", "Report", "Status"]


class Manager:
    """Safe to share between threads; `absorb`, `snapshot`, `status` and `cases` never wait for maintenance.

    It holds two versions of the case base: the one in use, and the saved one that it grew from. Only `update`
    and `autosave` save the first. Other changes are made to both, so they carry no unsaved picture to the disk.
    With no `path`, nothing is ever written. `settings` may be replaced at any time.
    """

    def __init__(
        self, settings: ManagerSettings | None = None, path: Path | None = None, detector: Detector | None = None
    ) -> None:
        self.settings = settings or ManagerSettings()
        #: Rises whenever the cases change.
        self.revision = 0
        self._store = MemoryStore() if path is None else Store(path)
        self._saved = self._current = self._store.read()
        self._backlog = Backlog()
        self._screen = Screen(detector)
        self._reviewed = self._rejected = 0
        self._lock = threading.RLock()

    def absorb(self, experience: Experience) -> None:
        self._backlog.absorb(experience, self.settings.max_pending)

    def snapshot(self, kind: TargetKind) -> CaseBase:
        return CaseBase.of([case for case in self._current.cases() if case.kind == kind])

    def cases(self) -> list[Case]:
        return self._current.cases()

    @property
    def contents(self) -> Contents:
        return self._current

    def status(self) -> Status:
        current, saved = self._current, self._saved
        return Status(
            cases=len(current),
            clusters=len(current.clusters),
            pending=len(self._backlog),
            success_rate=self._backlog.success_rate,
            people=len({cluster.person for cluster in current.learned}),
            unsaved=len(current.utility.keys() - saved.utility.keys()),
        )

    def maintain_if_due(self) -> Report | None:
        """Take in other writers' changes, and learn if a track's success rate is low. Call it now and then."""
        with self._lock:
            self._catch_up()
            if self._backlog.take_worst_rate() >= self.settings.min_success_rate or not self._backlog:
                return None
            return self.update() if self.settings.autosave else self._learn()

    def update(self) -> Report:
        """Learn from the pending views and save. The report covers automatic maintenance since the last save too.

        If the write fails, what was learned stays in memory for the next try.
        """
        with self._lock:
            self._catch_up()
            self._learn()
            with self._store.transaction() as transaction:
                self._rebase(transaction.contents)
                transaction.contents = self._current
            report = Report.between(self._saved, self._current, self._reviewed, self._rejected)
            self._saved, self._reviewed, self._rejected = self._current, 0, 0
            return report

    def prune(self) -> Report:
        """Delete the least used cases down to `max_cases`, sparing key cases."""
        return self._change(lambda contents: deleting.pruned(contents, self.settings.cap))

    def reset(self) -> Report:
        """Erase all that was learned or is pending, and restore the shipped cases."""
        with self._lock:
            report = self._change(lambda contents: replace(Contents.initial(), next_id=contents.next_id))
            self._backlog.take_views()
            self._reviewed = self._rejected = 0
            self._store.scrub()
            return report

    def forget(self, *, case: int | None = None, cluster: int | None = None, person: str | None = None) -> Report:
        """Erase one case, cluster or person from memory and the store, with their pool and pending views."""
        with self._lock:
            self._catch_up()
            try:
                erasure = Erasure.find([self._current, self._saved], case, cluster, person)
            except ValueError:
                self._store.scrub()  # an earlier try may have been killed, or met a full disk, just before this step
                raise
            report = self._change(erasure.apply)
            self._drop_pending(erasure.parts)
            self._store.scrub()
            return report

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

    def _learn(self) -> Report:
        before, pending = self._current, self._backlog.take_views()
        passed = list(self._screen.passed(pending))
        self._use(deleting.bounded(before, updating.learn(before, passed), self.settings.cap))
        self._reviewed += len(pending)
        self._rejected += len(pending) - len(passed)
        return Report.between(before, self._current, len(pending), len(pending) - len(passed))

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

    def _use(self, contents: Contents) -> None:
        changed = contents.clusters != self._current.clusters
        self._current = contents
        self.revision += changed

    def _catch_up(self) -> None:
        if uses := self._backlog.take_uses():
            self._current = self._current.used(uses)
        self._rebase(self._store.read())

    def _rebase(self, stored: Contents) -> None:
        if stored is not self._saved:
            self._drop_pending(merging.erased_clusters(self._current, self._saved, stored))
            self._use(merging.rebased(self._current, self._saved, stored))
            self._saved = stored

    def _drop_pending(self, erased: list[Cluster]) -> None:
        self._backlog.drop_tracks(partial(people.tracks_showing, erased))
