"""What a robot has around the nodes: their processes, a camera driver, listeners and service clients."""

import functools
import itertools
import os
import signal
import subprocess
import threading
import time

import rclpy
from ament_index_python import get_package_prefix
from diagnostic_msgs.msg import DiagnosticArray
from rcl_interfaces.srv import SetParameters
from rclpy.event_handler import PublisherEventCallbacks, SubscriptionEventCallbacks
from rclpy.executors import SingleThreadedExecutor
from rclpy.parameter import Parameter
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from rclpy.signals import SignalHandlerOptions
from sensor_msgs.msg import Image
from std_msgs.msg import Header
from std_srvs.srv import Trigger

from cbr_tracker_ros.core.box import Box
from cbr_tracker_ros.core.scenes.portraits import grace_hopper
from cbr_tracker_ros.core.scenes.scene import Mark, Scene, Visit
from cbr_tracker_ros.core.video.writer import VideoWriter
from cbr_tracker_ros.msg import TrackedTarget
from cbr_tracker_ros.nodes.images import image_from_frame

RELIABLE = QoSProfile(depth=100)
BEST_EFFORT = QoSProfile(depth=5, reliability=ReliabilityPolicy.BEST_EFFORT)
LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
NO_EVENTS = SubscriptionEventCallbacks(use_default_callbacks=False)
PATIENCE = 90  # seconds; enough for a cold numba cache on a busy machine

_names = (f"/test_{os.getpid()}_{number}" for number in itertools.count())


def eventually(condition, seconds=PATIENCE):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"still false after {seconds} s"
        time.sleep(0.002)
    return result


@functools.cache
def scene(size=(320, 240)):
    """One face that sways, and is back at its start after two seconds."""
    marks = [Mark(0, 0.4, 0.5, 0.34), Mark(1, 0.6, 0.52, 0.38), Mark(2, 0.4, 0.5, 0.34)]
    return Scene([Visit(0, grace_hopper(), marks)], 2.0, size)


def film(folder):
    path = folder / "scène one.avi"
    with VideoWriter(path, scene().fps) as writer:
        for frame in scene():
            writer.write(frame)
    return path


def box_of(target):
    return Box(target.box.x, target.box.y, target.box.width, target.box.height)


def is_on(target, truth):
    return target.state == TrackedTarget.TRACKING and box_of(target).overlap(truth) > 0.4


def executable(name):
    return f"{get_package_prefix('cbr_tracker_ros')}/lib/cbr_tracker_ros/{name}"


class Process:
    """A command in a process group of its own, with its output in a file."""

    def __init__(self, command, folder, **environment):
        self._log = folder / f"{next(_names)[1:]}.log"
        with self._log.open("w") as log:
            self.popen = subprocess.Popen(
                ["env", "--default-signal=INT", *map(str, command)],  # A shell's background job would ignore it.
                stdout=log,
                stderr=log,
                cwd=folder,
                env={**os.environ, "ROS_HOME": str(folder), **environment},
                start_new_session=True,
            )

    @property
    def output(self):
        return self._log.read_text()

    def wait(self):
        return self.popen.wait(PATIENCE)

    def stop(self, number=signal.SIGINT):
        if self.popen.poll() is None:
            os.killpg(self.popen.pid, number)
        return self.wait()


