"""What the fields of a dialogue can hold."""

import re
from typing import Any

from recross._reading.cells import holds_messages, parsed
from recross._reading.messages.speakers import is_message
from recross._reading.names import ID, TURNS
from recross._reading.record import Record


def case_id(record: Record) -> str:
    """pandas writes 7 as 7.0 in a column that has gaps."""
    return without_decimals(record.text(*ID) or "")


def without_decimals(name: str) -> str:
    return name.removesuffix(".0") if re.fullmatch(r"\d+\.0", name) else name


def embedded_messages(record: Record, value: Any) -> list[Any] | None:
    """The messages in a field that should hold text, where a program has put a conversation there."""
    if holds_messages(value):
        try:
            value = parsed(value)
        except ValueError as problem:
            try:  # a message on each line
                value = [parsed(line) for line in value.splitlines() if line.strip()]
            except ValueError:
                raise record.error(f"a field holds chat messages, but not as valid JSON ({problem}).") from None
    if isinstance(value, dict) and not is_message(value):
        wrapper = record.inner(value)
        if name := wrapper.first(*TURNS):
            wrapper.leave_out_all_but({name, "system"})
            system = [{"role": "system", "content": wrapper.get("system")}] if wrapper.get("system") else []
            return system + (wrapper.items(name) or [])
    items = value if isinstance(value, list) else [value]
    return items if items and is_message(items[0]) else None


def text_or_messages(record: Record, value: Any) -> Any:
    return embedded_messages(record, value) or value
