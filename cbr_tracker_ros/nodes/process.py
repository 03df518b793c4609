"""A process of nodes, from its start to a prompt and quiet end."""

import ctypes
import os
import select
import signal
import sys
import threading
import traceback
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from importlib.util import find_spec
from typing import Any, NoReturn

_SECONDS_TO_CLOSE = 1.5
_SECONDS_BETWEEN_TRIMS = 10.0
_SECONDS_UNTIL_KILLED = 2.0
_SECONDS_TO_FINISH_STARTING = 0.5
# Tracking gives up the interpreter lock many times in a frame. Beside a busy thread, such as a case-base
# update, each would cost Python's default of 5 ms.
_SWITCH_INTERVAL = 0.0002

# One byte in this pipe ends the process. A lock would not do: a signal that lands on another thread wakes no waiter.
_endings, _end = os.pipe()
_FAILED = b"\xff"


def stop(*, failed: bool = False) -> None:
    """Make `run` close its nodes and exit. Any thread may call this."""
    os.write(_end, _FAILED if failed else b"\0")


def run(make_nodes: Callable[[], Sequence[Any]], afterwards: Callable[[], object] | None = None) -> NoReturn:
    """Start the nodes in order and serve them until Ctrl-C, SIGTERM, `stop` or an error; then exit the process.

    The main thread only waits, so that it can end the process even while modules load or numba compiles.
    """
    os.set_blocking(_end, False)
    signal.set_wakeup_fd(_end)
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: None)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # Read when NumPy loads. Idle workers would spin.
    sys.setswitchinterval(_SWITCH_INTERVAL)
    threading.excepthook = lambda failure: _fail(failure.exc_value)

    running = ExitStack()
    starting = threading.Thread(target=_start, args=(make_nodes, running), daemon=True)
    starting.start()
    while not select.select([_endings], [], [], _SECONDS_BETWEEN_TRIMS)[0]:
        ctypes.CDLL(None).malloc_trim(0)  # The C library would keep for good the images that piled up in a stall.
    failed = os.read(_endings, 1) == _FAILED

    threading.excepthook = lambda _: None  # Work that is cut short may fail; nobody waits for it any more.
    closing = threading.Thread(target=_close, args=(starting, running), daemon=True)
    # DDS can hang while it closes, and rclpy holds the interpreter lock meanwhile. Only the kernel can end that.
    signal.setitimer(signal.ITIMER_REAL, _SECONDS_UNTIL_KILLED)
    closing.start()
    closing.join(_SECONDS_TO_CLOSE)
    signal.setitimer(signal.ITIMER_REAL, 0)
    try:
        if afterwards:
            afterwards()
    except OSError as error:
        _fail(error)
        failed = True
    sys.stdout.flush()
    os._exit(int(failed))


def _start(make_nodes: Callable[[], Sequence[Any]], running: ExitStack) -> None:
    if find_spec("rclpy.event_handler") is None:
        raise OSError("the nodes need ROS 2 Jazzy or Kilted; on Humble, only cbr-track and the Python API work")
    from cbr_tracker_ros.nodes.serving import serve

    serve(make_nodes, running)


def _close(starting: threading.Thread, running: ExitStack) -> None:
    starting.join(_SECONDS_TO_FINISH_STARTING)
    running.close()


def _fail(error: BaseException | None) -> None:
    if isinstance(error, ValueError | OSError):
        print(f"error: {error}", file=sys.stderr)
    else:
        traceback.print_exception(error)
    stop(failed=True)
