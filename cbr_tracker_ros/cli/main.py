"""The entry point. Each command's module imports what is slow inside its handler, so that `--help` is quick."""

import argparse
import logging
import os
import signal
import sys
from collections.abc import Sequence
from importlib import import_module

from cbr_tracker_ros.cli.signals import on_stop

_COMMANDS = ("run", "evaluate", "reproduce", "casebase", "descriptor", "dbn", "models")


def create_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="cbr-track", description="Follow faces and objects in video, without ROS.")
    subparsers = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name in _COMMANDS:
        import_module(f"{__package__}.{name}").add_parser(subparsers)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command and return the exit status. Bad input ends in one line, never a traceback."""
    logging.basicConfig(format="cbr-track: %(message)s")
    os.environ.setdefault("OPENCV_LOG_LEVEL", "ERROR")
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # the products are small; more threads only spin
    try:
        with on_stop(signal.default_int_handler):
            arguments = create_parser().parse_args(argv)
            arguments.handler(arguments)
    except BrokenPipeError:  # as under `| head`; Python's last flush must not fail again
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 128 + signal.SIGPIPE
    except (OSError, ValueError) as error:
        print(f"cbr-track: error: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("cbr-track: interrupted", file=sys.stderr)
        return 128 + signal.SIGINT
    return 0
