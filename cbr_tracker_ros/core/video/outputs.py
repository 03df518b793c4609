"""The check that comes before any output is opened, so that one bad name costs no other file."""

import os
from pathlib import Path


def check_writable(path: Path) -> None:
    """Raise `OSError` if no file can be written there, and touch nothing."""
    if path.is_dir():
        raise IsADirectoryError(f"{path} is a folder, not a file")
    if not path.parent.is_dir():
        raise FileNotFoundError(f"there is no folder {path.parent} for {path.name}")
    if not os.access(path if path.exists() else path.parent, os.W_OK):
        raise PermissionError(f"{path} may not be written")
