"""The processes under measurement, in a ROS domain and a ROS_HOME of their own."""

import os
import re
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import psutil
import rclpy
from ament_index_python import get_package_prefix
from rclpy.signals import SignalHandlerOptions

from cbr_tracker_ros.nodes.transports import profile

PACKAGE = "cbr_tracker_ros"
COMPOSED = ("nodes",)
SEPARATE = ("camera", "tracker", "detector", "casebase")


@contextmanager
def private_ros(*, shared_memory: bool = True) -> Iterator[None]:
    """Keeps away from the user's robots and case base, and gives every side the shipped `shared_memory` profile."""
    with tempfile.TemporaryDirectory(prefix="cbr_tracker_bench_") as home:
        os.environ.pop("ROS_STATIC_PEERS", None)
        os.environ.update(
            ROS_HOME=home,
            ROS_AUTOMATIC_DISCOVERY_RANGE="LOCALHOST",
            ROS_DOMAIN_ID=os.environ.get("CBR_TRACKER_DOMAIN_ID") or str(80 + os.getpid() % 20),
        )
        if shared_memory:
            os.environ["FASTRTPS_DEFAULT_PROFILES_FILE"] = profile("shared_memory")
        rclpy.init(args=[], signal_handler_options=SignalHandlerOptions.NO)
        try:
            yield
        finally:
            rclpy.shutdown()


class Programs:
    """Runs the package's executables, or the plain nodes of `benchmarks.rig.plain`, for the length of a `with`."""

    def __init__(self, names: Sequence[str], **environment: str) -> None:
        self.names = names
        self._environment = environment
        self._running: dict[str, psutil.Popen] = {}

    def __enter__(self) -> "Programs":
        for name in self.names:
            self.start(name)
        return self

    def __exit__(self, *_: object) -> None:
        for process in self._running.values():
            if process.poll() is None:
                process.send_signal(signal.SIGINT)
        for process in self._running.values():
            process.wait()

    def start(self, name: str, *ros_arguments: str) -> None:
        ours = name in (*COMPOSED, *SEPARATE, "pipeline")
        program = (
            [f"{get_package_prefix(PACKAGE)}/lib/{PACKAGE}/{name}"] if ours else ["-m", "benchmarks.rig.plain", name]
        )
        command = [sys.executable, *program, "--ros-args", "--log-level", "error", *ros_arguments]
        self._running[name] = psutil.Popen(command, stdin=subprocess.DEVNULL, env=os.environ | self._environment)

    def kill(self, name: str) -> None:
        process = self._running.pop(name)
        process.kill()
        process.wait()

    def check(self) -> None:
        for name, process in self._running.items():
            if process.poll() is not None:
                raise RuntimeError(f"{name} ended with the code {process.returncode}")

    def processor_seconds(self) -> float:
        return sum(sum(process.cpu_times()[:2]) for process in self._running.values())

    def megabytes(self) -> dict[str, float]:
        """Each process's resident memory, shared libraries and shared memory included."""
        return {name: self._running[name].memory_info().rss / 1e6 for name in self.names}

    def peak_megabytes(self) -> float:
        """The sum of the most that each process has held since its start."""
        statuses = (Path(f"/proc/{process.pid}/status").read_text() for process in self._running.values())
        return sum(int(re.findall(r"VmHWM:\s*(\d+) kB", status)[0]) for status in statuses) * 1024 / 1e6

    def shared_megabytes(self) -> dict[str, float]:
        """The part of that which lies in Fast DDS's segments, and is counted by the sender and by each receiver."""
        maps = {name: self._running[name].memory_maps() for name in self.names}
        return {name: sum(part.rss for part in maps[name] if part.path.startswith("/dev/shm/")) / 1e6 for name in maps}
