"""The parameter tables of docs/nodes.md, and config/parameters.yaml. Run this file to write them anew."""

import json
import re
import textwrap
from pathlib import Path

from cbr_tracker_ros.nodes.settings import SETTINGS, LifecycleSettings

ROOT = Path(__file__).parents[2]
MANUAL, CONFIG = ROOT / "docs" / "nodes.md", ROOT / "config" / "parameters.yaml"


def described(node):
    groups = [LifecycleSettings] if node == "all" else SETTINGS[node]
    return [item for group in groups for item in group.described()]


def table(node):
    rows = ["| Parameter | Default (range) | Meaning |", "|---|---|---|"]
    for item in described(node):
        allowed = "{:g} to {:g}".format(*item.limits) if item.limits else ", ".join(item.choices)
        default = f"`{json.dumps(item.default)}`" + (f" ({allowed})" if allowed else "")
        rows.append(f"| `{item.name}`{'' if item.live else '†'} | {default} | {item.doc} |")
    return "\n".join(rows)


def manual():
    return re.sub(
        r"(<!-- parameters: (\w+) -->\n)(?:\|.*\n)*", lambda found: f"{found[1]}{table(found[2])}\n", MANUAL.read_text()
    )


def config():
    lines = ["# Every parameter at its default. Change a copy, and launch with params_file:=COPY."]
    for node in ("all", *SETTINGS):
        if described(node):
            lines += ["", "/**:" if node == "all" else f"/**/{node}:", "  ros__parameters:"]
        for item in described(node):
            lines += textwrap.wrap(item.doc, 120, initial_indent="    # ", subsequent_indent="    # ")
            lines.append(f"    {item.name}: {json.dumps(item.default)}")
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    MANUAL.write_text(manual())
    CONFIG.write_text(config())
