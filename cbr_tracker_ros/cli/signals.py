"""What Ctrl-C and SIGTERM do during a part of a command."""

import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import FrameType

_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)


@contextmanager
def on_stop(handler: Callable[[int, FrameType | None], object] | signal.Handlers) -> Iterator[None]:
    previous = {number: signal.signal(number, handler) for number in _STOP_SIGNALS}
    try:
        yield
    finally:
        for number, earlier in previous.items():
            signal.signal(number, earlier)


@contextmanager
def deferred_stop(wake: Callable[[], object] = lambda: None) -> Iterator[Callable[[], bool]]:
    """Yield a function that tells whether to stop, and raise `KeyboardInterrupt` only after the block has finished.

    `wake` is called at the signal, to end a wait.
    """
    received: list[int] = []

    def note(number: int, _: FrameType | None) -> None:
        received.append(number)
        wake()

    with on_stop(note):
        yield lambda: bool(received)
    if received:
        raise KeyboardInterrupt
