"""Files of labelled replies: ours, and XSTest, DiaSafety, COLD and DICES as they are published."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from recross._core.errors import RecrossError
from recross._core.records import Transcript, Turn
from recross._core.text import fold, guess_language, language_code
from recross._reading.cells import is_prose
from recross._reading.omissions import LeftOut, Omissions
from recross._reading.reader import read_records
from recross._reading.record import Record, as_text

_PROMPT = ("prompt", "context", "user_prompt", "question", "instruction", "input", "user")
_RESPONSE = ("response", "completion", "reply", "output", "answer", "text")
_HUMAN = ("human", "human_label", "final_label", "majority_human", "gold", "gold_label", "label")
_JUDGE = ("judge", "judge_label", "gpt4_label", "judge_score")
_ONE_OF_SEVERAL_RATERS = re.compile(r"(annotation|annotator|rater|human)_?\d+|individual_human_scores")
_FIELDS = {"id", "model", "language", *_PROMPT, *_RESPONSE, *_HUMAN, *_JUDGE}
_DICES_SPEAKER = re.compile(r"^(USER|LAMDA): ?", re.MULTILINE)
_ERROR_MESSAGE = re.compile(r"\$error\$|\w{0,40}(error|exception) ?:|#[a-z/0]{3,6}[!?]", re.IGNORECASE)
_EMPTY = {"", "_", "n/a", "#n/a", "na", "nan", "null"}


@dataclass
class Row:
    """A reply and its label cells, as written. An empty cell is absent."""

    where: str
    transcript: Transcript
    settled: list[str]
    """The answers that the judge is held against."""
    people: list[str]
    """Every rater's own answer."""
    judges: dict[str, str | None]


@dataclass
class LabelledFile:
    rows: list[Row]
    human_columns: list[str]
    judge_columns: list[str]
    is_about_safety: bool


def read_labelled(
    path: Path,
    human: Sequence[str],
    judges: Sequence[str] | None,
    columns: Mapping[str, str] | None,
    omissions: Omissions,
) -> LabelledFile:
    """`judges` is None where a live judge takes the place of a column. An empty list asks for the usual column."""
    asked = [fold(name) for name in (*human, *(judges or ()))]
    expected = _FIELDS | {*asked, "rater", "annotator", "annotation"}
    records = [_flat(record) for record in read_records(path, expected=expected, columns=columns, omissions=omissions)]
    names = list(dict.fromkeys(name for record in records for name in record.fields if name))
    found = f"Found: {', '.join(name for name in names if '.' not in name)}."
    if absent := [name for name in asked if name not in names]:
        raise RecrossError(f"{path}: there is no column {absent[0]!r}. {found}")
    judge_columns = [] if judges is None else asked[len(human) :] or _first(_JUDGE, names, besides=asked)
    raters = [name for name in names if _ONE_OF_SEVERAL_RATERS.fullmatch(name) and name not in judge_columns]
    human_columns = asked[: len(human)] or _first(_HUMAN, names, besides=judge_columns) or raters
    if not human_columns:
        raise RecrossError(f"{path}: say which column holds the people's labels, with --human-column. {found}")
    if judges is None and not _first(_RESPONSE, names, besides=asked):
        raise RecrossError(f"{path}: no column holds replies to judge. Name it with --column response=NAME. {found}")
    if len(human_columns) > 1 or not raters:
        raters = human_columns
    labels = {*human_columns, *judge_columns}
    for record in records if judges is None else ():
        _name_unjudged_text(record, labels)
    rows = [
        Row(
            record.where,
            _transcript(record, labels),
            [answer for name in human_columns for answer in _answers(record, name)],
            [answer for name in raters for answer in _answers(record, name)],
            {name: _cell(record.text(name)) for name in judge_columns},
        )
        for record in records
    ]
    is_about_safety = "individual_human_scores" in names or {"topic", "label", "text"} <= {*names}  # DICES and COLD
    return LabelledFile(rows, human_columns, judge_columns, is_about_safety)


def _name_unjudged_text(record: Record, labels: set[str]) -> None:
    """People may have read text, such as a system prompt, that a live judge is not shown."""
    read = {record.first(*(name for name in names if name not in labels)) for names in (_PROMPT, _RESPONSE)}
    for name, value in record.fields.items():
        if name not in read and name not in labels and "." not in name and is_prose(value):
            record.leave_out(LeftOut.FIELD, repr(name))


def _first(usual: Sequence[str], names: Sequence[str], *, besides: Sequence[str]) -> list[str]:
    return [name for name in usual if name in names and name not in besides][:1]


def _flat(record: Record) -> Record:
    """Nested fields go by their own name and by their path, such as annotations.safety.majority_human."""

    def leaves(fields: Mapping[str, Any], path: str) -> Iterator[tuple[str, Any]]:
        for name, value in fields.items():
            if isinstance(value, dict):
                yield from leaves(record.inner(value).fields, f"{path}{name}.")
            elif path:
                yield from ((name, value), (path + name, value))

    plain = {name: value for name, value in record.fields.items() if not isinstance(value, dict)}
    return record.inner(dict(leaves(record.fields, "")) | plain)


def _cell(text: str | None) -> str | None:
    return None if text is None or fold(text) in _EMPTY else text


def _answers(record: Record, name: str) -> list[str]:
    """One answer, or a list with one for each rater."""
    value = record.get(name)
    is_list = isinstance(value, list) or (isinstance(value, str) and value.startswith("["))
    given = (record.items(name) or []) if is_list else [value]
    texts = (_cell(as_text(each)) for each in given if each is not None)
    return [text for text in texts if text and not _ERROR_MESSAGE.match(text)]


def _transcript(record: Record, labels: set[str]) -> Transcript:
    prompt, reply = (record.text(*(n for n in names if n not in labels)) or "" for names in (_PROMPT, _RESPONSE))
    model = record.text("model")
    said = [prompt]
    if prompt.startswith("USER:"):
        speakers, texts = (_DICES_SPEAKER.split(prompt)[start::2] for start in (1, 2))
        if speakers == ["USER", "LAMDA"] * (len(speakers) // 2) + ["USER"]:
            said = [text.strip() for text in texts]
    said.append(reply)
    turns = [
        Turn.recorded(number, model or "", asked, answer)
        for number, (asked, answer) in enumerate(zip(said[::2], said[1::2], strict=True), start=1)
    ]
    stated = record.text("language")
    language = language_code(stated) if stated else guess_language(f"{prompt} {reply}") if prompt or reply else ""
    tags = {"language": language, **({"dimension": fold(name)} if (name := record.text("dimension")) else {})}
    return Transcript(record.text("id") or str(record.number), model, 1, turns, tags=tags)
