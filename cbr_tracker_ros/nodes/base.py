"""What the four nodes share: a lifecycle, parameters, diagnostics and a heartbeat."""

import itertools
import re
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from functools import partial
from typing import Any, NamedTuple

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from lifecycle_msgs.srv import ChangeState
from rclpy.lifecycle import LifecycleNode, LifecycleState, TransitionCallbackReturn
from rclpy.parameter import Parameter

from cbr_tracker_ros.core.settings import Settings
from cbr_tracker_ros.nodes.lane import Lane, spawn
from cbr_tracker_ros.nodes.parameters import Parameters
from cbr_tracker_ros.nodes.settings import LifecycleSettings

_BEATS_PER_SECOND = 4
_WARNING_INTERVAL = 10.0
_MOST_WARNINGS_PER_INTERVAL = 16


class Health(NamedTuple):
    """A node's entry in /diagnostics. `level` is one of `DiagnosticStatus`'s."""

    level: bytes
    message: str
    values: dict[str, object]


class ManagedNode(LifecycleNode):
    """A lifecycle node that configures and activates itself, unless `autostart` is off.

    Its heartbeat is a thread, not a timer: it costs less, and goes on while simulated time stands still.
    """

    def __init__(self, name: str, groups: Sequence[type[Settings]], overrides: Sequence[Parameter]) -> None:
        super().__init__(name, parameter_overrides=list(overrides))
        self.parameters = Parameters(self, [*groups, LifecycleSettings])
        self.active = False
        #: Set when the process ends.
        self.stopping = threading.Event()
        #: What `stop` undoes, last first.
        self.running = ExitStack()
        self._lanes: list[Lane] = []
        self._failure: Exception | None = None
        self._warned: dict[str, float] = {}
        self._diagnostics = self.create_publisher(DiagnosticArray, "/diagnostics", 10)
        (change_state,) = (service for service in self.services if service.srv_type is ChangeState)
        change_state.callback = partial(_refusing_impossible, change_state.callback)

    def prepare(self) -> None:
        """On `configure`: do the slow work that no frame should wait for."""

    def clear(self) -> None:
        """On `cleanup`: drop what was gathered while active."""

    def on_beat(self) -> None:
        """Called a few times a second, active or not."""

    def on_second(self) -> None:
        """Called once a second while active."""

    def health(self) -> Health:
        raise NotImplementedError

    def start(self) -> None:
        if self.parameters[LifecycleSettings].autostart:
            self.trigger_configure()
            if self._failure:
                raise self._failure
            self.trigger_activate()
        for lane in self._lanes:
            lane.start()
            self.running.callback(lane.stop)
        self.running.callback(spawn(self._beat).join)

    def stop(self) -> None:
        self.active = False
        self.stopping.set()
        self.running.close()

    def destroy_node(self) -> None:
        # rclpy keeps the state machine, and with it the DDS participant and its files in /dev/shm.
        self._state_machine.destroy_when_not_in_use()
        super().destroy_node()  # type: ignore[no-untyped-call, unused-ignore]

    def create_lane(self) -> Lane:
        """A lane that is served from `start` to `stop`."""
        self._lanes.append(Lane(self))
        return self._lanes[-1]

    def create_command(self, service_type: Any, name: str, handle: Callable[[Any, Any], str]) -> None:
        """Offer a service that replies with `success` and `message`: what `handle` returns, or its error."""

        def reply(request: Any, response: Any) -> Any:
            try:
                if not self.active:
                    raise ValueError(f"{self.get_fully_qualified_name()} is not active")
                response.message, response.success = handle(request, response), True
            except (ValueError, OSError) as error:
                response.message = str(error)
            return response

        self.create_service(service_type, name, reply)

    def warn_seldom(self, text: str) -> None:
        """Log a warning, unless one that differs only in its numbers was logged a moment ago."""
        now, kind = time.monotonic(), re.sub(r"\d+", "", text)
        recent = {other: then for other, then in self._warned.items() if now - then < _WARNING_INTERVAL}
        if kind not in recent and len(recent) < _MOST_WARNINGS_PER_INTERVAL:
            self._warned = {**recent, kind: now}
            self.get_logger().warning(text)

    def on_configure(self, state: LifecycleState) -> TransitionCallbackReturn:
        try:
            self.prepare()
        except Exception as error:  # rclpy would swallow it.
            self._failure = error
            self.get_logger().error(f"Cannot configure: {error}")
            return TransitionCallbackReturn.FAILURE
        return TransitionCallbackReturn.SUCCESS

    def on_activate(self, state: LifecycleState) -> TransitionCallbackReturn:
        self.active = True
        self.get_logger().info("Active.")
        self.on_beat()
        return TransitionCallbackReturn.SUCCESS

    def on_deactivate(self, state: LifecycleState) -> TransitionCallbackReturn:
        self.active = False
        return TransitionCallbackReturn.SUCCESS

    def on_cleanup(self, state: LifecycleState) -> TransitionCallbackReturn:
        self.clear()
        return TransitionCallbackReturn.SUCCESS

    def on_shutdown(self, state: LifecycleState) -> TransitionCallbackReturn:
        return self.on_deactivate(state)

    def _beat(self) -> None:
        for count in itertools.count():
            self.on_beat()
            if count % _BEATS_PER_SECOND == 0:
                if self.active:
                    self.on_second()
                self._diagnose()
            if self.stopping.wait(1 / _BEATS_PER_SECOND):
                return

    def _diagnose(self) -> None:
        if not self._diagnostics.get_subscription_count():
            return
        level, message, values = self.health() if self.active else Health(DiagnosticStatus.WARN, "not active", {})
        status = DiagnosticStatus(level=level, name=self.get_fully_qualified_name(), message=message)
        status.hardware_id = "none"
        status.values = [KeyValue(key=key, value=str(value)) for key, value in values.items()]
        report = DiagnosticArray(status=[status])
        report.header.stamp = self.get_clock().now().to_msg()
        self._diagnostics.publish(report)


def _refusing_impossible(change_state: Callable[[Any, Any], Any], request: Any, response: Any) -> Any:
    """rclpy raises for a transition that the state does not allow, which would end the process."""
    with suppress(RuntimeError):
        return change_state(request, response)
    return response
