"""Person keys, and the names that users give to them."""

import unicodedata
import uuid
from collections.abc import Mapping

from cbr_tracker_ros.core.casebase.contents import Person

MAX_KEY_LENGTH = 64
MAX_NAME_LENGTH = 128
# Controls, line breaks and bytes that are no text; and the marks that would turn the rest of a line around.
_UNSAFE_CATEGORIES = ("Cc", "Cs", "Zl", "Zp")
_UNSAFE_MARKS = "\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069"


def new_key() -> str:
    return uuid.uuid4().hex[:12]


def is_key(value: object) -> bool:
    return isinstance(value, str) and 0 < len(value) <= MAX_KEY_LENGTH and value.isprintable()


def is_name(value: object) -> bool:
    return (
        isinstance(value, str)
        and 0 < len(value) <= MAX_NAME_LENGTH
        and not any(unicodedata.category(each) in _UNSAFE_CATEGORIES or each in _UNSAFE_MARKS for each in value)
    )


def checked_name(text: str) -> str:
    """In the one spelling under which it is stored, or a `ValueError`."""
    if not is_name(name := _spelling(text)):
        raise ValueError(
            f"a name is one line of 1 to {MAX_NAME_LENGTH} characters, with no control characters; got {text[:200]!r}"
        )
    return name


def find(people: Mapping[str, Person], who: str) -> str | None:
    """The key of the person who has this key or this name, or into whom this key was merged."""
    if who in people:
        return who
    name = _spelling(who)
    return next(
        (key for key, person in people.items() if (name and person.name == name) or who in person.aliases), None
    )


def key_of(people: Mapping[str, Person], who: str) -> str:
    """Like `find`, with a `ValueError` for nobody."""
    if (key := find(people, who)) is None:
        raise ValueError(f"the case base has no person {who!r}")
    return key


def _spelling(text: str) -> str:
    return unicodedata.normalize("NFC", text).strip()
