"""Choose the network's structure by BIC (equation 5) and fit its tables. Only this module needs pgmpy."""

import itertools
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pgmpy.models import DiscreteBayesianNetwork
from pgmpy.parameter_estimator import DiscreteBayesianEstimator
from pgmpy.structure_score import BIC

from cbr_tracker_ros.core.labelling.network import STATES, Network

Links = tuple[tuple[str, str], ...]

_LABEL, *_MEASURED = STATES
_STATE_NAMES = {name: list(range(count)) for name, count in STATES.items()}


class Candidate(NamedTuple):
    """The links that are added to the naive network, and the score that they reach."""

    links: Links
    bic: float


def structures() -> list[Links]:
    """The 25 acyclic ways to link Z, I and OF, sparsest first: in some order of the three, all links run forwards."""
    found: dict[frozenset[tuple[str, str]], Links] = {}
    for order in itertools.permutations(_MEASURED):
        forwards = list(itertools.combinations(order, 2))
        for count in range(len(forwards) + 1):
            for links in itertools.combinations(forwards, count):
                found.setdefault(frozenset(links), links)
    return sorted(found.values(), key=len)


def rank_structures(samples: NDArray[np.uint8]) -> list[Candidate]:
    """Best first, for rows of L, Z, I, OF. Equivalent structures tie, and keep the order of `structures`."""
    score = BIC(_table(samples), state_names=_STATE_NAMES)
    candidates = [Candidate(links, float(score.score(_model(links)))) for links in structures()]
    return sorted(candidates, key=lambda candidate: -round(candidate.bic, 3))


def fit(samples: NDArray[np.uint8], links: Links) -> Network:
    """Every count starts from one, so that no measurement rules a label out."""
    estimator = DiscreteBayesianEstimator(state_names=_STATE_NAMES, prior_type="K2")
    model = _model(links).fit(_table(samples), estimator)
    fitted = {name: model.get_cpds(name) for name in _MEASURED}
    return Network(
        {name: cpd.variables[1:] for name, cpd in fitted.items()}, {name: cpd.values for name, cpd in fitted.items()}
    )


def _model(links: Links) -> DiscreteBayesianNetwork:
    return DiscreteBayesianNetwork([*((_LABEL, name) for name in _MEASURED), *links])


def _table(samples: NDArray[np.uint8]) -> pd.DataFrame:
    return pd.DataFrame(samples.astype(np.int64), columns=list(STATES))
