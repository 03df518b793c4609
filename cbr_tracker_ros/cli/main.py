"""The entry point. Each command's module imports what is slow inside its handler, so that `--help` is quick."""

import argparse
import io
import logging
import os
import signal
import sys
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path

from cbr_tracker_ros.cli.signals import on_stop

_COMMANDS = ("run", "evaluate", "reproduce", "people", "casebase", "descriptor", "dbn", "fit", "models")


def create_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="cbr-track", description="Follow faces and objects in video, without ROS.")
    subparsers = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name in _COMMANDS:
        import_module(f"{__package__}.{name}").add_parser(subparsers)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command and return the exit status. Bad input ends in one line, never a traceback."""
    _prepare_streams()
    logging.basicConfig(format="cbr-track: %(message)s")
    os.environ.setdefault("OPENCV_LOG_LEVEL", "ERROR")
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # the products are small; more threads only spin
    try:
        with on_stop(signal.default_int_handler):
            arguments = create_parser().parse_args(argv)
            arguments.handler(argparse.Namespace(**{name: _at_home(value) for name, value in vars(arguments).items()}))
    except BrokenPipeError:  # as under `| head`; Python's last flush must not fail again
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 128 + signal.SIGPIPE
    except (ModuleNotFoundError, OSError, ValueError) as error:
        print(f"cbr-track: error: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("cbr-track: interrupted", file=sys.stderr)
        return 128 + signal.SIGINT
    return 0


def _prepare_streams() -> None:
    """A stream that was closed swallows its text. Output is UTF-8 in any locale, and a file's name keeps its bytes."""
    sys.stdout = sys.stdout or open(os.devnull, "w")  # noqa: SIM115
    sys.stderr = sys.stderr or open(os.devnull, "w")  # noqa: SIM115
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="surrogateescape")


def _at_home(value: object) -> object:
    """A shell leaves the `~` of `--option=~/file` as it is."""
    if isinstance(value, list):
        return list(map(_at_home, value))
    return Path(os.path.expanduser(value)) if isinstance(value, Path) else value
