"""Names in parameters and their files that ROS would ignore without a word, and run with the defaults."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from difflib import get_close_matches
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import yaml

from cbr_tracker_ros.nodes.base import ManagedNode
from cbr_tracker_ros.nodes.settings import SETTINGS

_TYPO = 0.8  # the likeness from which one name is taken for a misspelling of another


class _Section(NamedTuple):
    """`node` is a name without its namespace, and `plain` says that none was given."""

    path: str
    node: str
    plain: bool
    parameters: set[str]


def check_names(argv: Sequence[str], nodes: Sequence[ManagedNode], elsewhere: Collection[str]) -> None:
    """Raises for a misspelling. The package's nodes that are named in `elsewhere` run in other processes."""
    sections = [
        section
        for option, path in pairwise(argv)
        if option == "--params-file"
        for document in yaml.load_all(Path(path).read_bytes(), yaml.CBaseLoader)  # libyaml, as in ROS
        for section in _sections(path, document)
    ]
    for section in sections:
        _refuse_misspelt_node(section, running=[node.get_name() for node in nodes])
        _warn_of_missing_namespace(section, nodes)
    _refuse_unknown_parameters(nodes, elsewhere, sections)


def _refuse_unknown_parameters(
    nodes: Sequence[ManagedNode], elsewhere: Collection[str], sections: Sequence[_Section]
) -> None:
    """A value given to every node, with `-p` or under `/**`, need be known to only one of them."""
    known = {name for node in nodes for name in node.parameters.given if node.has_parameter(name)}
    known |= _parameters_of(elsewhere)
    every_name = _parameters_of(SETTINGS)
    for node in nodes:
        unknown = sorted(name for name in node.parameters.given - known if not name.startswith("qos_overrides."))
        for name in unknown:
            if not _may_be_a_drivers(name, sections):
                close = [other for other in get_close_matches(name, every_name, 1) if other != name]
                hint = f"; did you mean {close[0]}?" if close else f" for the node {node.get_name()}"
                raise ValueError(f"unknown parameter {name}{hint}")
        if unknown:
            node.get_logger().warning(f"Ignored as a driver's, since they are not this node's: {', '.join(unknown)}")


def _may_be_a_drivers(name: str, sections: Sequence[_Section]) -> bool:
    """Some drivers' nodes are called `camera`, as ours is, and so share its section."""
    shared = {_stem(other) for section in sections if section.node == "camera" for other in section.parameters}
    return _stem(name) in shared and not get_close_matches(name, _parameters_of(SETTINGS) | {"autostart"}, 1, _TYPO)


def _refuse_misspelt_node(section: _Section, running: Collection[str]) -> None:
    """A file may serve other nodes too, so a section is ours only if it nearly names a node and sets its parameters."""
    name, parameters = section.node, section.parameters - {"use_sim_time", "autostart"}
    for meant in get_close_matches(name.lower(), SETTINGS, 1, _TYPO):
        another_node = meant in name or name in running  # such as camera2
        if not another_node and set() < parameters <= _parameters_of([meant]):
            raise ValueError(f"{section.path} sets parameters for the unknown node {name}; did you mean {meant}?")


def _warn_of_missing_namespace(section: _Section, nodes: Sequence[ManagedNode]) -> None:
    """It is no error, since the section may be meant for a node in the root namespace."""
    for node in nodes:
        passed_by = section.plain and section.node == node.get_name() and node.get_namespace() != "/"
        if passed_by and any(map(node.has_parameter, section.parameters)):
            node.get_logger().warning(
                f"The section `{section.node}:` of {section.path} is not applied, because this node is in the "
                f"namespace {node.get_namespace()}. Write `/**/{section.node}:` to reach it in any namespace."
            )


def _sections(path: str, tree: object, name: str = "") -> Iterator[_Section]:
    for key, branch in tree.items() if isinstance(tree, dict) else ():
        if key == "ros__parameters":
            namespace, _, node = name.rpartition("/")
            yield _Section(path, node, not namespace.strip("/"), set(branch))
        else:
            yield from _sections(path, branch, f"{name}/{key}")


def _stem(parameter: str) -> str:
    """A file may write `a.b` as a mapping under `a`."""
    return parameter.partition(".")[0]


def _parameters_of(nodes: Iterable[str]) -> set[str]:
    return {item.name for node in nodes for group in SETTINGS[node] for item in group.described()}
