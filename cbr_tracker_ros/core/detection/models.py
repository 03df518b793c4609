"""Where YuNet's weights are kept, and how they get there."""

import hashlib
import os
import tempfile
from pathlib import Path

YUNET_FILE = "face_detection_yunet_2023mar.onnx"
YUNET_SHA256 = "8f2383e4dd3cfbb4553ea8718107fc0423210dc964f9f4280604804ed2552fa4"
_YUNET_BYTES = 232_589
_YUNET_ON_HUB = f"opencv/face_detection_yunet/resolve/main/{YUNET_FILE}"
_TIMEOUT_SECONDS = 5


def yunet_path() -> Path:
    """In the folder `CBR_TRACKER_MODELS` if that is set, otherwise in the user's cache."""
    cache = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    return Path(os.environ.get("CBR_TRACKER_MODELS") or Path(cache, "cbr_tracker_ros", "models"), YUNET_FILE)


def read_yunet(path: Path) -> bytes:
    """The weights. Raises `OSError` if they are absent, and `ValueError` if they are not the published ones."""
    return _checked(path.read_bytes(), path)


def fetch_yunet() -> Path:
    """Bring YuNet from the Hugging Face hub, or the mirror `HF_ENDPOINT`, unless a good copy is in place."""
    path = yunet_path()
    try:
        read_yunet(path)
    except (OSError, ValueError):
        weights = _download(f"{os.environ.get('HF_ENDPOINT', 'https://huggingface.co')}/{_YUNET_ON_HUB}")
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=path.parent) as folder:
            whole = Path(folder, YUNET_FILE)
            whole.write_bytes(weights)
            whole.replace(path)
    return path


def _download(url: str) -> bytes:
    from http.client import HTTPException
    from urllib.request import urlopen

    try:
        with urlopen(url, timeout=_TIMEOUT_SECONDS) as reply:
            return _checked(reply.read(_YUNET_BYTES + 1), url)
    except (OSError, HTTPException) as error:
        raise OSError(f"cannot download {url}: {error}") from None


def _checked(weights: bytes, origin: object) -> bytes:
    if hashlib.sha256(weights).hexdigest() != YUNET_SHA256:
        raise ValueError(f"{origin} is not the published YuNet: its SHA-256 hash differs")
    return weights
