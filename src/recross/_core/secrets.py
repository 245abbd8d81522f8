"""Keeping keys out of everything that is stored or shown."""

from collections.abc import Iterable
from urllib.parse import parse_qsl, unquote, urlsplit, urlunsplit

# Local servers take placeholders such as "x" or "EMPTY"; hiding those would garble ordinary text.
_SHORTEST_SECRET = 8


def public_url(url: str) -> str:
    """The URL without the parts that can carry credentials."""
    parts = urlsplit(url)
    return urlunsplit((parts.scheme, parts.netloc.rpartition("@")[2], parts.path.rstrip("/"), "", ""))


def secrets_in_url(url: str) -> list[str]:
    parts = urlsplit(url)
    credentials = [parts.username or "", parts.password or ""]
    return [*credentials, *map(unquote, credentials), *(value for _, value in parse_qsl(parts.query))]


def redact(text: str, secrets: Iterable[str]) -> str:
    for secret in secrets:
        if len(secret) >= _SHORTEST_SECRET:
            text = text.replace(secret, "[hidden]")
    return text
