"""The case-base node's side of its exchange with the tracker nodes."""

import threading
import uuid
from collections.abc import Iterator
from contextlib import contextmanager

from cbr_tracker_ros import msg
from cbr_tracker_ros.core.casebase.link import DoubtfulView
from cbr_tracker_ros.core.casebase.manager import Manager
from cbr_tracker_ros.core.result import TargetKind
from cbr_tracker_ros.nodes.base import ManagedNode
from cbr_tracker_ros.nodes.case_messages import experience_from, view_from

_SECONDS_TO_ANSWER = 1.0


class Collector:
    """Hands the trackers' experience to the manager, on a lane of its own so that a service can wait for it."""

    def __init__(self, node: ManagedNode, manager: Manager) -> None:
        self._discarding = False
        self._node = node
        self._manager = manager
        self._answered = threading.Condition()
        self._token = ""
        self._answers: list[msg.Experience] = []
        self._requests = node.create_publisher(msg.ExperienceRequest, "casebase/request", 10)
        group = node.create_lane().group
        node.create_subscription(msg.Experience, "casebase/experience", self._on_experience, 100, callback_group=group)

    def ask(self, **wishes: object) -> int:
        """Have every tracker report now, and return how many did not. `wishes` are fields of the request."""
        return self._gather(wishes)[1]

    def view_of(self, target_id: int, tracker: str) -> DoubtfulView:
        """A tracker's look at that target's face, or a `ValueError`."""
        if not tracker and self._requests.get_subscription_count() > 1:
            raise ValueError("several trackers share this manager; set tracker to the node's name, as in /left/tracker")
        node = tracker and f"/{tracker.lstrip('/')}"
        answers, _ = self._gather({"enrol_id": target_id, "enrol_tracker": node})
        for answer in answers:
            if answer.enrol_refusal:
                raise ValueError(answer.enrol_refusal)
            if answer.enrol_view:
                experience_from(answer)  # refuses another release's vectors
                return view_from(answer.enrol_view[0], TargetKind.FACE)
        raise ValueError(f"the tracker {node or 'node'} did not answer")

    def _gather(self, wishes: dict[str, object]) -> tuple[list[msg.Experience], int]:
        with self._answered:
            self._token = uuid.uuid4().hex
            trackers = int(self._requests.get_subscription_count())
            self._requests.publish(msg.ExperienceRequest(token=self._token, **wishes))
            self._answered.wait_for(lambda: len(self._answers) >= trackers, _SECONDS_TO_ANSWER)
            answers, self._answers, self._token = self._answers, [], ""
            return answers, max(trackers - len(answers), 0)

    @contextmanager
    def discarding(self) -> Iterator[None]:
        """Drop experience as it arrives: views that are on their way would bring an erased person back."""
        earlier, self._discarding = self._discarding, True
        try:
            yield
        finally:
            self._discarding = earlier

    def _on_experience(self, message: msg.Experience) -> None:
        try:
            if self._node.active and not self._discarding:
                self._manager.absorb(experience_from(message))
        except ValueError as error:
            self._node.warn_seldom(f"Ignored a tracker's experience: {error}")
        with self._answered:
            if message.token and message.token == self._token:
                self._answers.append(message)
                self._answered.notify()
