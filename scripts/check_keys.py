"""check_keys.py PACKAGE ROSDISTRO: fails unless each key in package.xml resolves on Ubuntu 24.04."""

import subprocess
import sys

import yaml
from catkin_pkg.package import parse_package


def read(name: str) -> dict:
    return yaml.load(subprocess.check_output(["git", "-C", sys.argv[2], "show", f"HEAD:{name}"]), yaml.CSafeLoader)


def on_noble(rule: object) -> object:
    return rule.get("noble", rule.get("*")) if isinstance(rule, dict) else rule


rules = read("rosdep/base.yaml") | read("rosdep/python.yaml")
system = {key for key, rule in rules.items() if on_noble(rule.get("ubuntu"))}
faults = []
for distro in ("jazzy", "kilted"):
    repositories = read(f"{distro}/distribution.yaml")["repositories"]
    releases = {name: entry["release"] for name, entry in repositories.items() if "version" in entry.get("release", {})}
    released = {package for name, release in releases.items() for package in release.get("packages", [name])}
    package = parse_package(sys.argv[1])
    package.evaluate_conditions({"ROS_DISTRO": distro})
    needs = [*package.buildtool_depends, *package.build_depends, *package.exec_depends, *package.test_depends]
    keys = {need.name for need in needs if need.evaluated_condition}
    faults += [f"{key} is no key on {distro}" for key in sorted(keys - system - released)]
    print(f"{distro}: checked {len(keys)} keys")
sys.exit("\n".join(faults) or None)
