"""--column OURS=THEIRS: reading a field from another name or from a nested one, and suggesting such flags."""

import shlex
from collections.abc import Iterator, Mapping
from typing import Any

from recross._reading.cells import is_prose, unpacked
from recross._reading.omissions import LeftOut
from recross._reading.record import Record, field_name, is_blank

_ABSENT = object()
_DEEPEST_SUGGESTION, _MOST_LISTED = 5, 40


def renamed(record: Record, columns: Mapping[str, str]) -> Record:
    """The record with each of `columns` under our name for it."""
    fields, found = record.fields, {}
    others = dict(fields)
    for ours, theirs in columns.items():
        if theirs in fields:
            found[ours] = fields[theirs]
            others.pop(theirs, None)
        elif (value := _take(fields, theirs)[0]) is not _ABSENT:
            found[ours] = value
            others = _take(others, theirs)[1] or {}
        else:
            known = [path for path, _ in nested_fields(fields)][:_MOST_LISTED] if "." in theirs else fields
            raise record.error(f"there is no column {theirs!r}. Found: {', '.join(known) or 'too few columns'}.")
    for name in found.keys() & others.keys():
        if not is_blank(others[name]):
            record.leave_out(LeftOut.FIELD, f"{name!r}, which --column replaces")
    return record.inner(others | found)


def _take(holder: Any, path: str) -> tuple[Any, Any]:
    """The value at a path such as choices.0.message, and what is left of `holder` without it."""
    inside = unpacked(holder)
    keys: Any = range(len(inside)) if isinstance(inside, list) else inside if isinstance(inside, dict) else ()
    for key in keys:
        name = field_name(str(key))  # which may hold dots itself
        if path == name:
            value, rest = inside[key], None
        elif path.startswith(f"{name}."):
            value, rest = _take(inside[key], path[len(name) + 1 :])
        else:
            continue
        if value is not _ABSENT:
            left = inside.copy()
            left[key] = rest
            return value, left if any(each is not None for each in _values(left)) else None
    return _ABSENT, holder


def _values(container: list[Any] | dict[str, Any]) -> list[Any]:
    return container if isinstance(container, list) else list(container.values())


def nested_fields(holder: Any, path: str = "", depth: int = 0) -> Iterator[tuple[str, Any]]:
    """Every field of a record with its path, each before those inside it. A list is entered at its first item."""
    inside = dict(enumerate(holder[:1])) if isinstance(holder, list) else holder if isinstance(holder, dict) else {}
    for key, given in inside.items():
        name, value = path + field_name(str(key)), unpacked(given)
        yield name, value
        if depth < _DEEPEST_SUGGESTION:
            yield from nested_fields(value, f"{name}.", depth + 1)


def text_fields(fields: Mapping[str, Any]) -> list[str]:
    """The paths of the fields that hold running text, in the order of the record."""
    return [path for path, value in nested_fields(fields) if is_prose(value)]


def text_suggestion(ours: str, fields: Mapping[str, Any]) -> str:
    """Suggest reading `ours` from the longest text among these fields."""
    texts = {path: value for path, value in nested_fields(fields) if is_prose(value)}
    return suggestion({ours: max(texts, key=lambda path: len(texts[path]))} if texts else {})


def suggestion(columns: Mapping[str, str]) -> str:
    """A sentence to end an error with, or "" if there is nothing to suggest."""
    flags = " ".join(f"--column {shlex.quote(f'{ours}={theirs}')}" for ours, theirs in columns.items())
    return f" Try: {flags}" if flags else ""
