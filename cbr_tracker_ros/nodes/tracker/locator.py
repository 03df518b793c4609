"""Gives targets their poses, velocities and attention."""

from collections.abc import Callable
from functools import partial

from std_msgs.msg import Header

from cbr_tracker_ros import msg
from cbr_tracker_ros.core.crowd.targets import Target
from cbr_tracker_ros.core.geometry import Camera, Pose, PoseSettings, Transform, estimate_pose
from cbr_tracker_ros.core.geometry.camera import SAME_FRAME
from cbr_tracker_ros.core.geometry.head import Head
from cbr_tracker_ros.core.geometry.head_filter import Heads
from cbr_tracker_ros.core.geometry.velocity import Velocity
from cbr_tracker_ros.core.result import State, TargetKind
from cbr_tracker_ros.nodes.base import ManagedNode
from cbr_tracker_ros.nodes.calibration import pose_message
from cbr_tracker_ros.nodes.frames import Shot
from cbr_tracker_ros.nodes.messages import seconds_of
from cbr_tracker_ros.nodes.tracker.sensors import Calibration, DepthInput
from cbr_tracker_ros.nodes.tracker.transforms import Transforms

# The seconds that are taken to have passed when a stamp is zero, repeats or jumps back.
_USUAL_STEP = 1 / 30
# Up to so many seconds between frames, heads are measured after the answer, and show in the next one.
_SHORT_STEP = 0.045


class Locator:
    def __init__(self, node: ManagedNode, kind: TargetKind) -> None:
        self._node = node
        self._kind = kind
        lane = node.create_lane()
        self._transforms = Transforms(lane)
        self._calibration = Calibration(node, lane)
        self._depth = DepthInput(node, lane, self._transforms)
        self._heads = Heads() if kind is TargetKind.FACE else None
        self._put_off: Callable[[], object] | None = None
        self._velocities: dict[int, Velocity] = {}
        self._stamp = self._seconds = 0.0
        self._fixed_frame = node.parameters[PoseSettings].fixed_frame
        if self._fixed_frame:
            try:
                self._transforms.listen()
            except ValueError as error:
                raise ValueError(f"fixed_frame cannot be used: {error}") from None

    def header(self, shot: Shot) -> Header:
        """A target's header names the frame of its pose."""
        return Header(stamp=shot.header.stamp, frame_id=self._fixed_frame) if self._fixed_frame else shot.header

    def place(self, shot: Shot, targets: dict[Target, msg.TrackedTarget]) -> dict[Target, Pose]:
        """Fill in each target's message. Only the attention needs no calibration."""
        step = self._advance(seconds_of(shot.header))
        self._depth.choose_topic()
        settings = self._node.parameters[PoseSettings]
        camera = self._calibration.camera(shot, settings.rectified) if targets else None
        heads = self._heads_of(shot, list(targets), camera, step)
        for target, message in targets.items():
            if head := heads.get(target.id):
                message.orientation_valid, message.attention = head.valid, head.attention

        known, self._velocities, poses = self._velocities, {}, {}
        if camera is None or (frame := self._frame(shot)) is None:
            return {}
        depth = self._depth.depth(shot, settings.depth_aligned)
        for target, message in targets.items():
            hidden = target.result.state is not State.TRACKING
            pose = poses[target] = estimate_pose(
                camera, target.result.box, settings, self._kind, heads.get(target.id), depth, hidden=hidden, frame=frame
            )
            message.pose, message.pose_valid = pose_message(pose), True
            if not hidden:
                velocity = self._velocities[target.id] = known.get(target.id) or Velocity()
                source, speed = (pose.ranging, settings, camera), message.velocity
                speed.x, speed.y, speed.z = velocity.update(self._seconds, pose.position, source).tolist()
        return poses

    def catch_up(self) -> None:
        """Do the work that the last answer did not wait for."""
        work, self._put_off = self._put_off, None
        if work:
            work()

    def _heads_of(self, shot: Shot, targets: list[Target], camera: Camera | None, step: float) -> dict[int, Head]:
        if self._heads is None:
            return {}
        measure = partial(self._heads.update, shot.frame, targets, self._seconds, camera)
        self._put_off = measure if step <= _SHORT_STEP else None
        return self._heads.known(targets) if self._put_off else measure()

    def _advance(self, stamp: float) -> float:
        step = stamp - self._stamp if stamp > self._stamp else _USUAL_STEP
        self._stamp, self._seconds = stamp, self._seconds + step
        return step

    def _frame(self, shot: Shot) -> Transform | None:
        try:
            return self._transforms.at(self._fixed_frame, shot.header) if self._fixed_frame else SAME_FRAME
        except ValueError as error:
            self._node.warn_seldom(f"No pose in the fixed frame {self._fixed_frame!r}: {error}")
            return None
