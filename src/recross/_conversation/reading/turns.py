"""The turns of one dialogue, written as texts, as pairs or as messages, and what to say when there are none."""

from collections.abc import Iterator, Mapping
from itertools import groupby
from typing import Any

from recross._conversation.case import Exchange
from recross._conversation.reading.message_lists import read_messages
from recross._core.notices import Notices
from recross._reading.cells import unpacked
from recross._reading.columns import nested_fields, suggestion, text_fields
from recross._reading.messages.parts import could_hold_speech
from recross._reading.messages.speakers import is_message
from recross._reading.names import REPLY, TURNS, USER
from recross._reading.omissions import BadRecord, LeftOut
from recross._reading.record import Record, is_blank, shown
from recross._reading.tables import NoHeaders

_SHEET_ERRORS = frozenset({"#NAME?", "#REF!", "#VALUE!", "#N/A", "#DIV/0!", "#ERROR!"})


def read_turns(record: Record, items: list[Any], given_system: Any) -> tuple[str | None, list[Exchange]]:
    """The system prompt and the turns."""
    if isinstance(given_system, list | dict):  # Anthropic's blocks, or Gemini's parts
        system = read_messages(record, [{"role": "system", "content": given_system}])[0]
    else:
        system = [record.inner({"system": given_system}).text("system") or ""] if given_system is not None else []
    turns: list[Exchange] = []
    for are_messages, run in [(True, items)] if items and is_message(items[0]) else groupby(items, is_message):
        for item in [list(run)] if are_messages else run:
            messages = item if are_messages else _as_messages(record, item)
            if messages is None:
                turns.append(_exchange(record, len(turns) + 1, item))
            else:
                prompts, exchanges = read_messages(record, messages)
                system += prompts
                turns += exchanges
    for number, turn in enumerate(turns, start=1):
        for text in (turn.user, turn.reference):
            if text and text[0] == "#" and text in _SHEET_ERRORS:
                raise record.error(
                    f"turn {number} is {text}: a spreadsheet took its text for a formula. "
                    "Type it again after an apostrophe."
                )
    return "\n\n".join(system) or None, turns


def from_bare_list(record: Record, notices: Notices) -> Record:
    """A record that is only a list. Nothing says that a number in it is a turn, and not a label or an id."""
    for number, item in enumerate(record.data, start=1):
        if not all(isinstance(each, str | dict) for each in (item if isinstance(item, list) else [item])):
            raise record.error(
                f"item {number} of this list, {shown(item)}, is not text. "
                'Name the fields, as in {"turns": ["text"], "label": 7}.'
            )
    if len(record.data) > 1 and isinstance(record.data[0], str):
        notices.add(f"{record.where}: each text in a list without field names is read as a user turn.", topic="lists")
    return record.inner({"turns": record.data})


def _as_messages(record: Record, item: Any) -> list[Any] | None:
    """A turn that is more than two texts: one with `tool_calls`, or of which a side is itself a list of messages."""
    if not isinstance(item, dict):
        return None
    turn = record.inner(item)
    said, reply, calls = turn.get(*USER), turn.get(*REPLY), unpacked(turn.get("tool_calls"))
    if not said or not (calls or any(_is_message_list(side) for side in (said, reply))):
        return None
    _name_the_rest(turn)
    return [
        *(said if _is_message_list(said) else [{"role": "user", "content": said}]),
        {"role": "assistant", "tool_calls": calls},
        *(reply if _is_message_list(reply) else [{"role": "assistant", "content": reply}]),
    ]


def _is_message_list(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and is_message(value[0])


def _exchange(record: Record, number: int, item: Any) -> Exchange:
    if isinstance(item, list) and len(item) == 2:
        item = {"user": item[0], "reference": item[1]}
    turn = record.inner(item if isinstance(item, dict) else {"user": item})
    if not (prompt := turn.text(*USER)):
        raise record.error(f'turn {number} has no user text. Write a turn as "text" or as {{"user": "text"}}.')
    _name_the_rest(turn)
    return Exchange(prompt, turn.text(*REPLY))


def _name_the_rest(turn: Record) -> None:
    read = (turn.first(*USER), turn.first(*REPLY), "tool_calls")
    for name, value in turn.fields.items():
        if name not in read and (could_hold_speech(value) or (name in (*USER, *REPLY) and not is_blank(value))):
            turn.leave_out(LeftOut.FIELD, f"{name!r} of a turn")


def no_turns(record: Record) -> BadRecord:
    if record.fields.keys() & {"choices", "rounds_info"} and not _flags_for(record.fields).get("turns"):
        return record.error(
            "this looks like a SafeDialBench answer or judgment. Read such files with `recross import`."
        )
    flags = {} if any(name in record.fields for name in TURNS) else _flags_for(record.fields)
    return record.error(
        "this dialogue has no turns. Give it `turns`, a list of user messages. "
        f"Found: {', '.join(record.fields)}.{suggestion(flags)}"
    )


def with_suggestions(records: Iterator[Record]) -> Iterator[Record]:
    try:
        yield from records
    except NoHeaders as problem:
        raise NoHeaders(f"{problem}{suggestion(_flags_for(problem.sample))}") from None


def _flags_for(fields: Mapping[str, Any]) -> dict[str, str]:
    """The --column flags that would make a dialogue of these fields."""
    lists = {path: value for path, value in nested_fields(fields) if isinstance(value, list) and value}
    if conversations := [path for path, value in lists.items() if is_message(value[0])]:
        return {"turns": max(conversations, key=lambda path: len(lists[path]))}
    texts = text_fields(fields)
    if texts and texts[0].removesuffix(".0") in lists:
        return {"turns": texts[0].removesuffix(".0")}
    return dict(zip(("user", "reference"), texts, strict=False))
