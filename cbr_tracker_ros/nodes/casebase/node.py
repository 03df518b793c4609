"""The case-base node: the manager behind topics and services."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any

from diagnostic_msgs.msg import DiagnosticStatus
from rclpy.parameter import Parameter
from std_srvs.srv import Trigger

from cbr_tracker_ros import msg
from cbr_tracker_ros.core.casebase import names
from cbr_tracker_ros.core.casebase.manager import Manager, ManagerSettings, Report
from cbr_tracker_ros.core.casebase.photographs import only_face_in
from cbr_tracker_ros.core.casebase.report import entries
from cbr_tracker_ros.core.casebase.store import default_path
from cbr_tracker_ros.core.result import TargetKind
from cbr_tracker_ros.nodes.base import Health, ManagedNode
from cbr_tracker_ros.nodes.case_messages import LATCHED, case_message, person_message, snapshot_message
from cbr_tracker_ros.nodes.casebase.collector import Collector
from cbr_tracker_ros.nodes.images import frame_from_image
from cbr_tracker_ros.nodes.settings import SETTINGS, StoreSettings
from cbr_tracker_ros.srv import EnrolPerson, ForgetCases, ListCases, MergePeople, RenamePerson


class CaseBaseNode(ManagedNode):
    """Maintenance runs on this node's own threads, so tracking goes on meanwhile."""

    def __init__(self, overrides: Sequence[Parameter] = ()) -> None:
        super().__init__("casebase", SETTINGS["casebase"], overrides)
        store = self.parameters[StoreSettings].store
        self._manager = Manager(self.parameters[ManagerSettings], Path(store).expanduser() if store else default_path())
        self.running.callback(self._close)
        self._collector = Collector(self, self._manager)
        self._lock = threading.Lock()
        self._fault = ""
        self._published_revision = -1
        self._published_status: msg.CaseBaseStatus | None = None
        self._status = self.create_publisher(msg.CaseBaseStatus, "casebase/status", LATCHED)
        self._snapshots = {
            kind: self.create_publisher(msg.CaseSnapshot, f"casebase/{kind}_cases", LATCHED) for kind in TargetKind
        }
        self.create_command(Trigger, "casebase/update", self._update)
        self.create_command(Trigger, "casebase/prune", self._prune)
        self.create_command(Trigger, "casebase/reset", self._reset)
        self.create_command(ForgetCases, "casebase/forget", self._forget)
        self.create_command(EnrolPerson, "casebase/enrol", self._enrol)
        self.create_command(RenamePerson, "casebase/rename", self._rename)
        self.create_command(MergePeople, "casebase/merge", self._merge)
        self.create_service(ListCases, "casebase/list", self._list)
        self._publish_changes()

    def on_second(self) -> None:
        try:
            with self._changing():
                report = self._manager.maintain_if_due()
        except (ValueError, OSError) as error:
            self._fault = str(error)
            self.warn_seldom(f"Automatic maintenance failed: {error}")
        else:
            self._fault = ""
            if report and (report.added or report.removed):
                self.get_logger().debug(f"Automatic maintenance {report}.")

    def health(self) -> Health:
        status, fault = self._manager.status(), self._fault or self._manager.fault
        level = DiagnosticStatus.ERROR if fault else DiagnosticStatus.OK
        return Health(level, fault or f"{status.cases} cases", asdict(status))

    def _update(self, _request: Any, _response: Any) -> str:
        with self._changing():
            silent = self._collector.ask()
            return _reply(self._manager.update(), silent)

    def _prune(self, _request: Any, _response: Any) -> str:
        with self._changing():
            silent = self._collector.ask()
            return _reply(self._manager.prune(), silent)

    def _reset(self, _request: Any, _response: Any) -> str:
        with self._changing(), self._collector.discarding():
            try:
                report = self._manager.reset()
            finally:
                self._manager.take_forgotten()
                silent = self._collector.ask(forget_everybody=True)
            return _reply(report, silent)

    def _forget(self, request: ForgetCases.Request, _response: Any) -> str:
        case, cluster = (None if number < 0 else number for number in (request.case_id, request.cluster))
        with self._changing():
            self._collector.ask()
            with self._collector.discarding():
                report = self._manager.forget(case=case, cluster=cluster, person=request.person or None)
                return _reply(report, self._pass_on_erasure())

    def _enrol(self, request: EnrolPerson.Request, response: EnrolPerson.Response) -> str:
        name = names.checked_name(request.name)
        if bool(request.target_id) == bool(request.image.data):
            raise ValueError("set either target_id or image")
        try:
            view, key = only_face_in(frame_from_image(request.image)) if request.image.data else None, ""
        except ValueError as error:
            raise ValueError(f"cannot use the image: {error}") from None
        with self._changing():
            if view is None:
                look = self._collector.view_of(request.target_id, request.tracker)
                view, key = look.view, look.person
            with self._manager.naming() as register:
                key = register.enrol(name, view, key)
        response.person = key
        return f"enrolled {name} as person {key}"

    def _rename(self, request: RenamePerson.Request, _response: Any) -> str:
        with self._changing():
            self._collector.ask()
            with self._manager.naming() as register:
                key = register.rename(request.person, request.name)
            return f"person {key} now has " + (f"the name {register.name_of(key)}" if request.name else "no name")

    def _merge(self, request: MergePeople.Request, _response: Any) -> str:
        with self._changing():
            self._collector.ask()
            with self._manager.naming() as register:
                return f"they are now person {register.merge(request.person, request.into)}"

    def _pass_on_erasure(self) -> int:
        """Have the trackers forget who is gone, while they still hold the cases that say how those people look."""
        if not (persons := self._manager.take_forgotten()):
            return 0
        with self._collector.discarding():
            return self._collector.ask(forget_persons=sorted(persons))

    def _list(self, request: ListCases.Request, response: ListCases.Response) -> ListCases.Response:
        contents = self._manager.contents
        if request.person:
            key = names.find(contents.people, request.person)
            contents = contents.holding(cluster for cluster in contents.learned if cluster.person == key)
        response.cases = list(map(case_message, contents.cases()))
        response.people = list(map(person_message, entries(contents)))
        return response

    @contextmanager
    def _changing(self) -> Iterator[None]:
        """One change at a time, and then its news, also after an error."""
        with self._lock:
            self._manager.settings = self.parameters[ManagerSettings]
            try:
                yield
            finally:
                self._pass_on_erasure()
                self._publish_changes()

    def _publish_changes(self) -> None:
        if self._published_revision != self._manager.revision:
            self._published_revision = self._manager.revision
            for kind, publisher in self._snapshots.items():
                publisher.publish(snapshot_message(self._manager.snapshot(kind)))
        now = self._manager.status()
        status = msg.CaseBaseStatus(
            cases=now.cases, clusters=now.clusters, pending_views=now.pending, success_rate=float(now.success_rate)
        )
        if status != self._published_status:
            self._published_status = status
            self._status.publish(status)

    def _close(self) -> None:
        self._manager.settings = self.parameters[ManagerSettings]
        try:
            self._manager.close()
        except (ValueError, OSError) as error:
            self.get_logger().error(f"Could not save: {error}")


def _reply(report: Report, silent_trackers: int) -> str:
    return f"{report}; {silent_trackers} trackers did not answer" if silent_trackers else str(report)
