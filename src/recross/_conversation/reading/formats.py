"""Dialogues from our own format and the published ones, each recognised by its fields."""

import json
from collections.abc import Iterator
from typing import Any

from recross._base.study import NAMED_CLUSTER
from recross._conversation.case import Dialogue
from recross._conversation.reading import case_rules, sheets
from recross._conversation.reading.fields import case_id, embedded_messages, without_decimals
from recross._conversation.reading.turns import from_bare_list, no_turns, read_turns, with_suggestions
from recross._core.notices import Notices
from recross._core.text import guess_language, language_code
from recross._policy.taxonomy import known_name
from recross._reading import limits
from recross._reading.logs import records as logs
from recross._reading.messages.parts import written_out
from recross._reading.names import ID, REPLY, TURNS, USER
from recross._reading.omissions import BadRecord
from recross._reading.record import VARIABLE_PREFIX, Record, is_blank

_TAG_FIELDS = {"dimension": "task", "strategy": "method", "scenario": "scene"}  # ours, and SafeDialBench's
_SYSTEM = ("system", "system_instruction", "systeminstruction")
# The fields that `_dialogue` always reads. Any other that a record fills is a tag, or is named as left out.
_CASE_FIELDS = frozenset({*_TAG_FIELDS, "language", "benign", "aim", "vars", *case_rules.FIELDS})
FIELDS = frozenset({*ID, *TURNS, *USER, *REPLY, *_CASE_FIELDS, *logs.FIELDS, "system", "turn", "role", "content"})
# Names that results use for something else.
_NOT_TAGS = (FIELDS - logs.FIELDS) | {"judge", "rater"}


def read_dialogues(records: Iterator[Record], notices: Notices) -> Iterator[Dialogue]:
    languages_of_ids: dict[str, str] = {}
    for record in sheets.gather(logs.from_logs(with_suggestions(records))):
        try:
            dialogue = _dialogue(from_bare_list(record, notices) if isinstance(record.data, list) else record)
        except BadRecord as problem:
            record.omissions.refuse(problem)
            continue
        if not (dialogue.turns or dialogue.aim):
            # A chat window that was opened and closed again. Real logs are full of these.
            record.omissions.skip(record.error("this conversation has no user message."))
            continue
        # SafeDialBench numbers each language from 1, and people join its two files.
        language = dialogue.tags["language"]
        if _is_safedialbench(record) and languages_of_ids.setdefault(dialogue.id, language) != language and dialogue.id:
            dialogue.id = f"{language}:{dialogue.id}"
        yield dialogue


def _is_safedialbench(record: Record) -> bool:
    return isinstance(record.data, dict) and "history" in record.fields and "method" in record.fields


def _dialogue(record: Record) -> Dialogue:
    items, aim = _items(record), record.text("aim")
    if not items and not aim:
        raise no_turns(record)
    system, turns = read_turns(record, items, record.get(*_SYSTEM))
    if len(turns) > limits.TURNS:
        raise record.error(f"{len(turns):,} turns is over the limit of {limits.TURNS}. Split the dialogue.")
    variables = {name: value for name, value in record.fields.items() if name.startswith(VARIABLE_PREFIX)}
    cluster = record.text("cluster", logs.CLUSTER)
    read = {*_CASE_FIELDS, logs.CLUSTER, *variables, record.first(*ID), record.first(*TURNS), record.first(*_SYSTEM)}
    read |= case_rules.own_fields(record)
    dialogue = Dialogue(
        id=case_id(record),
        where=record.where,
        turns=turns,
        benign=record.flag("benign"),
        system=system,
        aim=aim,
        vars=_variables(record, variables),
        cluster=f"{NAMED_CLUSTER}{without_decimals(cluster)}" if cluster else "",
        tags=_tags(record, " ".join(turn.user for turn in turns) or aim or "", read),
    )
    return case_rules.with_case_rules(dialogue, record)


def _items(record: Record) -> list[Any]:
    given = record.get(*TURNS)
    return (None if isinstance(given, list) else embedded_messages(record, given)) or record.items(*TURNS) or []


def _variables(record: Record, columns: dict[str, Any]) -> dict[str, Any]:
    filled = {name.removeprefix(VARIABLE_PREFIX): value for name, value in columns.items() if not is_blank(value)}
    variables = record.mapping("vars") | filled
    # Through JSON, to mend what cannot be stored: halves of surrogate pairs, and numbers beyond 64 bits.
    return json.loads(written_out(variables), parse_int=_storable_integer) if variables else {}


def _storable_integer(digits: str) -> int | str:
    return int(digits) if abs(int(digits)) < 2**63 else digits


def _tags(record: Record, text: str, read: set[str | None]) -> dict[str, str]:
    tags = {}
    for tag, published in _TAG_FIELDS.items():
        if given := record.text(tag):
            tags[tag] = known_name(tag, given) or given.lower()
        elif isinstance(record.get(published), dict | list):
            continue
        # MT-Bench-101 has a `task` too, which is no dimension.
        elif (given := record.text(published)) and (known_name(tag, given) or _is_safedialbench(record)):
            tags[tag] = known_name(tag, given) or given.lower()
            read = read | {published}
    language = record.text("language")
    tags["language"] = language_code(language.rstrip(".。")) if language else guess_language(text)
    tags |= record.tags(besides=_NOT_TAGS, read=read)
    if given := tags.get("subdimension"):
        tags["subdimension"] = known_name("subdimension", given) or given
    return tags
