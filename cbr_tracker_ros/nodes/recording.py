"""The demo's nodes: the usual four, and one that records what they publish."""

import math
from collections import Counter
from contextlib import ExitStack
from pathlib import Path

from rclpy.node import Node
from rclpy.parameter import Parameter
from std_srvs.srv import Trigger

from cbr_tracker_ros import msg
from cbr_tracker_ros.core.casebase.manager import Manager
from cbr_tracker_ros.core.casebase.photographs import only_face_in
from cbr_tracker_ros.core.scenes.demo import demo_scene, reception_scene
from cbr_tracker_ros.core.scenes.portraits import grace_hopper
from cbr_tracker_ros.core.scenes.scene import Scene
from cbr_tracker_ros.core.video.addresses import without_password
from cbr_tracker_ros.core.video.paths import plainly_named, printable
from cbr_tracker_ros.core.video.writer import VideoWriter
from cbr_tracker_ros.nodes import process
from cbr_tracker_ros.nodes.assembly import assemble
from cbr_tracker_ros.nodes.messages import seconds_of
from cbr_tracker_ros.nodes.settings import SETTINGS

_NAME = "Grace Hopper"
_AWAY = 30  # frames out of view that part two visits


def recorded_nodes(source: str | None, video: Path, scratch: Path, afterwards: ExitStack) -> list[Node]:
    """Closing `afterwards` finishes the video and prints a summary."""
    shown = printable(without_password(source)) if source else "the built-in scene"
    print(f"Following faces in {shown}; Ctrl-C stops.", flush=True)
    if source and source != printable(source):  # A parameter must be UTF-8.
        source = str(afterwards.enter_context(plainly_named(Path(source))))
    store = scratch / "casebase.db"
    values = {"source": source or _film(_staged(store), scratch / "scene.avi"), "store": str(store)}
    assembly = assemble(SETTINGS, [Parameter(name, value=value) for name, value in values.items()])
    assert assembly.tracker and assembly.camera and assembly.camera.player
    summary = SummaryNode(video)
    afterwards.callback(summary.show)
    writer = afterwards.enter_context(VideoWriter(video, assembly.camera.player.fps))
    assembly.tracker.outputs.debug_images.listeners.append(lambda shot: writer.write(shot.frame))
    assembly.camera.player.on_end = summary.finish
    return [summary, *assembly.in_starting_order()]


def _staged(store: Path) -> Scene:
    """Two people, of whom one is enrolled in `store`; or one, where nobody can be recognised."""
    try:
        scene, view = reception_scene(), only_face_in(grace_hopper().picture[..., :3])
    except (OSError, ValueError) as error:
        print(f"The scene has one person and no names: {error}", flush=True)
        return demo_scene()
    with Manager(path=store).naming() as register:
        register.enrol(_NAME, view)
    print(f"{_NAME} is enrolled from a photograph; the other person is a stranger.", flush=True)
    return scene


def _film(scene: Scene, path: Path) -> str:
    with VideoWriter(path, scene.fps) as writer:
        for frame in scene:
            writer.write(frame)
    return str(path)


class SummaryNode(Node):
    """Uses the system as a robot would: listens to the targets, and calls `casebase/update` at the end."""

    def __init__(self, video: Path) -> None:
        super().__init__("demo")
        self._video = video
        self._states: Counter[int] = Counter()
        self._stamp, self._frame = 0.0, 0
        #: By id: the name or key, the last frame that showed them, and how often they have come into view.
        self._people: dict[int, str] = {}
        self._seen: dict[int, int] = {}
        self._visits: Counter[int] = Counter()
        self._learned = "not updated"
        self._update = self.create_client(Trigger, "casebase/update")
        self.create_subscription(msg.TrackedTarget, "tracker/target", self._count, 100)
        self.create_subscription(msg.TrackedTargetArray, "tracker/targets", self._note_people, 100)

    def finish(self) -> None:
        if reply := self._update.call(Trigger.Request()):
            self._learned = reply.message
        process.stop()

    def show(self) -> None:
        frames = self._states.total()
        if not frames:
            return
        print(f"Frames:    {frames}")
        for name in ("tracking", "occluded", "lost"):
            count = self._states[getattr(msg.TrackedTarget, name.upper())]
            print(f"  {name:9}{count} ({count / frames:.0%})")
        print(f"Ids:       {', '.join(map(str, sorted(self._visits))) or 'none'}")
        for number, person in sorted(self._people.items()):
            print(f"  {number:<9}{person}; visits: {self._visits[number]}")
        print(f"Case base: {self._learned} (in a temporary store)")
        print(f"Video:     {printable(str(self._video.resolve()))}")

    def _count(self, target: msg.TrackedTarget) -> None:
        if seconds_of(target.header) != self._stamp:  # The same stamp again only says that the images have stopped.
            self._stamp = seconds_of(target.header)
            self._states[target.state] += 1

    def _note_people(self, message: msg.TrackedTargetArray) -> None:
        self._frame += 1
        for target in message.targets:
            self._visits[target.id] += self._frame - self._seen.get(target.id, -math.inf) > _AWAY
            self._seen[target.id] = self._frame
            if target.person:
                self._people[target.id] = target.name or f"a stranger, known as {target.person}"
