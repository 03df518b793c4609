"""The demo's nodes: the usual four, and one that records what they publish."""

from collections import Counter
from contextlib import ExitStack
from pathlib import Path

from rclpy.node import Node
from rclpy.parameter import Parameter
from std_srvs.srv import Trigger

from cbr_tracker_ros import msg
from cbr_tracker_ros.core.scenes.demo import demo_scene
from cbr_tracker_ros.core.video.addresses import without_password
from cbr_tracker_ros.core.video.paths import plainly_named, printable
from cbr_tracker_ros.core.video.writer import VideoWriter
from cbr_tracker_ros.nodes import process
from cbr_tracker_ros.nodes.assembly import assemble
from cbr_tracker_ros.nodes.messages import seconds_of
from cbr_tracker_ros.nodes.settings import SETTINGS


def recorded_nodes(source: str | None, video: Path, scratch: Path, afterwards: ExitStack) -> list[Node]:
    """Closing `afterwards` finishes the video and prints a summary."""
    shown = printable(without_password(source)) if source else "the built-in scene"
    print(f"Following faces in {shown}; Ctrl-C stops.", flush=True)
    if source and source != printable(source):  # A parameter must be UTF-8.
        source = str(afterwards.enter_context(plainly_named(Path(source))))
    values = {"source": source or _film_scene(scratch / "scene.avi"), "store": str(scratch / "casebase.db")}
    assembly = assemble(SETTINGS, [Parameter(name, value=value) for name, value in values.items()])
    assert assembly.tracker and assembly.camera and assembly.camera.player
    summary = SummaryNode(video)
    afterwards.callback(summary.show)
    writer = afterwards.enter_context(VideoWriter(video, assembly.camera.player.fps))
    assembly.tracker.outputs.debug_images.listeners.append(lambda shot: writer.write(shot.frame))
    assembly.camera.player.on_end = summary.finish
    return [summary, *assembly.in_starting_order()]


def _film_scene(path: Path) -> str:
    scene = demo_scene()
    with VideoWriter(path, scene.fps) as writer:
        for frame in scene:
            writer.write(frame)
    return str(path)


class SummaryNode(Node):
    """Uses the system as a robot would: listens to `tracker/target`, and calls `casebase/update` at the end."""

    def __init__(self, video: Path) -> None:
        super().__init__("demo")
        self._video = video
        self._states: Counter[int] = Counter()
        self._ids: set[int] = set()
        self._stamp = 0.0
        self._learned = "not updated"
        self._update = self.create_client(Trigger, "casebase/update")
        self.create_subscription(msg.TrackedTarget, "tracker/target", self._count, 100)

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
        print(f"Ids:       {', '.join(map(str, sorted(self._ids - {0}))) or 'none'}")
        print(f"Case base: {self._learned} (in a temporary store)")
        print(f"Video:     {printable(str(self._video.resolve()))}")

    def _count(self, target: msg.TrackedTarget) -> None:
        if seconds_of(target.header) != self._stamp:  # The same stamp again only says that the images have stopped.
            self._stamp = seconds_of(target.header)
            self._states[target.state] += 1
            self._ids.add(target.id)
