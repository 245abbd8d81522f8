"""Dialogues laid out flat: a column per turn, a row per turn, or a row per message."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

from recross._conversation.reading.fields import case_id, text_or_messages
from recross._conversation.reading.numbered_columns import from_columns, turn_columns
from recross._reading.cells import holds_messages, is_prose
from recross._reading.messages import speakers
from recross._reading.messages.speakers import is_message
from recross._reading.names import ID, REPLY, TURNS, USER
from recross._reading.omissions import BadRecord, LeftOut
from recross._reading.record import Record, as_text, is_blank

_TURN_NUMBER = ("turn", "turn_number", "turn_no", "round")
_OF_A_TURN = frozenset({*USER, *REPLY, "tool_calls"})


def gather(rows: Iterator[Record]) -> Iterator[Record]:
    """One record for each dialogue, with the flat layouts turned into `turns`."""
    groups = _Groups()
    for row in rows:
        try:
            row = _without_false_turns(row)
            whole = _whole_dialogue(row)
            if whole is None or groups.members:  # whole ones wait too, to keep the order of the file
                groups.add(whole or row, is_whole=whole is not None)
                continue
        except BadRecord as problem:
            row.omissions.refuse(problem)
        else:
            yield whole
    for key, members in groups.members.items():
        try:
            joined = members[0] if key in groups.whole else _joined(members)
        except BadRecord as problem:
            members[0].omissions.refuse(problem)
        else:
            yield joined


def _without_false_turns(row: Record) -> Record:
    """Beside the real text, a column called `conversation` or `turns` holds an id or a count, which nobody said."""
    given = (
        {name: row.fields[name] for name in TURNS if name in row.fields and row.first(name)}
        if isinstance(row.data, dict)
        else {}
    )
    false = [name for name, value in given.items() if not isinstance(value, list | dict) and _is_label(name, value)]
    if not false or not (len(given) > len(false) or _is_flat(row)):
        return row
    fields = {name: value for name, value in row.fields.items() if name not in false}
    for name in false:
        if name == "conversation" and not fields.keys() & set(ID):
            fields["conversation_id"] = given[name]
        else:
            row.leave_out(LeftOut.FIELD, repr(name))
    return row.inner(fields)


def _is_label(name: str, value: object) -> bool:
    if name == "contents":  # Gemini's word for messages, and anyone's for other things
        return not holds_messages(value)
    return re.fullmatch(r"[\w .:#-]{0,60}\d[\w.-]{0,60}", as_text(value), re.ASCII) is not None and not is_prose(value)


def _is_flat(row: Record) -> bool:
    return is_message(row.data) or any(name in row.fields for name in USER) or bool(turn_columns(tuple(row.fields)))


def _whole_dialogue(row: Record) -> Record | None:
    """None for a row that is only one turn or one message."""
    if not isinstance(row.data, dict) or row.get(*TURNS) is not None:
        return row
    if columns := turn_columns(tuple(row.fields)):
        return from_columns(row, columns)
    return None if _is_flat(row) else row


class _Groups:
    """The rows of each dialogue."""

    def __init__(self) -> None:
        self.members: dict[str | int, list[Record]] = {}
        self.whole: set[str | int] = set()
        self._current: str | int = 0
        self._has_ids = self._is_numbered = False

    def add(self, row: Record, *, is_whole: bool) -> None:
        if is_whole:
            self.members[-row.number] = [row]
            self.whole.add(-row.number)
            return
        if not self.members:
            self._has_ids = any(name in row.fields for name in ID)
            self._is_numbered = any(name in row.fields for name in _TURN_NUMBER)
        if self._has_ids:
            self._current = case_id(row) or self._current  # an id is often written on a dialogue's first row only
        elif not is_message(row.data) and (not self._is_numbered or _turn_number(row) == 1):
            self._current = row.number
        self.members.setdefault(self._current, []).append(row)


def _turn_number(row: Record) -> int:
    text = row.text(*_TURN_NUMBER) or ""
    match = re.fullmatch(r"[^\d/]*?(\d{1,6}(?:[.,]\d+)?(?:[eE]\+0?\d)?)\D*", text[:100])
    number = float(match[1].replace(",", ".")) if match else None
    if number is None or not number.is_integer():
        raise row.error(f"the turn number is {text[:40]!r}. Write 1, 2, 3 and so on.")
    return int(number)


def _in_turn_order(rows: list[Record]) -> list[Record]:
    ordered = sorted(rows, key=_turn_number)
    for earlier, row in pairwise(ordered):
        step = _turn_number(row) - _turn_number(earlier)
        if step > 1 or (step == 0 and not is_message(row.data)):
            fault = "is given twice" if step == 0 else f"follows turn {_turn_number(earlier)}"
            raise row.error(f"turn {_turn_number(row)} of this dialogue {fault}. Check the ids and the turn numbers.")
    return ordered


def _joined(rows: list[Record]) -> Record:
    if any(name in row.fields for row in rows for name in _TURN_NUMBER):
        rows = _in_turn_order(rows)
    shared: dict[str, Any] = {}
    turns = []
    for row in rows:
        is_a_message = is_message(row.data)
        if not is_a_message and not row.get(*USER):
            raise row.error("this row has no user text. Fill it in or remove the row.")
        turn = {}
        for name, value in row.fields.items():
            if is_blank(value) or name in _TURN_NUMBER:
                continue
            if name in _OF_A_TURN or (is_a_message and name in speakers.FIELDS):
                turn[name] = value if is_a_message or name == "tool_calls" else text_or_messages(row, value)
            elif as_text(shared.setdefault(name, value)) != as_text(value) and name not in ID:
                row.leave_out(LeftOut.FIELD, f"{name!r}, where a later row of a dialogue differs from its first")
        if is_a_message and not any(name in turn for name in speakers.SPEAKER):
            turn = row.data  # its speaker is told by other fields
        turns.append(turn)
    return rows[0].inner(shared | {"turns": turns})
