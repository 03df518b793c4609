"""Command-line options that derive from a group of settings."""

import argparse
from typing import TypeVar

from cbr_tracker_ros.core.settings import Settings

Group = TypeVar("Group", bound=Settings)


def add_options(parser: argparse.ArgumentParser, title: str, group: type[Settings]) -> None:
    section = parser.add_argument_group(title)
    for item in group.described():
        flag, text = "--" + item.name.replace("_", "-"), f"{item.doc} (default: {item.default})".replace("%", "%%")
        if isinstance(item.default, bool):
            section.add_argument(flag, action=argparse.BooleanOptionalAction, help=text)
        else:
            metavar = None if item.choices else "N"
            section.add_argument(
                flag, type=type(item.default), choices=item.choices or None, metavar=metavar, help=text
            )


def add_topic(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--topic", default="", metavar="NAME", help="the images to read, of a bag with several cameras")


def settings_from(arguments: argparse.Namespace, group: type[Group]) -> Group:
    """The group with the options that were given. A value out of range raises a `ValueError` that names it."""
    given = {item.name: getattr(arguments, item.name) for item in group.described()}
    return group(**{name: value for name, value in given.items() if value is not None})
