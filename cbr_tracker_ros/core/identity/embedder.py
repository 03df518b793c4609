"""From a picture of a face to a vector that tells people apart."""

import logging
from functools import cache
from pathlib import Path
from typing import Protocol

import numpy as np

from cbr_tracker_ros.core.frame import Floats, Frame
from cbr_tracker_ros.core.identity.openvino_ir import INPUT, to_onnx
from cbr_tracker_ros.core.models import REID_LAYERS, REID_WEIGHTS, models_folder, remedy_for, start_session

EMBEDDING_SIZE = 256
#: Embeddings compare only with those of the same version.
EMBEDDING_VERSION = 1


class Embedder(Protocol):
    """Several threads may share one."""

    def embed(self, picture: Frame) -> Floats:
        """An aligned BGR picture, as `align` gives -> (EMBEDDING_SIZE,), of any length."""


class ReidNetwork:
    """face-reidentification-retail-0095, from Intel's Open Model Zoo (Apache-2.0)."""

    def __init__(self, layers: bytes, weights: bytes) -> None:
        self._session = start_session(to_onnx(layers, weights))

    def embed(self, picture: Frame) -> Floats:
        planes = np.ascontiguousarray(picture.transpose(2, 0, 1)[None], np.float32)
        return np.asarray(self._session.run(None, {INPUT: planes})[0].ravel(), np.float32)


def create_embedder() -> Embedder | None:
    """The identity network, if it loads. A process loads it, or says why it cannot, once."""
    return _load(models_folder())


@cache
def _load(_folder: Path) -> Embedder | None:
    try:
        return ReidNetwork(REID_LAYERS.read(), REID_WEIGHTS.read())
    except (OSError, ValueError, ImportError) as error:
        message = "Nobody is recognised, as the identity network does not load (%s). To get it, run: %s"
        logging.getLogger(__name__).warning(message, error, remedy_for(error))
        return None
