"""Opens whatever a user names as a source. Each kind's library is loaded only when it is needed."""

import os
from pathlib import Path

from cbr_tracker_ros.core.video.addresses import is_address, without_password
from cbr_tracker_ros.core.video.base import Source
from cbr_tracker_ros.core.video.device import Device
from cbr_tracker_ros.core.video.folder import Pictures, numbered_pictures
from cbr_tracker_ros.core.video.pictures import PICTURE_SUFFIXES

__all__ = ["Source", "numbered_pictures", "open_source"]

_BAG_SUFFIXES = (".mcap", ".db3")


def open_source(text: str, topic: str = "") -> Source:
    """Open a video, a picture, a folder of numbered frames, a bag, a camera such as `0`, or a camera's address.

    `topic` chooses among a bag's cameras.
    """
    path = Path(os.path.expanduser(text))
    if is_address(text):
        from cbr_tracker_ros.core.video.stream import Stream

        return Stream(text)
    if text.isdecimal() and not path.exists():
        path = Path(f"/dev/video{text}")
    if not text or not os.path.exists(path):
        name = without_password(str(path) if text else text)
        raise FileNotFoundError(f"there is no video, folder of frames, bag or camera at {name!r}")
    if path.is_char_device():
        return Device(path)
    if _is_bag(path):
        return _open_bag(path, topic)
    if path.is_dir():
        return Pictures(path, numbered_pictures(path))
    if path.suffix.lower() in PICTURE_SUFFIXES:
        return Pictures(path, [path])
    from cbr_tracker_ros.core.video.file import Video

    return Video(path)


def _is_bag(path: Path) -> bool:
    files = path.iterdir() if path.is_dir() else [path]
    return any(file.name.removesuffix(".zstd").endswith(_BAG_SUFFIXES) for file in files)


def _open_bag(path: Path, topic: str) -> Source:
    try:
        from cbr_tracker_ros.core.video.bag import Bag
    except ModuleNotFoundError:
        raise ValueError(f"{path} is a bag, and reading one needs: pip install rosbags") from None
    return Bag(path, topic)
