"""The best detector that this machine can run."""

import logging
from functools import cache
from pathlib import Path

from cbr_tracker_ros.core.detection.base import Detector
from cbr_tracker_ros.core.detection.haar import Haar
from cbr_tracker_ros.core.detection.yunet import YuNet
from cbr_tracker_ros.core.models import YUNET, models_folder, remedy_for

_log = logging.getLogger(__name__)


def create_detector() -> Detector:
    """YuNet where it loads, otherwise Haar. A process loads YuNet, or says why it cannot, once."""
    return _load_yunet(models_folder()) or Haar()


@cache
def _load_yunet(_folder: Path) -> YuNet | None:
    try:
        return YuNet(YUNET.read())
    except (OSError, ValueError, ImportError) as error:
        message = "Using the Haar detector, as YuNet does not load (%s). For the better one, run: %s"
        _log.warning(message, error, remedy_for(error))
        return None
