"""The best detector that this machine can run."""

import logging
from functools import cache
from pathlib import Path

from cbr_tracker_ros.core.detection.base import Detector
from cbr_tracker_ros.core.detection.haar import Haar
from cbr_tracker_ros.core.detection.models import read_yunet, yunet_path
from cbr_tracker_ros.core.detection.yunet import YuNet

_log = logging.getLogger(__name__)


def create_detector() -> Detector:
    """YuNet where it loads, otherwise Haar. A process loads YuNet, or says why it cannot, once."""
    return _load_yunet(yunet_path()) or Haar()


@cache
def _load_yunet(path: Path) -> YuNet | None:
    try:
        return YuNet(read_yunet(path))
    except (OSError, ValueError) as error:
        cause, remedy = str(error), "cbr-track models fetch"
    except ImportError as error:
        cause, remedy = str(error), "pip install onnxruntime"
    _log.warning("Using the Haar detector, as YuNet does not load (%s). For the better one, run: %s", cause, remedy)
    return None
