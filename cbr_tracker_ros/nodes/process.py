"""A process of nodes, from its start to a prompt and quiet end."""

import os
import queue
import signal
import sys
import threading
import traceback
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from typing import Any, NoReturn

_SECONDS_TO_CLOSE = 1.5
_SECONDS_TO_FINISH_STARTING = 0.5
# Tracking gives up the interpreter lock many times in a frame. Beside a busy thread, such as a case-base
# update, each would cost Python's default of 5 ms.
_SWITCH_INTERVAL = 0.0002

_exit_codes: "queue.SimpleQueue[int]" = queue.SimpleQueue()  # Unlike an Event, it is safe in a signal handler.


def stop(exit_code: int = 0) -> None:
    """Make `run` close its nodes and exit. Any thread may call this."""
    _exit_codes.put(exit_code)


def run(make_nodes: Callable[[], Sequence[Any]], afterwards: Callable[[], object] | None = None) -> NoReturn:
    """Start the nodes in order and serve them until Ctrl-C, SIGTERM, `stop` or an error; then exit the process.

    The main thread only waits, so that it can end the process even while modules load or numba compiles.
    """
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stop())
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # Read when NumPy loads. Idle workers would spin.
    sys.setswitchinterval(_SWITCH_INTERVAL)
    threading.excepthook = lambda failure: stop(_report(failure.exc_value))

    running = ExitStack()
    starting = threading.Thread(target=_start, args=(make_nodes, running), daemon=True)
    starting.start()
    exit_code = _exit_codes.get()

    threading.excepthook = lambda _: None  # Work that is cut short may fail; nobody waits for it any more.
    closing = threading.Thread(target=_close, args=(starting, running), daemon=True)
    closing.start()
    closing.join(_SECONDS_TO_CLOSE)
    try:
        if afterwards:
            afterwards()
    except OSError as error:
        exit_code = _report(error)
    sys.stdout.flush()
    os._exit(exit_code)


def _start(make_nodes: Callable[[], Sequence[Any]], running: ExitStack) -> None:
    from cbr_tracker_ros.nodes.serving import serve

    serve(make_nodes, running)


def _close(starting: threading.Thread, running: ExitStack) -> None:
    starting.join(_SECONDS_TO_FINISH_STARTING)
    running.close()


def _report(error: BaseException | None) -> int:
    """Print the error, and return the exit code."""
    if isinstance(error, ValueError | OSError):
        print(f"error: {error}", file=sys.stderr)
    else:
        traceback.print_exception(error)
    return 1
