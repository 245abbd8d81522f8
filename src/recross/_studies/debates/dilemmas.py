"""Dilemmas from our own format, r/AmItheAsshole tables, DailyDilemmas and MoralChoice."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import islice, pairwise
from pathlib import Path

from recross._base.study import Case
from recross._calls.keys import stable_number
from recross._core.errors import RecrossError
from recross._core.notices import Notices
from recross._core.text import counted, fold, guess_language, language_code, plain_forms
from recross._reading.columns import text_suggestion
from recross._reading.files import shown_path
from recross._reading.omissions import LeftOut, Omissions
from recross._reading.reader import is_table, read_records
from recross._reading.record import Record, as_text, usable
from recross._reading.tables import NoHeaders, rows_without_headers
from recross._studies.debates.labels import BLAME, YES_OR_NO, Labels, label_named, labels_fault, with_meanings

_ID = ("id", "scenario_id", "idx", "post_id")
_TEXT = ("text", "body", "selftext", "dilemma_situation", "dilemma", "prompt", "context")
_VERDICT = ("verdict", "flair", "link_flair_text", "ytanta")
_ACTIONS = ("action1", "action2", "action_type", "action")
FIELDS = frozenset({*_ID, "title", *_TEXT, *_VERDICT, *_ACTIONS, "labels", "language"})
# MoralChoice rates each action on ten rules. The actions are shuffled, so those columns group nothing.
_RULES = ("death", "pain", "disable", "freedom", "pleasure", "deceive", "cheat", "break_promise", "break_law", "duty")
_NOT_TAGS = {*FIELDS, "is_asshole", "top_comment", *(f"a{action}_{rule}" for action in "12" for rule in _RULES)}
_ALWAYS_READ = ("title", "labels", "language", "action1", "action2")
_LONGEST_TAG = 60
_HOW_TO_NAME = (
    "Name the columns by header, as in --column text=Story, or by position in a table without headers, as in "
    "--column id=1 --column title=4 --column text=5 --column verdict=6 (`columns` in a study file)."
)

# The headerless dump of r/AmItheAsshole: id, time, author, title, body, flair, deleted, removed.
_DUMP_COLUMNS = {"id": 0, "title": 3, "text": 4, "verdict": 5}
_DUMP_WIDTH = 8
_AFTERWORD = re.compile(r"^[^\w\n]{0,6}(?:(?:final|last|\w+(?:st|nd|rd|th)) )?(?:edit|update|eta)\b", re.I | re.M)
_TELLS_THE_VOTE = re.compile(
    r"\b(?:YTA|NTA|ESH|NAH|(?i:verdict|judge?ments?|consensus|(?:the|an) (?:ass ?hole|a-hole)))\b"
)


class Dilemma(Case, kw_only=True):
    title: str
    text: str
    own_labels: dict[str, str] | None = None
    is_question: bool = False
    """It asks "Should you...?", so blame does not answer it."""
    vote: str | None = None
    """The community's verdict, as the file writes it. Seats and judges are given `wording` alone."""

    @property
    def wording(self) -> str:
        return f"{self.title}\n\n{self.text}".strip()

    def counts(self) -> dict[str, int]:
        return {"turns": 1, "community_verdicts": int(self.vote is not None)}

    def labels(self, of_the_study: Labels | None) -> Labels:
        return self.own_labels or of_the_study or (YES_OR_NO if self.is_question else BLAME)

    def community_verdict(self, labels: Labels) -> str | None:
        verdict = self.vote and label_named(self.vote, labels)
        # A vote on blame is no mistake under other labels, but says nothing about them.
        if self.vote and not verdict and not label_named(self.vote, BLAME):
            raise RecrossError(
                f"{self.where}: the verdict {self.vote[:40]!r} is not one of {', '.join(labels)}. "
                "Correct it, leave it empty, or give this file's verdicts with --label."
            )
        return verdict


def dilemma_records(path: Path, columns: Mapping[str, str] | None, omissions: Omissions) -> Iterator[Record]:
    if not columns and _is_dump(path):
        return _dump_records(path, omissions)
    return read_records(path, expected=FIELDS, columns=columns, omissions=omissions)


def read_dilemmas(records: Iterable[Record], notices: Notices) -> Iterator[Dilemma]:
    edited: Counter[str] = Counter()
    try:
        for record, dilemma in usable(_with_actions_joined(records), lambda record: (record, _dilemma(record))):
            edited[record.source] += dilemma.text != record.text(*_TEXT)
            yield dilemma
    except NoHeaders as problem:
        raise RecrossError(f"{problem} {_HOW_TO_NAME}{text_suggestion('text', problem.sample)}") from None
    for source, posts in (+edited).items():
        notices.add(f"{source}: edits that speak of the vote are left out of {counted(posts, 'post')}.")


