"""How numba kernels are compiled and cached."""

import fcntl
import logging
import os
import stat
import sys
import tempfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar, cast

# numba cannot be imported beside an older `coverage`, such as the one that colcon brings on Ubuntu 24.04.
_coverage = sys.modules.get("coverage")
sys.modules["coverage"] = cast(Any, None)
try:
    import numba
    from numba.core import event
    from numba.core.caching import FunctionCache
    from numba.core.runtime import rtsys
finally:
    del sys.modules["coverage"]
    if _coverage:
        sys.modules["coverage"] = _coverage

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile on first use, cache on disk, and release the interpreter lock while running."""
    compiled: Any = numba.njit(nogil=True, fastmath=True, error_model="numpy")(function)
    with suppress(OSError, RuntimeError):  # with nowhere to write, each start compiles
        try:
            compiled._cache = _Cache(function)
        except RuntimeError:  # numba can write neither beside the source nor in the user's cache
            numba.config.CACHE_DIR = str(_private_folder())
            compiled._cache = _Cache(function)
    return cast(Function, compiled)


class _Cache(FunctionCache):
    """What `cache=True` gives, but quicker to load, and safe on a full disk and between processes."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        """numba would load its whole compiler here, for 0.4 s and 24 MB. Compiled code needs only the runtime."""
        rtsys.initialize(context)
        return self._load_overload(signature, context)

    def save_overload(self, signature: Any, compiled: Any) -> None:
        """Under a lock: two processes could otherwise save different signatures under one file name."""
        with suppress(OSError), open(Path(self.cache_path, "lock"), "w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            super().save_overload(signature, compiled)


def _private_folder() -> Path:
    """A temporary folder that no other user can have written to, since numba runs what it finds in its cache."""
    folder = Path(tempfile.gettempdir(), f"cbr_tracker_ros-{os.getuid()}")
    folder.mkdir(mode=0o700, exist_ok=True)
    status = folder.lstat()
    if status.st_uid != os.getuid() or not stat.S_ISDIR(status.st_mode) or status.st_mode & 0o077:
        raise PermissionError(f"{folder} is not this user's alone")
    return folder


class _CompileNotice(event.Listener):
    """Says once why a start is slow. numba sends no event for a kernel that comes from the cache."""

    _said = False

    def on_start(self, started: Any) -> None:
        if not self._said and started.data["dispatcher"].py_func.__module__.startswith("cbr_tracker_ros."):
            self._said = True
            logging.getLogger(__name__).warning("Compiling for this machine; later starts will be quick.")

    def on_end(self, ended: Any) -> None:
        pass


event.register("numba:compile", _CompileNotice())
