"""The case-base node's side of its exchange with the tracker nodes."""

import threading
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from cbr_tracker_ros import msg
from cbr_tracker_ros.core.casebase.manager import Manager
from cbr_tracker_ros.nodes.base import ManagedNode
from cbr_tracker_ros.nodes.case_messages import experience_from

_SECONDS_TO_ANSWER = 1.0


class Collector:
    """Hands the trackers' experience to the manager, on a lane of its own so that a service can wait for it."""

    def __init__(self, node: ManagedNode, manager: Manager) -> None:
        self._discarding = False
        self._node = node
        self._manager = manager
        self._answered = threading.Condition()
        self._token = ""
        self._answers = 0
        self._requests = node.create_publisher(msg.ExperienceRequest, "casebase/request", 10)
        group = node.create_lane().group
        node.create_subscription(msg.Experience, "casebase/experience", self._on_experience, 100, callback_group=group)

    def ask(self, forget_persons: Iterable[str] = ()) -> int:
        """Have every tracker report now, and return how many did not."""
        with self._answered:
            self._token, self._answers = uuid.uuid4().hex, 0
            trackers = int(self._requests.get_subscription_count())
            self._requests.publish(msg.ExperienceRequest(token=self._token, forget_persons=list(forget_persons)))
            self._answered.wait_for(lambda: self._answers >= trackers, _SECONDS_TO_ANSWER)
            return max(trackers - self._answers, 0)

    @contextmanager
    def discarding(self) -> Iterator[None]:
        """Drop experience as it arrives: views that are on their way would bring an erased person back."""
        self._discarding = True
        try:
            yield
        finally:
            self._discarding = False

    def _on_experience(self, message: msg.Experience) -> None:
        try:
            if self._node.active and not self._discarding:
                self._manager.absorb(experience_from(message))
        except ValueError as error:
            self._node.warn_seldom(f"Ignored a tracker's experience: {error}")
        with self._answered:
            if message.token == self._token:
                self._answers += 1
                self._answered.notify()
