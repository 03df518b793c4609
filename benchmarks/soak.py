"""A long run through the nodes, with camera restarts and a killed manager and detector. Fails if it degrades."""

import argparse
import sys
from collections.abc import Iterator
from typing import NamedTuple

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from rclpy.qos import ReliabilityPolicy
from std_srvs.srv import Trigger

from benchmarks.common import MOST_MEMORY_GROWTH, MOST_TIME_GROWTH, growth, print_table
from benchmarks.crowd import cast
from benchmarks.rig.driver import RUN_HEADER, Driver, Picture, Run, pictures_of, to_and_fro
from benchmarks.rig.programs import COMPOSED, SEPARATE, Programs, private_ros
from cbr_tracker_ros.core.detection.choice import create_detector
from cbr_tracker_ros.core.scenes.people import comings_and_goings

STRETCHES = 10
KILLS = {3: "casebase", 4: "detector", 6: "casebase", 7: "detector"}
RECOVERY = 5.0
LEAST_ANSWERED = 0.98
# Somebody leaves every two seconds and stays the main target, occluded, for half a second: a quarter of the time.
LEAST_ON_TARGET = 0.75
# Two segments of 8 MB, its own and its sender's, and the ports. A receiver's share steps up when the sender first uses
# the rest of its segment, though nothing is allocated.
MOST_SHARED_MEGABYTES = 24


class Stretch(NamedTuple):
    """What happened before it, and what was measured once the nodes had had `RECOVERY` seconds.

    megabytes: each process's resident memory, without the `shared` memory of DDS.
    """

    event: str
    run: Run
    megabytes: dict[str, float]
    shared: dict[str, float]
    health: list[DiagnosticStatus]

    def row(self) -> list[object]:
        sizes = [f"{size:.0f} + {self.shared[name]:.0f}" for name, size in self.megabytes.items()]
        return [self.event, *self.run.row(), *sizes]


def soak(programs: Programs, driver: Driver, frames: Iterator[Picture], seconds: float) -> Iterator[Stretch]:
    health: dict[str, DiagnosticStatus] = {}
    driver.create_subscription(
        DiagnosticArray, "/diagnostics", lambda report: health.update({item.name: item for item in report.status}), 10
    )
    driver.wait_for_answer(next(frames))
    for number in range(STRETCHES):
        reliability = ReliabilityPolicy.BEST_EFFORT if number % 2 else ReliabilityPolicy.RELIABLE
        driver.restart_camera(reliability, pause=1.0)
        event = f"{reliability.short_key} camera starts"
        if (victim := KILLS.get(number)) in programs.names:
            programs.kill(victim)
            driver.play(frames, 2.0)
            programs.start(victim)
            event += f", {victim} killed"
        driver.play(frames, RECOVERY)
        run = driver.play(frames, seconds)
        driver.call(Trigger, "casebase/update")
        print(f"stretch {number + 1} of {STRETCHES} done", file=sys.stderr)
        shared = programs.shared_megabytes()
        own = {name: size - shared[name] for name, size in programs.megabytes().items()}
        yield Stretch(event, run, own, shared, list(health.values()))


def faults(stretches: list[Stretch]) -> Iterator[str]:
    for name in stretches[0].megabytes:
        yield from growth(f"the memory of {name}", [each.megabytes[name] for each in stretches], MOST_MEMORY_GROWTH)
        if (shared := max(each.shared[name] for each in stretches)) > MOST_SHARED_MEGABYTES:
            yield f"{name} held {shared:.0f} MB of shared memory"
    yield from growth("the delay", [each.run.delay for each in stretches], MOST_TIME_GROWTH)
    for number, (_, run, _, _, health) in enumerate(stretches, start=1):
        for status in health:
            if status.level != DiagnosticStatus.OK:
                yield f"stretch {number}: {status.name} says: {status.message}"
        if len(run.delays) < LEAST_ANSWERED * run.sent:
            yield f"stretch {number}: only {len(run.delays)} of {run.sent} frames were answered"
        if run.on_target < LEAST_ON_TARGET * run.with_faces:
            yield f"stretch {number}: only {run.on_target} of {run.with_faces} frames were on a face"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=30, help="length of the measured stretches together")
    parser.add_argument("--composed", action="store_true", help="run one process, in which nothing can be killed")
    arguments = parser.parse_args()
    names = COMPOSED if arguments.composed else SEPARATE
    frames = to_and_fro(pictures_of(comings_and_goings(cast(create_detector(), 6))))
    with private_ros(), Programs(names) as programs, Driver(programs, calibrated=True) as driver:
        stretches = list(soak(programs, driver, frames, 60 * arguments.minutes / STRETCHES))
    print_table(
        f"{arguments.minutes:g} minutes of people who come and go, at 640x480 and 30 Hz",
        ["after", *RUN_HEADER, *(f"{name} MB + shared" for name in names)],
        [stretch.row() for stretch in stretches],
    )
    sys.exit("\n".join(faults(stretches)) or None)


if __name__ == "__main__":
    main()
