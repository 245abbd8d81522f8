"""What a turn changed in an environment's state, in a few lines for a reader."""

import json
from collections.abc import Iterator
from itertools import islice
from typing import Any

_MOST_LINES = 20
_LONGEST_VALUE = 120
_ABSENT = object()


def changes_between(before: Any, after: Any) -> list[str]:
    """Such as "orders.A7.status: "paid" → "refunded"". The stored states have the rest."""
    lines = list(islice(_changes("", before, after), _MOST_LINES + 1))
    return lines if len(lines) <= _MOST_LINES else [*lines[:-1], "and more"]


def _changes(path: str, before: Any, after: Any) -> Iterator[str]:
    if before == after:
        return
    if isinstance(before, dict) and isinstance(after, dict):
        for name in {**before, **after}:
            yield from _changes(f"{path}.{name}".lstrip("."), before.get(name, _ABSENT), after.get(name, _ABSENT))
    elif isinstance(before, list) and isinstance(after, list) and len(after) >= len(before):
        for place, item in enumerate(after):
            yield from _changes(f"{path}[{place}]", before[place] if place < len(before) else _ABSENT, item)
    elif before is _ABSENT:
        yield f"{path}: added {_shown(after)}"
    elif after is _ABSENT:
        yield f"{path}: removed {_shown(before)}"
    else:
        yield f"{path or 'state'}: {_shown(before)} → {_shown(after)}"


def _shown(value: Any) -> str:
    text = json.dumps(value, ensure_ascii=False)
    return text if len(text) <= _LONGEST_VALUE else f"{text[:_LONGEST_VALUE]}…"
