"""Network cameras' addresses, which may hold a password: before the host, in the path, or in the query."""

import re

_SCHEME = re.compile(r"\s*[a-z][a-z\d+]+://", re.IGNORECASE)
_HOST = re.compile(r"(?:[^/?#]*@)?((?:[\w.-]+|\[[\w:]+\])(?::\d+)?)(?:[/?][^@]*)?")
_LOGIN = re.compile(r".*:.*@", re.DOTALL)


def is_address(text: str) -> bool:
    return bool(_SCHEME.match(text))


def without_password(text: str) -> str:
    """Of an address, only the scheme and the host; of a mistyped one, what follows the login."""
    if not (scheme := _SCHEME.match(text)):
        return _LOGIN.sub("...@", text)
    host = _HOST.fullmatch(text, scheme.end())
    return scheme[0].strip() + (host[1] if host else "...")
