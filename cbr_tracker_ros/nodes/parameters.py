"""ROS parameters, derived from groups of settings."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any, TypeVar, cast

from rcl_interfaces.msg import FloatingPointRange, IntegerRange, ParameterDescriptor, SetParametersResult
from rclpy.exceptions import ParameterNotDeclaredException
from rclpy.node import Node
from rclpy.parameter import Parameter

from cbr_tracker_ros.core.settings import Setting, Settings
from cbr_tracker_ros.core.video.addresses import is_address, without_password

Group = TypeVar("Group", bound=Settings)


class Parameters:
    """Declares one parameter for each setting. `parameters[SomeSettings]` is that group's current value."""

    def __init__(self, node: Node, groups: Iterable[type[Settings]]) -> None:
        # rclpy has no public way to read values that were given but not yet declared.
        overrides: dict[str, Parameter] = node._parameter_overrides
        #: The names of the values given at the start, whether or not this node knows them.
        self.given = set(overrides)
        self._described = {item.name: item for group in groups for item in group.described()}
        self._groups = {group: group() for group in groups}
        self._apply([self._in_own_type(parameter) for parameter in overrides.values()])
        for settings in self._groups.values():
            for item in settings.described():
                value = getattr(settings, item.name)
                # Parameters are broadcast, and recorded in bags.
                shown = without_password(value) if isinstance(value, str) and is_address(value) else value
                node.declare_parameter(item.name, shown, _descriptor(item), ignore_override=True)
        node.add_pre_set_parameters_callback(lambda changes: self._prepare(node, changes))
        node.add_on_set_parameters_callback(self._check)
        node.add_post_set_parameters_callback(self._apply)

    def __getitem__(self, group: type[Group]) -> Group:
        return cast(Group, self._groups[group])

    def _prepare(self, node: Node, changes: list[Parameter]) -> list[Parameter]:
        if unknown := [change.name for change in changes if not node.has_parameter(change.name)]:
            raise ParameterNotDeclaredException(unknown)  # rclpy's own refusal leaves the names out.
        return [self._in_own_type(change) for change in changes]

    def _in_own_type(self, parameter: Parameter) -> Parameter:
        """YAML reads `1` as an integer, also where it means 1.0 or the name of camera 1."""
        item = self._described.get(parameter.name)
        if item and type(parameter.value) is int and isinstance(item.default, float | str):
            return Parameter(parameter.name, value=type(item.default)(parameter.value))
        return parameter

    def _check(self, changes: list[Parameter]) -> SetParametersResult:
        try:
            self._changed(changes)
        except ValueError as error:
            return SetParametersResult(successful=False, reason=str(error))
        return SetParametersResult(successful=True)

    def _apply(self, changes: list[Parameter]) -> None:
        self._groups = self._changed(changes)

    def _changed(self, changes: list[Parameter]) -> dict[type[Settings], Settings]:
        def values_for(group: type[Settings]) -> dict[str, Any]:
            names = {item.name for item in group.described()}
            return {change.name: change.value for change in changes if change.name in names}

        return {group: replace(settings, **values_for(group)) for group, settings in self._groups.items()}


def _descriptor(item: Setting) -> ParameterDescriptor:
    descriptor = ParameterDescriptor(description=item.doc, read_only=not item.live)
    if item.choices:
        descriptor.additional_constraints = f"One of: {', '.join(item.choices)}"
    if item.limits:
        low, high = item.limits
        if isinstance(item.default, float):
            descriptor.floating_point_range = [FloatingPointRange(from_value=float(low), to_value=float(high))]
        else:
            descriptor.integer_range = [IntegerRange(from_value=int(low), to_value=int(high))]
    return descriptor
