"""The entry point of every executable: the four nodes, or some of them, in one process, or the bridge."""

from collections.abc import Sequence
from typing import NoReturn

from cbr_tracker_ros.nodes.process import run


def main(names: Sequence[str] = ("camera", "tracker", "detector", "casebase")) -> NoReturn:
    def make_nodes() -> Sequence[object]:
        from cbr_tracker_ros.nodes.assembly import assemble  # Slow, so it comes after the signal handlers.

        return assemble(names).in_starting_order()

    run(make_nodes)


def bridge() -> NoReturn:
    def make_nodes() -> Sequence[object]:
        from cbr_tracker_ros.nodes.bridge.node import BridgeNode

        return [BridgeNode()]

    run(make_nodes)


if __name__ == "__main__":
    main()
