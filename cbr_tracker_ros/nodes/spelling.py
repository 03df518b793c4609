"""Misspelt names in parameters and their files. ROS would ignore them, and run with the defaults."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from difflib import get_close_matches
from itertools import chain, pairwise
from pathlib import Path

import yaml

from cbr_tracker_ros.nodes.base import ManagedNode
from cbr_tracker_ros.nodes.settings import SETTINGS

_TYPO = 0.8  # the likeness from which one name is taken for a misspelling of another


def refuse_unknown_parameters(nodes: Sequence[ManagedNode], elsewhere: Collection[str]) -> None:
    """A value given to every node, with `-p` or under `/**`, need be known to only one of them."""
    known = {name for node in nodes for name in node.parameters.given if node.has_parameter(name)}
    known |= _parameters_of(elsewhere)
    every_name = _parameters_of(SETTINGS)
    for node in nodes:
        for name in sorted(node.parameters.given - known):
            if not name.startswith("qos_overrides."):
                close = [other for other in get_close_matches(name, every_name, 1) if other != name]
                hint = f"; did you mean {close[0]}?" if close else f" for the node {node.get_name()}"
                raise ValueError(f"unknown parameter {name}{hint}")


def refuse_misspelt_nodes(argv: Sequence[str], running: Collection[str]) -> None:
    """A file may serve other nodes too, so a section is ours only if it nearly names a node and sets its parameters."""
    for path in (value for option, value in pairwise(argv) if option == "--params-file"):
        documents = yaml.load_all(Path(path).read_bytes(), yaml.CBaseLoader)  # libyaml, which ROS reads it with too
        for name, parameters in chain.from_iterable(map(_sections, documents)):
            for meant in get_close_matches(name.lower(), SETTINGS, 1, _TYPO):
                another_node = meant in name or name in running  # such as camera2
                if not another_node and set() < parameters <= _parameters_of([meant]):
                    raise ValueError(f"{path} sets parameters for the unknown node {name}; did you mean {meant}?")


def _sections(tree: object, name: str = "") -> Iterator[tuple[str, set[str]]]:
    """Each node's name without its namespace, and the names of its parameters."""
    for key, branch in tree.items() if isinstance(tree, dict) else ():
        if key == "ros__parameters":
            yield name, set(branch) - {"use_sim_time", "autostart"}
        else:
            yield from _sections(branch, key.rpartition("/")[2])


def _parameters_of(nodes: Iterable[str]) -> set[str]:
    return {item.name for node in nodes for group in SETTINGS[node] for item in group.described()}
