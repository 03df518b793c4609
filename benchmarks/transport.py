"""How many images of a driver on Fast DDS's default settings are answered, for each way of receiving them."""

import argparse
import itertools
import os
from pathlib import Path

import numpy as np
from rclpy.qos import ReliabilityPolicy

from benchmarks.common import print_table
from benchmarks.rig.driver import Driver, Picture
from benchmarks.rig.programs import Programs, private_ros
from cbr_tracker_ros.nodes.transports import largest_socket_buffer, profile

SIZES = ((640, 480), (1280, 720), (1920, 1080))
SECONDS = 2
UBUNTUS_BUFFER = 212992


def receivers(folder: Path) -> dict[str, str]:
    small = folder / "small_sockets.xml"
    small.write_text(Path(profile("large_sockets")).read_text().replace("33554432", str(UBUNTUS_BUFFER)))
    return {
        "shared memory": profile("shared_memory"),
        f"UDP, {UBUNTUS_BUFFER >> 10} KiB": str(small),
        f"UDP, {largest_socket_buffer() >> 10} KiB": profile("large_sockets"),
    }


def rows(name: str, path: str, repeats: int) -> list[list[str]]:
    result = []
    with Programs(["nodes"], FASTRTPS_DEFAULT_PROFILES_FILE=path) as programs, Driver(programs) as driver:
        for reliability in (ReliabilityPolicy.BEST_EFFORT, ReliabilityPolicy.RELIABLE):
            driver.restart_camera(reliability, pause=0.5)
            driver.wait_for_answer(blank(64, 48))
            result.append([name, reliability.short_key, *(shares(driver, blank(*size), repeats) for size in SIZES)])
    return result


def blank(width: int, height: int) -> Picture:
    """It costs the tracker little, so what is not answered did not arrive."""
    return Picture.of(np.zeros((height, width, 3), np.uint8), [])


def shares(driver: Driver, picture: Picture, repeats: int) -> str:
    runs = [driver.play(itertools.repeat(picture), SECONDS) for _ in range(repeats)]
    return ", ".join(f"{len(run.delays) / run.sent:.0%}" for run in runs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=3, help=f"runs of {SECONDS} s for each cell")
    repeats = parser.parse_args().repeats
    with private_ros(shared_memory=False):
        table = [row for item in receivers(Path(os.environ["ROS_HOME"])).items() for row in rows(*item, repeats)]
    title = f"Images answered at 30 Hz, in {repeats} runs of {SECONDS} s; the load was {os.getloadavg()[0]:.1f}"
    print_table(title, ["receiver", "driver", *(f"{width}x{height}" for width, height in SIZES)], table)


if __name__ == "__main__":
    main()
