"""The tracker node's side of its exchange with the case-base manager."""

import threading
from dataclasses import replace

from cbr_tracker_ros import msg
from cbr_tracker_ros.core.casebase.link import CaseLink
from cbr_tracker_ros.core.crowd.crowd import Crowd
from cbr_tracker_ros.core.result import TargetKind
from cbr_tracker_ros.nodes.base import ManagedNode
from cbr_tracker_ros.nodes.case_messages import LATCHED, experience_message, snapshot_from, view_message
from cbr_tracker_ros.nodes.settings import TrackerSettings


class Reporter:
    """Takes in the manager's snapshots, and sends it the trackers' experience. `lock` guards the crowd and its link."""

    def __init__(self, node: ManagedNode, crowd: Crowd, link: CaseLink, lock: threading.Lock) -> None:
        self._node = node
        self._crowd = crowd
        self._link = link
        self._lock = lock
        link.cases = replace(link.cases, learns_strangers=False)  # until the manager says otherwise
        self._kind = TargetKind(crowd.settings.target)
        self._in_order = threading.Lock()
        manager = node.parameters[TrackerSettings].manager
        self._experience = node.create_publisher(msg.Experience, f"{manager}/experience", 10)
        node.create_subscription(msg.CaseSnapshot, f"{manager}/{self._kind}_cases", self._on_snapshot, LATCHED)
        node.create_subscription(msg.ExperienceRequest, f"{manager}/request", self._on_request, 10)

    @property
    def has_manager(self) -> bool:
        return bool(self._experience.get_subscription_count())

    def report(self, request: msg.ExperienceRequest | None = None) -> None:
        """Send what is new. The manager counts on it that an answer never overtakes older experience."""
        with self._in_order:
            with self._lock:
                experience = self._link.take_experience()
            if request or experience.frames or experience.views:
                message = experience_message(experience, self._kind)
                if request:
                    message.token = request.token
                    self._add_look(message, request)
                self._experience.publish(message)

    def _add_look(self, answer: msg.Experience, request: msg.ExperienceRequest) -> None:
        if request.enrol_id and request.enrol_tracker in ("", self._node.get_fully_qualified_name()):
            try:
                with self._lock:
                    answer.enrol_view = [view_message(self._crowd.view_of(request.enrol_id))]
            except ValueError as error:
                answer.enrol_refusal = str(error)

    def _on_request(self, request: msg.ExperienceRequest) -> None:
        """The erased also leave the snapshot here, or a face in view would get its key back before the next one."""
        with self._lock:
            cases = self._link.cases
            if request.forget_everybody and self._kind is TargetKind.FACE:
                self._crowd.reset()
                self._link.cases = cases.without(set(cases.galleries.persons))
            elif persons := set(request.forget_persons):
                for person in persons if self._kind is TargetKind.FACE else persons.intersection(cases.persons):
                    self._crowd.forget(person)
                self._link.cases = cases.without(persons)
        self.report(request)

    def _on_snapshot(self, snapshot: msg.CaseSnapshot) -> None:
        try:
            cases = snapshot_from(snapshot)
        except ValueError as error:
            self._node.warn_seldom(f"Ignored the manager's cases: {error}")
        else:
            with self._lock:
                self._link.cases = cases
