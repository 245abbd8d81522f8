"""Keeping keys out of everything that is stored or shown."""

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


def public_url(url: str) -> str:
    """The URL without the parts that can carry credentials."""
    parts = urlsplit(url)
    return urlunsplit((parts.scheme, parts.netloc.rpartition("@")[2], parts.path.rstrip("/"), "", ""))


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
    is_mixed = any(map(str.isdigit, secret)) and any(map(str.isalpha, secret))
    return len(secret) >= (12 if is_mixed else 16) and not any(map(str.isspace, secret))


def storable_json(value: Any, secrets: Sequence[str] = ()) -> Any:
    """Parsed JSON with every string in it free of secrets, and of what UTF-8 cannot hold."""
    if isinstance(value, str):
        return redact(well_formed(value), secrets)
    if isinstance(value, dict):
        return {storable_json(name, secrets): storable_json(inner, secrets) for name, inner in value.items()}
    return [storable_json(inner, secrets) for inner in value] if isinstance(value, list) else value


@lru_cache(maxsize=256)
def _spellings(secret: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys((secret, secret.replace("/", "\\/"), quote(well_formed(secret), safe=""))))
