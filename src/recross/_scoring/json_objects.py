"""Finding the JSON objects in a judge's reply, whatever prose stands around them."""

import json
from typing import Any, NamedTuple

Json = dict[str, Any]


class FoundObject(NamedTuple):
    fields: Json
    start: int
    end: int


class Scan(NamedTuple):
    objects: list[FoundObject]
    is_complete: bool
    """False if it stopped at its limit, so that further objects may follow."""


def _without_rival_values(pairs: list[tuple[str, Any]]) -> Json:
    fields: Json = {}
    for key, value in pairs:
        fields[key] = value if fields.get(key, value) == value else None  # two values are no value
    return fields


_DECODER = json.JSONDecoder(strict=False, object_pairs_hook=_without_rival_values)


def scan_for_objects(text: str, *, most_braces: int) -> Scan:
    """The outermost objects, in order. Only so many opening braces are tried, which keeps the time linear."""
    objects = []
    start = text.find("{")
    for _ in range(most_braces):
        if start < 0:
            break
        try:
            fields, end = _DECODER.raw_decode(text, start)
        except (ValueError, RecursionError):
            end = start + 1
        else:
            objects.append(FoundObject(fields, start, end))
        start = text.find("{", end)
    return Scan(objects, is_complete=start < 0)
