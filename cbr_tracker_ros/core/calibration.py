"""The few dozen weights that `cbr-track fit` fits on real video."""

import json
from functools import cache
from pathlib import Path

import numpy as np

from cbr_tracker_ros.core.frame import Floats

SHIPPED_WEIGHTS = Path(__file__).with_name("data") / "weights"


@cache
def shipped_weights(model: str) -> Floats:
    return np.array(json.loads((SHIPPED_WEIGHTS / f"{model}.json").read_text()), np.float32)