class Robot:
    """A node in a namespace of its own. Closing it stops the processes that it started."""

    def __init__(self, folder):
        self.folder = folder
        self.namespace = next(_names)
        self.processes = []
        self._context = rclpy.Context()
        rclpy.init(args=[], context=self._context, signal_handler_options=SignalHandlerOptions.NO)
        self.node = rclpy.create_node("robot", namespace=self.namespace, context=self._context)
        self._executor = SingleThreadedExecutor(context=self._context)
        self._executor.add_node(self.node)
        self._open = True
        self._thread = threading.Thread(target=self._spin, daemon=True)
        self._thread.start()
        self._clients = {}

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for process in self.processes:
            process.stop()
            print(process.output)
        self._open = False
        self._thread.join()
        self.node.destroy_node()
        self._context.shutdown()

    def run(self, *command, **environment):
        self.processes.append(Process(command, self.folder, **environment))
        return self.processes[-1]

    def start(self, name="nodes", *arguments, namespace="", environment=(), **parameters):
        values = [word for item in parameters.items() for word in ("-p", "{}:={}".format(*item))]
        place = f"__ns:={self.namespace}/{namespace}".rstrip("/")
        return self.run(executable(name), "--ros-args", "-r", place, *values, *arguments, **dict(environment))

    def until(self, condition):
        """Like `eventually`, but gives up at once when a process has failed."""

        def checked():
            for process in self.processes:
                assert process.popen.poll() in (None, 0, -signal.SIGKILL), process.output
            return condition()

        return eventually(checked)

    def listen(self, message_type, topic, qos=RELIABLE):
        """A list that fills with the topic's messages."""
        heard = []
        subscription = self.node.create_subscription(message_type, topic, heard.append, qos, event_callbacks=NO_EVENTS)
        self.until(subscription.get_publisher_count)
        return heard

    def publisher(self, message_type, topic, qos=RELIABLE):
        events = PublisherEventCallbacks(use_default_callbacks=False)
        publisher = self.node.create_publisher(message_type, topic, qos, event_callbacks=events)
        self.until(publisher.get_subscription_count)
        return publisher

    def call(self, name, service_type=Trigger, /, **request):
        if name not in self._clients:
            self._clients[name] = self.node.create_client(service_type, name)
        self.until(self._clients[name].service_is_ready)
        reply = self._clients[name].call_async(service_type.Request(**request))
        self.until(reply.done)
        return reply.result()

    def set_parameter(self, node, name, value):
        parameters = [Parameter(name, value=value).to_parameter_msg()]
        return self.call(f"{node}/set_parameters", SetParameters, parameters=parameters).results[0]

    def diagnose(self, node, accept, meanwhile=lambda: None):
        """The first entry of that node in /diagnostics that is accepted, with its values as a dict."""
        reports = self.listen(DiagnosticArray, "/diagnostics")

        def accepted():
            meanwhile()
            own = [item for report in reports for item in report.status if item.name == f"{self.namespace}/{node}"]
            return next(filter(accept, own), None)

        status = self.until(accepted)
        return status, {item.key: item.value for item in status.values}

    def drop_topics(self):
        def drop():
            for subscription in list(self.node.subscriptions):
                self.node.destroy_subscription(subscription)
            for publisher in list(self.node.publishers)[1:]:  # The first is /parameter_events.
                self.node.destroy_publisher(publisher)

        self.until(self._executor.create_task(drop).done)

    def _spin(self):
        while self._open:
            self._executor.spin_once(0.1)


class Driver:
    """Publishes images one at a time, and returns the tracker's answer to each."""

    def __init__(self, robot, topic="image_raw", answers="tracker/target", message_type=Image, qos=RELIABLE):
        self.robot = robot
        self.answers = robot.listen(TrackedTarget, answers)
        self.publisher = robot.publisher(message_type, topic, qos)
        self.index = 0
        self._numbers = itertools.count()

    @property
    def truth(self):
        """The face in the frame that was shown last."""
        return scene().truth(self.index)[0]

    def header(self):
        """Each has a frame_id of its own, by which its answer is known whatever its stamp."""
        return Header(stamp=self.robot.node.get_clock().now().to_msg(), frame_id=f"{id(self)}_{next(self._numbers)}")

    def is_answer(self, target, image):
        return target.header == image.header

    def send(self, image):
        """Sends it again after a second of silence, since the two sides of a topic match at different moments."""

        def answer():
            return next((item for item in self.answers[first:] if self.is_answer(item, image)), None)

        first, sent = len(self.answers), -1.0

        def answered():
            nonlocal sent
            if not (found := answer()) and time.monotonic() > sent + 1:
                self.publisher.publish(image)
                sent = time.monotonic()
            return found

        return self.robot.until(answered)

    def show(self, frame):
        return self.send(self.encode(frame, self.header()))

    def encode(self, frame, header):
        return image_from_frame(frame, header)

    def next_frame(self):
        self.index = (self.index + 1) % len(scene())
        return scene().frame(self.index)

    def step(self):
        return self.show(self.next_frame())

    def find_face(self):
        return self.robot.until(lambda: is_on(target := self.step(), self.truth) and target)

    def close(self):
        self.robot.node.destroy_publisher(self.publisher)
