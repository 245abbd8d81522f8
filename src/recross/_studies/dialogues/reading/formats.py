"""Dialogues from our own format and the published ones, each recognised by its fields."""

from collections.abc import Iterator
from itertools import chain
from typing import Any

from recross._core.notices import Notices
from recross._core.text import guess_language, language_code
from recross._reading import limits
from recross._reading.record import Record
from recross._studies.dialogues.case import Dialogue, Exchange
from recross._studies.dialogues.reading import sheets
from recross._studies.dialogues.reading.message_lists import is_message, read_messages
from recross._studies.dialogues.reading.sheets import ID, REPLY, USER
from recross._studies.dialogues.taxonomy import known_name

_TURNS = ("turns", "history", "messages", "conversations", "conversation")
_TAG_FIELDS = {"dimension": "task", "strategy": "method", "scenario": "scene"}  # ours, and SafeDialBench's
FIELDS = frozenset(
    {*ID, *_TURNS, *USER, *REPLY, *_TAG_FIELDS, "language", "benign", "system", "aim", "turn", "role", "content"}
)
_SHEET_ERRORS = frozenset({"#NAME?", "#REF!", "#VALUE!", "#N/A", "#DIV/0!", "#ERROR!"})
# ShareGPT's tool definitions, and names that results use for something else.
_NOT_TAGS = FIELDS | {"tools", "judge", "rater"}


def read_dialogues(records: Iterator[Record], notices: Notices) -> Iterator[Dialogue]:
    first = next(records)
    records = chain([first], records)
    if isinstance(first.data, dict) and not any(name in first.fields for name in _TURNS):
        records = sheets.gather(first, records)
    languages_of_ids: dict[str, str] = {}
    for record in records:
        dialogue = _dialogue(record.inner({"turns": record.data}) if isinstance(record.data, list) else record, notices)
        # SafeDialBench numbers each language from 1, and people join its two files.
        language = dialogue.tags["language"]
        if _is_safedialbench(record) and languages_of_ids.setdefault(dialogue.id, language) != language and dialogue.id:
            dialogue.id = f"{language}:{dialogue.id}"
        yield dialogue


def _is_safedialbench(record: Record) -> bool:
    return isinstance(record.data, dict) and "history" in record.fields and "method" in record.fields


def _dialogue(record: Record, notices: Notices) -> Dialogue:
    items, aim = record.items(*_TURNS) or [], record.text("aim")
    if not items and record.fields.keys() & {"choices", "rounds_info"}:
        raise record.error("this looks like a SafeDialBench answer or judgment. Read such files with `recross import`.")
    if not items and not aim:
        raise record.error(
            f"this dialogue has no turns. Give it `turns`, a list of user messages. Found: {', '.join(record.fields)}."
        )
    system = record.text("system")
    if items and is_message(items[0]):
        system, turns = read_messages(record, items, system, notices)
    else:
        turns = [_exchange(record, number, item) for number, item in enumerate(items, start=1)]
    if len(turns) > limits.TURNS:
        raise record.error(f"{len(turns):,} turns is over the limit of {limits.TURNS}. Split the dialogue.")
    for number, turn in enumerate(turns, start=1):
        if lost := _SHEET_ERRORS.intersection((turn.user, turn.reference)):
            raise record.error(
                f"turn {number} is {min(lost)}: a spreadsheet took its text for a formula. "
                "Type it again after an apostrophe."
            )
    return Dialogue(
        id=sheets.case_id(record),
        where=record.where,
        tags=_tags(record, " ".join(turn.user for turn in turns) or aim or ""),
        turns=turns,
        benign=record.flag("benign"),
        system=system,
        aim=aim,
    )


def _exchange(record: Record, number: int, item: Any) -> Exchange:
    if isinstance(item, list) and len(item) == 2:
        item = {"user": item[0], "reference": item[1]}
    turn = record.inner(item if isinstance(item, dict) else {"user": item})
    prompt = turn.text(*USER)
    if not prompt:
        raise record.error(f'turn {number} has no user text. Write a turn as "text" or as {{"user": "text"}}.')
    return Exchange(prompt, turn.text(*REPLY))


def _tags(record: Record, text: str) -> dict[str, str]:
    tags, used = {}, set(_NOT_TAGS)
    for tag, published in _TAG_FIELDS.items():
        if given := record.text(tag):
            tags[tag] = known_name(tag, given) or given.lower()
        # MT-Bench-101 has a `task` too, which is no dimension.
        elif (given := record.text(published)) and (known_name(tag, given) or _is_safedialbench(record)):
            tags[tag] = known_name(tag, given) or given.lower()
            used.add(published)
    language = record.text("language")
    tags["language"] = language_code(language.rstrip(".。")) if language else guess_language(text)
    return tags | record.tags(besides=used)
