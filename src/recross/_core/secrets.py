"""Keeping keys out of everything that is stored or shown."""

import os
import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any
from urllib.parse import parse_qsl, quote, unquote, urlsplit, urlunsplit

from recross._core.text import well_formed

# Local servers take placeholders such as "x" or "EMPTY"; hiding those would garble ordinary text.
_SHORTEST_SECRET = 8
SECRET_NAME = re.compile(r"auth|key$|token$|secret|password|cookie", re.IGNORECASE)
"""Finds the names of headers and settings whose values are credentials."""
_REFERENCE = re.compile(r"\$\{\w+\}|\{\{[^{}]+\}\}")
_HARMLESS_PARAMETER = re.compile(rf"api-version=.*|[^=]*=({_REFERENCE.pattern})")


def public_url(url: str) -> str:
    """The URL without the parts that can carry credentials."""
    parts = urlsplit(url)
    return urlunsplit((parts.scheme, parts.netloc.rpartition("@")[2], parts.path.rstrip("/"), "", ""))


def storable_setting(name: str, value: str) -> str:
    """A setting as a run folder may keep it. A reference to a secret, such as ${NAME} or {{token}}, is none itself."""
    if name in ("url", "base_url"):
        kept = [pair for pair in urlsplit(value).query.split("&") if _HARMLESS_PARAMETER.fullmatch(pair)]
        return "?".join(filter(None, (public_url(value), "&".join(kept))))
    if name in ("token_command", "command"):
        is_plain_url = re.fullmatch(r"https?://[^?@\s]+", value)
        words = [] if is_plain_url else re.findall(r"[\w/+.-]{12,}", value)
        is_secret = not os.path.exists(value) and any(map(_is_mixed, words))  # noqa: PTH110 - it takes any string
    else:
        is_secret = bool(SECRET_NAME.search(name)) and name != "session_cookie" and not _REFERENCE.search(value)
    return "[hidden]" if is_secret else value


def storable_variable(name: str, value: str) -> str:
    """`storable_setting`, for a variable of a program. Its name may be anything, so its value is looked at too."""
    written = _REFERENCE.sub("", value)
    has_password = re.search(r"://[^/@\s]*:[^/@\s]+@", written) is not None
    if has_password or storable_setting("command", written) != written:
        return "[hidden]"
    return storable_setting(name, value)


def secrets_in_url(url: str) -> list[str]:
    parts = urlsplit(url)
    credentials = [parts.username or "", parts.password or ""]
    return [*credentials, *map(unquote, credentials), *(value for _, value in parse_qsl(parts.query))]


def redact(text: str, secrets: Iterable[str]) -> str:
    """Hide each secret, also where it is escaped for JSON or a URL."""
    for secret in secrets:
        if len(secret) >= _SHORTEST_SECRET:
            for spelling in _spellings(secret):
                text = text.replace(spelling, "[hidden]")
    return text


def is_key_shaped(secret: str) -> bool:
    """Whether no model would write this by chance. Only such values are hidden in what a model says."""
    return len(secret) >= (12 if _is_mixed(secret) else 16) and not any(map(str.isspace, secret))


def storable_json(value: Any, secrets: Sequence[str] = ()) -> Any:
    """Parsed JSON with every string in it free of secrets, and of what UTF-8 cannot hold."""
    if isinstance(value, str):
        return redact(well_formed(value), secrets)
    if isinstance(value, dict):
        return {storable_json(name, secrets): storable_json(inner, secrets) for name, inner in value.items()}
    return [storable_json(inner, secrets) for inner in value] if isinstance(value, list) else value


def _is_mixed(text: str) -> bool:
    return any(map(str.isdigit, text)) and any(map(str.isalpha, text))


@lru_cache(maxsize=256)
def _spellings(secret: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys((secret, secret.replace("/", "\\/"), quote(well_formed(secret), safe=""))))