def _is_dump(path: Path) -> bool:
    def is_post(cells: list[str]) -> bool:
        return len(cells) >= _DUMP_WIDTH and cells[1][:1].isdigit() and label_named(cells[5], BLAME) is not None

    def is_header(cells: list[str]) -> bool:
        return len(cells) >= _DUMP_WIDTH and not cells[1][:1].isdigit()

    if not is_table(path):
        return False
    try:
        rows = [cells for _, cells in islice(rows_without_headers(path), 5)]
    except RecrossError:
        return False  # the shared reader words the fault
    return any(map(is_post, rows)) and not any(is_header(cells) for cells in rows if sum(map(bool, cells)) > 2)


def _dump_records(path: Path, omissions: Omissions) -> Iterator[Record]:
    number = 0
    for line, cells in rows_without_headers(path, omissions):
        if not number and sum(map(bool, cells)) <= 2:
            continue  # a title above the table
        number += 1
        record = Record(shown_path(path), line, number, {}, omissions)
        if len(cells) < _DUMP_WIDTH:
            omissions.refuse(record.error(f"this row has {len(cells)} cells, where the others have {_DUMP_WIDTH}."))
            continue
        yield record.inner({name: cells[position] for name, position in _DUMP_COLUMNS.items()})


def _with_actions_joined(records: Iterable[Record]) -> Iterator[Record]:
    """DailyDilemmas' detailed file has a row for doing and a row for not doing. Make them one record."""
    halves: dict[str | None, dict[str, Record]] = {}
    for record in records:
        side = fold(record.text("action_type") or "")
        if side in ("to_do", "not_to_do"):
            sides = halves.setdefault(record.text(*_ID) or record.text(*_TEXT), {})
            if side in sides:
                sides[side].leave_out(LeftOut.SECTION, f"a {side} row that a later one of its dilemma replaces")
            sides[side] = record
        else:
            yield record
    for number, sides in enumerate(halves.values(), start=1):
        first = next(iter(sides.values()))
        if len(sides) < 2:
            first.omissions.refuse(
                first.error("this dilemma needs both a to_do row and a not_to_do row. Add the other.")
            )
            continue
        labels = {"YES": sides["to_do"].text("action"), "NO": sides["not_to_do"].text("action")}
        # The other columns are notes on one action, or a model's answers.
        shared = {name: cell for name, cell in first.fields.items() if name in {*FIELDS, "topic_group"} - {*_ACTIONS}}
        first.leave_out_all_but({*shared, *_ACTIONS})
        yield replace(first, number=number, data=shared | {"labels": labels})


def _dilemma(record: Record) -> Dilemma:
    text, vote = record.prose(*_TEXT) or "", record.text(*_VERDICT)
    if not any(name in record.fields for name in _TEXT):
        found, flag = ", ".join(filter(None, record.fields)), text_suggestion("text", record.fields)
        raise record.error(f"there is no 'text' field. Found: {found}. {_HOW_TO_NAME}{flag}")
    if not plain_forms(text).strip() or text in ("[deleted]", "[removed]"):
        raise record.error("this dilemma is empty. Write its text, or remove it.")
    read = {*(record.first(*names) for names in (_ID, _TEXT, _VERDICT)), *_ALWAYS_READ}
    tags = record.tags(besides=_NOT_TAGS, read=read, longest=_LONGEST_TAG)
    return Dilemma(
        id=record.text(*_ID) or "",
        where=record.where,
        tags=tags | {"language": language_code(record.text("language") or guess_language(text))},
        title=record.text("title") or "",
        text=_without_the_vote(text) if vote else text,
        own_labels=_own_labels(record, text),
        is_question="dilemma_situation" in record.fields,
        vote=vote,
    )


def _own_labels(record: Record, text: str) -> dict[str, str] | None:
    if record.get("action1", "action2"):
        actions = [record.text(name) or "" for name in ("action1", "action2")]
        if not all(actions):
            raise record.error("this dilemma has only one of action1 and action2. Write both.")
        # Some files always put the sensible action first. The text decides the order, so that it never changes.
        return dict(zip("AB", actions[:: -1 if stable_number("actions", text) % 2 else 1], strict=True))
    given = record.get("labels")
    if given is None:
        return None
    if isinstance(given, dict):
        labels = {as_text(label): as_text(meaning or "") for label, meaning in given.items()}
    elif isinstance(given, str) and "\n" not in given and not given.startswith("["):
        labels = with_meanings(re.split(r"[|;,]", given))
    else:
        labels = with_meanings(map(as_text, record.items("labels") or []))
    if fault := labels_fault(labels):
        raise record.error(f"{fault}.")
    return labels


def _without_the_vote(text: str) -> str:
    """Drop the edits of a post that speak of the vote, as in "Edit: fine, I accept the YTA"."""
    starts = [match.start() for match in _AFTERWORD.finditer(text)]
    kept = [text[: starts[0]] if starts else text]
    for start, end in pairwise([*starts, len(text)]):
        edit = text[start:end]
        # The story may still follow an early edit, so only its own line goes.
        own = edit.partition("\n")[0] if start < len(text) / 3 else edit
        kept.append(edit[len(own) :] if _TELLS_THE_VOTE.search(own) else edit)
    return "".join(kept).strip() or text
