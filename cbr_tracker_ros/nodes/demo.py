"""`./run demo`: the four nodes on a built-in scene or a given source, recorded to an annotated video."""

import argparse
import os
import sys
import tempfile
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import NoReturn

from cbr_tracker_ros.nodes.process import run

# Valid on Linux, and rarely used by robots.
_DOMAIN_IDS = range(90, 102)


def main() -> NoReturn:
    parser = argparse.ArgumentParser(prog="./run demo", description="Follow faces with the four nodes.")
    parser.add_argument("source", nargs="?", help="a video, a folder of frames or a device (default: a built-in scene)")
    parser.add_argument(
        "--video", type=Path, default=Path("cbr_demo.mp4"), help="where to write (default: %(default)s)"
    )
    arguments = parser.parse_args()
    del sys.argv[1:]  # ROS reads them too, and refuses a name that is not UTF-8.
    if arguments.source and Path(arguments.source).resolve() == arguments.video.resolve():
        parser.error(f"{arguments.video} is the source; name another file with --video")

    os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
    os.environ["ROS_DOMAIN_ID"] = str(_DOMAIN_IDS[os.getpid() % len(_DOMAIN_IDS)])
    os.environ.pop("ROS_STATIC_PEERS", None)
    afterwards = ExitStack()
    scratch = Path(afterwards.enter_context(tempfile.TemporaryDirectory(prefix="cbr_demo_")))
    os.environ["ROS_HOME"] = str(scratch)

    def make_nodes() -> Sequence[object]:
        from cbr_tracker_ros.nodes.recording import recorded_nodes  # Slow, so it comes after the signal handlers.

        return recorded_nodes(arguments.source, arguments.video, scratch, afterwards)

    run(make_nodes, afterwards.close)


if __name__ == "__main__":
    main()
