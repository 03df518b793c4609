"""The published networks: where their files are kept, how they get there, and how they are run."""

import hashlib
import os
import tempfile
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

_TIMEOUT_SECONDS = 5
_HUB = "https://huggingface.co"
_ZOO = "https://storage.openvinotoolkit.org/repositories/open_model_zoo/2023.0/models_bin/1"
_NANOTRACK = (
    "https://raw.githubusercontent.com/HonglinChu/SiamTrackers/248663fde6bf7c40190cf10ee396d5662919ecd3"
    "/NanoTrack/models/nanotrackv3"
)
_REID = "face-reidentification-retail-0095"


class ModelFile(NamedTuple):
    """`folder` is its address at the publisher, less the name, which is `published_as` there if that is given."""

    name: str
    folder: str
    size: int
    sha256: str
    published_as: str = ""

    @property
    def path(self) -> Path:
        return models_folder() / self.name

    def read(self) -> bytes:
        """Raises `OSError` if the file is absent, and `ValueError` if it is not the published one."""
        return self._checked(self.path.read_bytes(), self.path)

    def fetch(self) -> Path:
        """Download it, unless a good copy is in place. `HF_ENDPOINT` names a mirror of the Hugging Face hub."""
        try:
            self.read()
        except (OSError, ValueError):
            address = self.folder.replace(_HUB, os.environ.get("HF_ENDPOINT", _HUB))
            data = self._download(f"{address}/{self.published_as or self.name}")
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=self.path.parent) as folder:
                whole = Path(folder, self.name)
                whole.write_bytes(data)
                whole.replace(self.path)
        return self.path

    def _download(self, url: str) -> bytes:
        from http.client import HTTPException
        from urllib.request import urlopen

        try:
            with urlopen(url, timeout=_TIMEOUT_SECONDS) as reply:
                return self._checked(reply.read(self.size + 1), url)
        except (OSError, HTTPException) as error:
            raise OSError(f"cannot download {url}: {error}") from None

    def _checked(self, data: bytes, origin: object) -> bytes:
        if hashlib.sha256(data).hexdigest() != self.sha256:
            raise ValueError(f"{origin} is not the published file: its SHA-256 hash differs")
        return data


YUNET = ModelFile(
    "face_detection_yunet_2023mar.onnx",
    f"{_HUB}/opencv/face_detection_yunet/resolve/main",
    232_589,
    "8f2383e4dd3cfbb4553ea8718107fc0423210dc964f9f4280604804ed2552fa4",
)
REID_LAYERS = ModelFile(
    f"{_REID}.xml", f"{_ZOO}/{_REID}/FP16", 350_427, "ce53d2c9c08c0bd1c1660fb8a5b6d0e3e4ec19eb92f1036d2d83a85e83082dce"
)
REID_WEIGHTS = ModelFile(
    f"{_REID}.bin",
    f"{_ZOO}/{_REID}/FP16",
    2_213_628,
    "241229ca3d206321868d46ce74a3c0b06c49cea58db7dc70b2e842ff287545d1",
)
NANOTRACK_BACKBONE = ModelFile(
    "nanotrackv3_backbone.onnx",
    _NANOTRACK,
    1_431_635,
    "50be1320abf9384fd3479ea829f95e244cf3f3838190c5ab60c750fb8c1ce828",
    "nanotrack_backbone.onnx",
)
NANOTRACK_HEAD = ModelFile(
    "nanotrackv3_head.onnx",
    _NANOTRACK,
    1_183_740,
    "75357903be3f4817c965af16cb5a11fd32b1467f597a408405a98635ac63f61d",
    "nanotrack_head.onnx",
)
#: What `cbr-track models fetch` brings.
MODEL_FILES = (YUNET, REID_LAYERS, REID_WEIGHTS, NANOTRACK_BACKBONE, NANOTRACK_HEAD)


def models_folder() -> Path:
    """`CBR_TRACKER_MODELS` if that is set, otherwise a folder in the user's cache."""
    caches = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    return Path(os.environ.get("CBR_TRACKER_MODELS") or Path(caches, "cbr_tracker_ros", "models"))


def start_session(network: bytes) -> Any:
    """An ONNX Runtime session that computes on the calling thread. Several threads may share it."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # otherwise the library reports its use to its maker
    import onnxruntime

    _share_memory(onnxruntime)
    options = onnxruntime.SessionOptions()
    options.add_session_config_entry("session.use_env_allocators", "1")
    options.intra_op_num_threads = 1
    options.enable_mem_pattern = False  # it would keep a plan and a buffer for each image size
    options.log_severity_level = 3  # errors only: it would warn of outputs that are not of the declared size
    return onnxruntime.InferenceSession(network, options, ["CPUExecutionProvider"])


@cache
def _share_memory(ort: Any) -> None:
    """One pool of working memory for all networks."""
    memory = ort.OrtMemoryInfo("Cpu", ort.OrtAllocatorType.ORT_ARENA_ALLOCATOR, 0, ort.OrtMemType.DEFAULT)
    ort.create_and_register_allocator(memory, ort.OrtArenaCfg({}))


def remedy_for(error: Exception) -> str:
    """The command that helps when a network fails to load with this error."""
    return "pip install onnxruntime" if isinstance(error, ImportError) else "cbr-track models fetch"
