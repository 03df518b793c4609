"""A 30 Hz camera that listens to the answers."""

import itertools
import time
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from rclpy.event_handler import PublisherEventCallbacks
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.publisher import Publisher
from rclpy.qos import QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import CameraInfo, Image
from std_msgs.msg import Header

from benchmarks.rig.programs import Programs
from cbr_tracker_ros.core import Box
from cbr_tracker_ros.core.frame import Frame
from cbr_tracker_ros.core.scenes.scene import Scene
from cbr_tracker_ros.msg import TrackedTarget
from cbr_tracker_ros.nodes.images import image_from_frame
from cbr_tracker_ros.nodes.messages import box_from

RATE = 30
_SECONDS_TO_START = 120
_SECONDS_FOR_LAST_ANSWER = 0.3


class Picture(NamedTuple):
    """An image, and the true boxes of the faces in it."""

    image: Image
    faces: Sequence[Box]

    @classmethod
    def of(cls, frame: Frame, faces: Iterable[Box]) -> "Picture":
        return cls(image_from_frame(frame, Header(frame_id="camera")), list(faces))


def pictures_of(scene: Scene) -> list[Picture]:
    return [Picture.of(frame, scene.truth(index).values()) for index, frame in enumerate(scene)]


def to_and_fro(pictures: Sequence[Picture]) -> Iterator[Picture]:
    """An endless video with no cuts."""
    return itertools.cycle([*pictures, *pictures[-2:0:-1]])


class Run(NamedTuple):
    """`delays` are milliseconds from the image's stamp to the target message. Processor time is of all nodes."""

    sent: int
    delays: list[float]
    with_faces: int
    on_target: int
    processor_seconds: float

    @property
    def delay(self) -> float:
        return float(np.median(self.delays or np.inf))

    @property
    def processor_ms(self) -> float:
        """For each frame that was answered."""
        return 1e3 * self.processor_seconds / max(len(self.delays), 1)

    @property
    def share_of_core(self) -> float:
        return self.processor_seconds * RATE / self.sent

    def row(self) -> list[str]:
        return [
            f"{len(self.delays)} of {self.sent}",
            f"{self.on_target / self.with_faces:.1%}" if self.with_faces else "",
            f"{self.delay:.2f}",
            f"{np.percentile(self.delays or np.nan, 99):.1f}",
            f"{self.processor_ms:.2f}",
            f"{self.share_of_core:.1%}",
        ]


RUN_HEADER = ["answered", "on target", "median delay ms", "99% delay ms", "processor ms", "of one core"]


class Driver(Node):
    """Use it in a `with`. If `calibrated`, it also publishes a `CameraInfo` with each image."""

    def __init__(self, programs: Programs, *, calibrated: bool = False) -> None:
        super().__init__("driver", start_parameter_services=False)
        self._programs = programs
        self._spinner = SingleThreadedExecutor()
        self._spinner.add_node(self)
        self._images = self._start_camera(ReliabilityPolicy.RELIABLE)
        self._infos = self.create_publisher(CameraInfo, "camera_info", 5) if calibrated else None
        self._answers: dict[int, tuple[int, TrackedTarget]] = {}
        self.create_subscription(TrackedTarget, "tracker/target", self._note_answer, 100)

    def __enter__(self) -> "Driver":
        return self

    def __exit__(self, *_: object) -> None:
        self._spinner.shutdown()
        self.destroy_node()

    def wait_for_answer(self, picture: Picture) -> None:
        deadline = time.monotonic() + _SECONDS_TO_START
        self._answers.clear()
        while not self._answers:
            if time.monotonic() > deadline:
                raise TimeoutError("no answer on tracker/target")
            self._publish(picture.image)
            self.listen(1 / RATE)

    def play(self, pictures: Iterator[Picture], seconds: float) -> Run:
        self._answers.clear()
        sent, start, spent = {}, time.monotonic(), self._programs.processor_seconds()
        for count, picture in enumerate(itertools.islice(pictures, round(seconds * RATE)), start=1):
            sent[self._publish(picture.image)] = picture.faces
            self.listen(start + count / RATE - time.monotonic())
        if max(sent) not in self._answers:
            self.listen(_SECONDS_FOR_LAST_ANSWER)
        spent = self._programs.processor_seconds() - spent
        answers = [(stamp, *self._answers[stamp]) for stamp in sent if stamp in self._answers]
        return Run(
            sent=len(sent),
            delays=[(arrival - stamp) / 1e6 for stamp, arrival, _ in answers],
            with_faces=sum(map(bool, sent.values())),
            on_target=sum(_is_on(target, sent[stamp]) for stamp, _, target in answers),
            processor_seconds=spent,
        )

    def restart_camera(self, reliability: ReliabilityPolicy, pause: float) -> None:
        self.destroy_publisher(self._images)
        self.listen(pause)
        self._images = self._start_camera(reliability)

    def listen(self, seconds: float) -> None:
        end = time.monotonic() + seconds
        self._programs.check()
        self._spinner.spin_once(max(seconds, 0))
        while (left := end - time.monotonic()) > 0:
            self._spinner.spin_once(left)

    def call(self, service_type: Any, name: str, /, **fields: object) -> tuple[Any, float]:
        """The reply, and the milliseconds that it took. Raises if the service is absent or refuses."""
        client = next((known for known in self.clients if known.srv_name == name), None)
        client = client or self.create_client(service_type, name)
        if not client.wait_for_service(_SECONDS_TO_START):
            raise TimeoutError(f"no service {name}")
        start = time.monotonic()
        future = client.call_async(service_type.Request(**fields))
        while not future.done() and time.monotonic() < start + _SECONDS_TO_START:
            self._spinner.spin_until_future_complete(future, 1.0)
            self._programs.check()
        if not future.done() or not getattr(future.result(), "success", True):
            raise RuntimeError(f"{name} failed: {future.result()}")
        return future.result(), 1e3 * (time.monotonic() - start)

    def _start_camera(self, reliability: ReliabilityPolicy) -> Publisher:
        qos, quiet = QoSProfile(depth=5, reliability=reliability), PublisherEventCallbacks(use_default_callbacks=False)
        return self.create_publisher(Image, "image_raw", qos, event_callbacks=quiet)

    def _publish(self, image: Image) -> int:
        stamp = time.time_ns()
        image.header.stamp.sec, image.header.stamp.nanosec = divmod(stamp, 10**9)
        self._images.publish(image)
        if self._infos:
            width, height = image.width, image.height
            matrix = np.array([width, 0, width / 2, 0, width, height / 2, 0, 0, 1])
            info = CameraInfo(header=image.header, width=width, height=height, k=matrix, distortion_model="plumb_bob")
            info.d = [-0.1, 0.01, 0.0, 0.0, 0.0]
            self._infos.publish(info)
        return stamp

    def _note_answer(self, target: TrackedTarget) -> None:
        stamp = target.header.stamp.sec * 10**9 + target.header.stamp.nanosec
        self._answers.setdefault(stamp, (time.time_ns(), target))


def _is_on(target: TrackedTarget, faces: Sequence[Box]) -> bool:
    """The state is `TRACKING`, and the box's centre lies in a true box."""
    x, y = box_from(target.box).centre
    inside = any(face.x <= x <= face.x + face.w and face.y <= y <= face.y + face.h for face in faces)
    return inside and target.state == TrackedTarget.TRACKING
