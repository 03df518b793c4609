"""Typed groups of settings, from which ROS parameters, options and the documented defaults derive."""

from dataclasses import dataclass, field, fields
from typing import Any, NamedTuple, TypeVar

Value = TypeVar("Value", bool, int, float, str)


class Setting(NamedTuple):
    """One setting's description. `live` settings may change while a node runs."""

    name: str
    default: Any
    doc: str
    limits: tuple[float, float] | None
    choices: tuple[str, ...]
    live: bool

    def checked(self, value: object) -> Any:
        """Return `value` in this setting's type, or raise a `ValueError` that names the setting."""
        kind = type(self.default)
        if kind is float and type(value) is int:
            value = float(value)
        if not isinstance(value, kind) or (isinstance(value, bool) and kind is not bool):
            raise ValueError(f"{self.name} must be of type {kind.__name__}; got {value!r}")
        if self.limits and not self.limits[0] <= value <= self.limits[1]:
            raise ValueError(f"{self.name} must be from {self.limits[0]} to {self.limits[1]}; got {value!r}")
        if self.choices and value not in self.choices:
            raise ValueError(f"{self.name} must be one of {', '.join(self.choices)}; got {value!r}")
        return value


def setting(
    default: Value,
    doc: str,
    limits: tuple[float, float] | None = None,
    *,
    choices: tuple[str, ...] = (),
    live: bool = False,
) -> Value:
    """Declare a field of a `Settings` group. `doc` says what raising it trades."""
    return field(default=default, metadata={"doc": doc, "limits": limits, "choices": choices, "live": live})


@dataclass(frozen=True)
class Settings:
    """Base of every group: a frozen dataclass of `setting` fields that checks itself."""

    def __post_init__(self) -> None:
        for item in self.described():
            object.__setattr__(self, item.name, item.checked(getattr(self, item.name)))

    @classmethod
    def described(cls) -> list[Setting]:
        return [Setting(item.name, item.default, **item.metadata) for item in fields(cls)]
