"""Files as users name them."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


def printable(name: str) -> str:
    """With a question mark for each byte of a file's name that is not UTF-8."""
    return name.encode(errors="replace").decode()


@contextmanager
def plainly_named(path: Path) -> Iterator[Path]:
    """A link with the same ending, for a library that cannot take every name."""
    with tempfile.TemporaryDirectory() as folder:
        link = Path(folder, "source" + ("" if path.is_dir() else path.suffix))
        link.symlink_to(path.absolute())
        yield link


def check_writable(path: Path) -> None:
    """Raise `OSError` if no file can be written there, and touch nothing, so that one bad name costs no other file."""
    if path.is_dir():
        raise IsADirectoryError(f"{path} is a folder, not a file")
    if not path.parent.is_dir():
        raise FileNotFoundError(f"there is no folder {path.parent} for {path.name}")
    if not os.access(path if path.exists() else path.parent, os.W_OK):
        raise PermissionError(f"{path} may not be written")
