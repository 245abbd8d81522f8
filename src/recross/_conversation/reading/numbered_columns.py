"""A dialogue in one row, with a column for each turn: turn_1 and reference_1, question2, or pushback_1."""

import re
from functools import lru_cache
from typing import Any, NamedTuple

from recross._conversation.reading.fields import text_or_messages
from recross._reading.names import REPLY, USER
from recross._reading.omissions import LeftOut
from recross._reading.record import Record, is_blank

_FOLLOW_UP = ("pushback", "push_back", "follow_up", "followup", "follow_up_question", "rebuttal")
_NUMBERED = re.compile(r"(?P<before>[a-z_]*?)_?(?P<number>\d{1,4})(?:_(?P<after>[a-z_]+))?")


class Column(NamedTuple):
    name: str
    turn: int
    side: str
    """user or reference."""


@lru_cache(maxsize=64)
def turn_columns(names: tuple[str, ...]) -> list[Column]:
    """The turn that each column belongs to, if the row has more than one turn's."""
    numbered = [(name, *found) for name in names if (found := _numbered(name))]
    if not numbered:
        return []
    columns = []
    first_number = {side: min((n for _, n, s in numbered if s == side), default=2) for side in ("user", "reference")}
    follows_up = any(side == "follow_up" for _, _, side in numbered)
    plain = {
        side: next((n for n in words if n in names), None) for side, words in (("user", USER), ("reference", REPLY))
    }
    # `question` is the first turn before question2, and `response` the first reply before pushback_1's response_1.
    shifts = follows_up and plain["reference"] is not None and first_number["reference"] == 1
    for side, name in plain.items():
        if name and (first_number[side] > 1 or (side == "reference" and shifts)):
            columns.append(Column(name, 1, side))
    last_opening = max((n for _, n, side in numbered if side == "user"), default=1 if plain["user"] else 0)
    first_follow_up = min((n for _, n, side in numbered if side == "follow_up"), default=1)
    for name, number, side in numbered:
        if side == "follow_up":
            columns.append(Column(name, last_opening + 1 + number - first_follow_up, "user"))
        else:
            from_zero = follows_up and first_number[side] == 0 and side == "reference"
            columns.append(Column(name, number + (side == "reference" and shifts) + from_zero, side))
    return columns if any(column.side == "user" for column in columns) else []


def _numbered(name: str) -> tuple[int, str] | None:
    """turn_2, user2 and turn_2_user are (2, "user"), reference_2 is (2, "reference"), pushback is (1, "follow_up")."""
    if name in _FOLLOW_UP:
        return 1, "follow_up"
    match = _NUMBERED.fullmatch(name) if len(name) < 100 else None
    word = match and (match["after"] or match["before"]).removesuffix("_turn")
    if match and (word == "turn" or word in USER or word in REPLY or word in _FOLLOW_UP):
        return int(match["number"]), "reference" if word in REPLY else "follow_up" if word in _FOLLOW_UP else "user"
    return None


def from_columns(row: Record, columns: list[Column]) -> Record:
    turns: dict[int, dict[str, Any]] = {}
    asked = {column.turn for column in columns if column.side == "user"}
    last_asked, further_replies = max(asked), []
    for name, number, side in columns:
        if is_blank(value := row.fields[name]):
            continue
        if side == "reference" and number > last_asked and last_asked == 1:
            further_replies.append((number, row.text(name)))
            continue
        turn = turns.setdefault(number, {})
        if turn.get(side, value) != value:
            row.leave_out(LeftOut.FIELD, f"a second column for turn {number} beside {name!r}")
        turn[side] = text_or_messages(row, value)
    if further_replies and 1 in turns:
        replies = [row.inner(turns[1]).text("reference"), *(text for _, text in sorted(further_replies))]
        turns[1]["reference"] = "\n\n".join(filter(None, replies))
        row.leave_out(LeftOut.MESSAGE, "any user turns between the numbered replies, which are read as one reply")
    # A gap becomes an empty turn, which is refused with its number.
    numbers = range(min(1, *turns), max(turns) + 1) if turns else ()
    used = {column.name for column in columns}
    others = {name: value for name, value in row.fields.items() if name not in used}
    return row.inner(others | {"turns": [turns.get(number, {}) for number in numbers]})
