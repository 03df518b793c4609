"""The entry point. Each command's module imports what is slow inside its handler, so that `--help` is quick."""

import argparse
import logging
import signal
import sys
from collections.abc import Sequence
from importlib import import_module
from importlib.util import find_spec

_COMMANDS = ("run", "evaluate", "reproduce", "casebase", "dbn", "descriptor", "models")


def create_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="cbr-track", description="Follow faces and objects in video, without ROS.")
    subparsers = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name in _COMMANDS:
        if find_spec(f"{__package__}.{name}"):
            import_module(f"{__package__}.{name}").add_parser(subparsers)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command and return the exit status. Bad input ends in one line, never a traceback."""
    logging.basicConfig(format="cbr-track: %(message)s")
    previous = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        arguments = create_parser().parse_args(argv)
        arguments.handler(arguments)
    except (OSError, ValueError) as error:
        print(f"cbr-track: error: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("cbr-track: interrupted", file=sys.stderr)
        return 130
    finally:
        signal.signal(signal.SIGTERM, previous)
    return 0
