"""The learned network as plain tables, and inference by equation 6."""

from __future__ import annotations

import json
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from cbr_tracker_ros.core.frame import Floats
from cbr_tracker_ros.core.labelling.measurements import LEVELS, Measurements

#: The number of values of the label and of each measurement, in the order of `Measurements`.
STATES = {"L": 2, "Z": 2, "I": LEVELS, "OF": LEVELS}
#: P(L = 1) after a previous label of 0, and of 1.
TRANSITION = (0.4, 0.6)
#: A pixel is labelled target where P(L = 1) is above this.
THRESHOLD = 0.5
SHIPPED = Path(__file__).parents[1] / "data" / "dbn.json"


@dataclass(frozen=True, eq=False)
class Network:
    """For each measurement its parents, and P(measurement | parents) with axes (measurement, *parents)."""

    parents: dict[str, list[str]]
    tables: dict[str, NDArray[np.float64]]

    @classmethod
    def load(cls, path: Path) -> Network:
        nodes = json.loads(path.read_text())
        return cls(
            {name: node["parents"] for name, node in nodes.items()},
            {name: np.array(node["table"]) for name, node in nodes.items()},
        )

    def save(self, path: Path) -> None:
        nodes = {name: {"parents": self.parents[name], "table": table.tolist()} for name, table in self.tables.items()}
        path.write_text(json.dumps(nodes) + "\n")

    def posterior(self, previous: Floats, seen: Measurements) -> Floats:
        """Equation 6, summed over the previous label: P(L = 1) for each pixel, from the last frame's."""
        prior = TRANSITION[0] + (TRANSITION[1] - TRANSITION[0]) * previous
        target = prior * self._evidence.take((seen.vote * LEVELS + seen.intensity) * LEVELS + seen.flow)
        return np.asarray(target / (target + (1 - prior)), np.float32)

    @cached_property
    def _evidence(self) -> Floats:
        """P(Z, I, OF | L = 1) / P(Z, I, OF | L = 0), flattened."""
        values = dict(zip(STATES, np.indices(tuple(STATES.values())), strict=True))
        joint = np.ones(tuple(STATES.values()))
        for name, table in self.tables.items():
            joint *= table[tuple(values[node] for node in (name, *self.parents[name]))]
        return np.asarray(joint[1] / joint[0], np.float32).ravel()


@cache
def shipped_network() -> Network:
    return Network.load(SHIPPED)
