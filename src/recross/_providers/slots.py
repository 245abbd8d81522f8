"""Filling {{slots}} and ${VARIABLES} in a URL, a header or a body. A value stays a value, wherever it goes."""

import json
import re
import string
from collections.abc import Iterable, Iterator, Mapping
from typing import Any
from urllib.parse import quote

from recross._core.errors import RecrossError, unknown
from recross._core.messages import Cause, Outcome, Reply, Request
from recross._providers.base import CallFailed
from recross._providers.credentials import from_environment

VARS = "vars."
_SLOT = re.compile(r"\{\{\s*([^{}\s\"':]+)\s*\}\}")
_VARIABLE = re.compile(r"\$\{(\w+)\}")
_NAMES = ("messages", "message", "history", "system", "conversation_id", "token")
_SAFE_IN_A_HEADER = string.punctuation + " "
_SAFE_IN_A_COOKIE = "".join(set(string.punctuation) - set('",;\\'))


def variables_in(templates: Iterable[str]) -> list[str]:
    return [name for template in templates for name in _VARIABLE.findall(template)]


def with_variables(template: str) -> str:
    return _VARIABLE.sub(lambda found: from_environment([found[1]]), template)


def slots_in(template: Any, where: str) -> set[str]:
    """The slots in a string or in JSON. One that does not exist is refused."""
    slots = {name for text in _strings(template) for name in _SLOT.findall(text)}
    if strange := [name for name in slots if name not in _NAMES and not (name.startswith(VARS) and name != VARS)]:
        raise RecrossError(f"{where}: {unknown('slot', min(strange), (*_NAMES, VARS + 'NAME'))}")
    return slots


def values_of(request: Request, token: str) -> dict[str, Any]:
    *earlier, newest = request.messages
    return {
        "messages": request.messages,
        "message": newest["content"],
        "history": [message for message in earlier if message["role"] != "system"],
        "system": next((message["content"] for message in earlier if message["role"] == "system"), None),
        "conversation_id": request.conversation or None,
        "token": token,
        **{VARS + name: value for name, value in (request.vars or {}).items()},
    }


def filled_body(template: Any, values: Mapping[str, Any]) -> Any:
    """Fill the slots in one pass, so that text which looks like a slot stays text."""
    if isinstance(template, dict):
        return {
            _SLOT.sub(lambda slot: _as_text(values[slot[1]]), name): filled_body(part, values)
            for name, part in template.items()
        }
    if isinstance(template, list):
        return [filled_body(part, values) for part in template]
    if not isinstance(template, str):
        return template
    if whole := _SLOT.fullmatch(template):
        return values[whole[1]]
    return _SLOT.sub(lambda slot: _as_text(values[slot[1]]), template)


def filled_url(template: str, values: Mapping[str, Any]) -> str:
    url = _SLOT.sub(lambda slot: quote(_as_text(values[slot[1]]), safe=""), template)
    # No escape keeps a step of dots from being taken as a way up.
    steps = zip(template.partition("?")[0].split("/"), url.split("/"), strict=False)
    if any(written != step and step.partition("?")[0] in (".", "..") for written, step in steps):
        detail = "a value of . or .. cannot stand in the URL's path. Change the case's value"
        raise CallFailed(Reply(Outcome.FATAL, detail=detail, cause=Cause.THIS_CALL))
    return url


def filled_headers(templates: Mapping[str, str], values: Mapping[str, Any]) -> dict[str, str]:
    """Line breaks and letters beyond ASCII are percent-encoded. A header that comes out empty is not sent."""

    def filled(name: str, template: str) -> str:
        safe = _SAFE_IN_A_COOKIE if name.lower() == "cookie" else _SAFE_IN_A_HEADER
        return _SLOT.sub(lambda slot: quote(_as_text(values[slot[1]]), safe=safe), template)

    return {name: value for name, template in templates.items() if (value := filled(name, template))}


def _as_text(value: Any) -> str:
    if value is None or isinstance(value, str):
        return value or ""
    return json.dumps(value, ensure_ascii=False, default=str)


def _strings(template: Any) -> Iterator[str]:
    if isinstance(template, str):
        yield template
    elif isinstance(template, dict | list):
        for part in [*template, *template.values()] if isinstance(template, dict) else template:
            yield from _strings(part)
