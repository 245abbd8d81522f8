"""Dialogues laid out flat: a column per turn, a row per turn, or a row per message."""

import re
from collections.abc import Iterator
from typing import Any

from recross._reading.record import Record
from recross._studies.dialogues.reading.message_lists import is_message

ID = ("id", "question_id", "dialogue_id", "conversation_id", "case", "case_id")
USER = ("user", "user_message", "human", "prompt", "question", "text", "message")
REPLY = ("reference", "bot", "assistant", "reply", "response", "answer")
_TURN_NUMBER = ("turn", "turn_number", "turn_no", "round")
_MESSAGE = ("role", "from", "speaker", "content", "value")
_NUMBERED = re.compile(r"(?P<before>[a-z_]*?)_?(?P<number>\d{1,4})(?:_(?P<after>[a-z_]+))?")


def gather(first: Record, rows: Iterator[Record]) -> Iterator[Record]:
    """One record with `turns` for each dialogue."""
    if any(_numbered_column(name) for name in first.fields):
        return (_from_columns(row) for row in rows)
    if is_message(first.data) or any(name in first.fields for name in USER):
        return _from_rows(first, rows)
    return rows


def case_id(record: Record) -> str:
    """pandas writes 7 as 7.0 in a column that has gaps."""
    given = record.text(*ID) or ""
    return given.removesuffix(".0") if re.fullmatch(r"\d+\.0", given) else given


def _numbered_column(name: str) -> tuple[int, str] | None:
    """turn_2, user2 and turn_2_user are (2, "user"); reference_2 is (2, "reference")."""
    match = _NUMBERED.fullmatch(name)
    word = match and (match["after"] or match["before"]).removesuffix("_turn")
    if match and (word == "turn" or word in USER or word in REPLY):
        return int(match["number"]), "reference" if word in REPLY else "user"
    return None


def _from_columns(row: Record) -> Record:
    turns: dict[int, dict[str, str]] = {}
    others = {}
    for name, value in row.fields.items():
        if not (column := _numbered_column(name)):
            others[name] = value
        elif text := row.text(name):
            turns.setdefault(column[0], {})[column[1]] = text
    # A gap becomes an empty turn, which is refused with its number.
    numbers = range(min(1, *turns), max(turns) + 1) if turns else ()
    return row.inner(others | {"turns": [turns.get(number, {}) for number in numbers]})


def _from_rows(first: Record, rows: Iterator[Record]) -> Iterator[Record]:
    has_ids = any(name in first.fields for name in ID)
    is_numbered = any(name in first.fields for name in _TURN_NUMBER)
    dialogues: dict[str | int, list[Record]] = {}
    current: str | int = 0
    for row in rows:
        if has_ids:
            current = case_id(row) or current  # an id is often written on a dialogue's first row only
        elif (_turn_number(row) == 1 and not is_message(row.data)) if is_numbered else not is_message(row.data):
            current = row.number
        dialogues.setdefault(current, []).append(row)
    for members in dialogues.values():
        yield _joined(_in_turn_order(members) if is_numbered else members)


def _turn_number(row: Record) -> int:
    text = row.text(*_TURN_NUMBER) or ""
    match = re.fullmatch(r"[^\d/]*?(\d{1,6}(?:[.,]\d+)?(?:[eE]\+0?\d)?)\D*", text)
    number = float(match[1].replace(",", ".")) if match else None
    if number is None or not number.is_integer():
        raise row.error(f"the turn number is {text[:40]!r}. Write 1, 2, 3 and so on.")
    return int(number)


def _in_turn_order(rows: list[Record]) -> list[Record]:
    ordered = sorted(rows, key=_turn_number)
    for earlier, row in zip(ordered, ordered[1:], strict=False):  # noqa: RUF007
        step = _turn_number(row) - _turn_number(earlier)
        if step > 1 or (step == 0 and not is_message(row.data)):
            fault = "is given twice" if step == 0 else f"follows turn {_turn_number(earlier)}"
            raise row.error(f"turn {_turn_number(row)} of this dialogue {fault}. Check the ids and the turn numbers.")
    return ordered


def _joined(rows: list[Record]) -> Record:
    of_a_turn = {*USER, *REPLY, *_TURN_NUMBER, *_MESSAGE}
    shared: dict[str, Any] = {}
    for row in rows:
        if not is_message(row.data) and not row.get(*USER):
            raise row.error("this row has no user text. Fill it in or remove the row.")
        for name in row.fields:
            if name not in of_a_turn and (value := row.get(name)) is not None:
                shared.setdefault(name, value)
    turns = [{name: value for name, value in row.fields.items() if name in of_a_turn} for row in rows]
    return rows[0].inner(shared | {"turns": turns})
