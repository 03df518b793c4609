"""The one list of faces that ROS4HRI has for all cameras."""

from collections.abc import Callable, Iterable
from typing import Generic, Protocol, TypeVar

from cbr_tracker_ros.msg import TrackedTarget
from cbr_tracker_ros.nodes.bridge.base import Camera


class _Closable(Protocol):
    def close(self) -> None: ...


Face = TypeVar("Face", bound=_Closable)


class Listing(Generic[Face]):
    """Opens a face for each id that arrives, and closes it when its camera no longer reports it."""

    def __init__(self, open_face: Callable[[str], Face]) -> None:
        self._open_face = open_face
        self._faces: dict[str, Face] = {}
        self._reported: dict[Camera, dict[str, TrackedTarget]] = {}

    @property
    def targets(self) -> dict[str, TrackedTarget]:
        """Every camera's latest, by id."""
        return {name: target for reported in self._reported.values() for name, target in reported.items()}

    def update(self, camera: Camera, targets: Iterable[TrackedTarget]) -> None:
        self._reported[camera] = {camera.id_of(target): target for target in targets}
        names = self.targets.keys()
        for name in self._faces.keys() - names:
            self._faces.pop(name).close()
        for name in names - self._faces.keys():
            self._faces[name] = self._open_face(name)

    def faces_of(self, camera: Camera, targets: Iterable[TrackedTarget]) -> list[tuple[Face, TrackedTarget]]:
        """Those of the targets that are still listed, each with its face."""
        return [(face, target) for target in targets if (face := self._faces.get(camera.id_of(target)))]
