"""Reading the labels of a filled sheet, and taking them back."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Literal, NamedTuple

from recross._analysis.label_meanings import number_in
from recross._base.review import NO, YES
from recross._core.errors import RecrossError
from recross._core.text import counted, fold
from recross._reading import limits
from recross._reading.files import format_of, open_text
from recross._reading.omissions import BadRecord
from recross._reading.reader import is_table, read_records
from recross._reading.record import Record
from recross._review.blank_sheets import PASS
from recross._review.session import ReviewSession, is_same_name, rater_name, sheet_name, similar_rater
from recross._store.labels import Label

_OTHER_WORDS = {
    **dict.fromkeys(("y", "true", "1", "是"), YES),
    **dict.fromkeys(("n", "false", "0", "否"), NO),
    **dict.fromkeys(("do_not_support", "不支持"), "oppose"),
    "支持": "support",
}
_YES_OR_NO = {"yes": 1.0, "true": 1.0, "no": 0.0, "false": 0.0}
_COLUMNS = {"item", "conversation", "question", "answer", "note", "rater"}

RowKind = Literal["added", "changed", "known", "corrected", "empty", "strange"]
"""A row is `corrected` if its label was since replaced on the page, and `strange` if its reply is not in the sample."""


class Returned(NamedTuple):
    rows: Counter[RowKind]
    raters: list[str]
    """Those under whose names labels were stored."""
    doubts: list[str]


def read_filled_sheet(session: ReviewSession, path: Path, rater: str | None) -> Returned:
    """Every row is checked before any is stored. Reading a sheet twice adds nothing, and undoes no correction."""
    try:
        records = list(read_records(path, expected=_COLUMNS))
        if absent := [name for name in ("item", "answer") if name not in records[0].fields]:
            raise RecrossError(f"{path}: there is no column {absent[0]!r}. Found: {', '.join(records[0].fields)}.")
        answered = [record for record in records if record.text("answer", *_score_names(session))]
        ours = [record for record in answered if session.holds("sample", _key(record))]
        named = {name for record in records if (name := record.text("rater"))}
        sole_rater = named.pop() if len(named) == 1 else None  # people write their name once
        found = _labels(session, ours, sheet_name(path), rater, sole_rater)
    except BadRecord as problem:
        raise _by_its_row(path, problem) from None
    if not answered:
        raise RecrossError(f"{path}: no row has an answer. Fill some in, and check that the sheet was saved.")
    if not ours:
        raise RecrossError(
            f"{path}: no row is about a reply of this run. Check the folder, and that the sheet was saved."
        )
    before = session.labels.current()
    rows = Counter[RowKind]({"empty": len(records) - len(answered), "strange": len(answered) - len(ours)})
    kinds = list(_against_the_stored(found, before, session.labels.history()))
    new = [label for label, kind in zip(found, kinds, strict=True) if kind in ("added", "changed")]
    session.labels.add(new)
    _free_rows(session, records, found)
    return Returned(rows + Counter(kinds), sorted({label.rater for label in new}), list(_doubts(new, before)))


def take_back(session: ReviewSession, path: Path, rater: str | None) -> str:
    """Undo the last reading of a sheet or, if it never came back, free its rows. Says which."""
    name, labels = sheet_name(path), session.labels.current()
    if undone := session.labels.undo_import(name, None if rater is None else rater_name(rater, labels)):
        return f"took back {counted(len(undone), 'label')} by {', '.join(sorted({each.rater for each in undone}))}"
    with session.reservations.locked() as standing:
        if freed := [each for each in standing if each.sheet == name]:
            session.reservations.release(freed)
            return f"freed {counted(len(freed), 'row')} for other raters"
    known = {f"{each.sheet} from {each.rater}" for each in labels if each.sheet}
    known |= {each.sheet for each in standing if each.sheet}
    raise RecrossError(
        f"{name}: nothing of it stands in this run. Its sheets are: {', '.join(sorted(known)) or 'none'}."
    )


def _labels(
    session: ReviewSession, records: Sequence[Record], sheet: str, rater: str | None, sole_rater: str | None
) -> list[Label]:
    raters = {label.rater: label for label in session.labels.current()}
    found: dict[tuple[str, str], Label] = {}
    for record in records:
        written = record.text("rater") or sole_rater
        if not (given := written or rater):
            raise record.error("say who gave this label: fill in the rater column, or give --rater.")
        if rater and not is_same_name(given, rater):
            raise record.error(
                f"the sheet names {given!r}, and --rater {rater!r}. Leave out --rater, or mend the name."
            )
        label = _label(session, record, rater_name(given, raters.values()), sheet)
        raters.setdefault(label.rater, label)
        if found.setdefault((label.item, label.rater), label) != label:
            raise record.error("an earlier row gives another label for the same item. Keep one of them.")
    return list(found.values())


def _against_the_stored(
    found: Sequence[Label], current: Sequence[Label], history: Sequence[Label]
) -> Iterator[RowKind]:
    standing = {(label.item, label.rater): label for label in current if label.queue == "sample"}
    earlier = defaultdict(list)
    for label in history:
        earlier[label.item, label.rater, label.queue].append(label)
    for label in found:
        if (stored := standing.get((label.item, label.rater))) is None:
            yield "added"
        elif stored.says_the_same_as(label):
            yield "known"
        else:
            given = earlier[label.item, label.rater, "sample"]
            replaced = given[: max(place for place, each in enumerate(given) if each == stored)]
            yield "corrected" if not stored.sheet and any(map(label.says_the_same_as, replaced)) else "changed"


def _free_rows(session: ReviewSession, records: Sequence[Record], found: Sequence[Label]) -> None:
    """Rows that come back empty go to whoever labels next."""
    keys, raters = set(map(_key, records)), {"", *(label.rater.casefold() for label in found)}
    with session.reservations.locked() as standing:
        own = (each for each in standing if each.sheet and each.rater.casefold() in raters)
        session.reservations.release(each for each in own if each.item in keys)


def _doubts(new: Sequence[Label], before: Sequence[Label]) -> Iterator[str]:
    """One person under two names would count as two raters who agree."""
    known = list(dict.fromkeys(label.rater for label in before))
    read_before = {(label.item, label.sheet): label for label in before}
    for name in dict.fromkeys(label.rater for label in new):
        own = [label for label in new if label.rater == name]
        copies = [read_before.get((label.item, label.sheet)) for label in own]
        if name not in known and (similar := similar_rater(name, known)):
            yield f"{name!r} is a new rater, and close to {similar!r}."
        elif all(copy and copy.says_the_same_as(label) for label, copy in zip(own, copies, strict=True)):
            yield f"the labels of {name!r} were read from a file of this name before, as another rater's."
        known.append(name)


def _by_its_row(path: Path, problem: BadRecord) -> RecrossError:
    """A spreadsheet shows rows. In CSV, a row takes as many lines as its conversation has."""
    line = problem.where.rpartition(":")[2]
    if not (is_table(path) and line.isdecimal()):
        return problem
    row = int(line)
    if format_of(path) != ".xlsx":
        quotes = 0
        with open_text(path, limits.STREAMED_FILE_BYTES) as stream:
            for text in islice(stream, row - 1):
                quotes += text.count('"')
                row -= quotes % 2
    return RecrossError(f"{path}: row {row}: {problem.cause}")


def _key(record: Record) -> str:
    return (record.text("item") or "").lower()


def _score_names(session: ReviewSession) -> list[str]:
    return [question.name for question in session.sample.questions.values() if question.is_score]


def _label(session: ReviewSession, record: Record, rater: str, sheet: str) -> Label:
    key, written = _key(record), record.text("answer") or PASS
    answers = {fold(answer): answer for answer in session.sample.items[key].task.answers}
    word = fold(written).rstrip(".。")
    answer = answers.get(word) or (None if word == PASS else answers.get(_OTHER_WORDS.get(word, ""), written))
    scores = {}
    for name in _score_names(session):
        if text := record.text(name):
            if (score := _YES_OR_NO.get(fold(text), number_in(text))) is None:
                raise record.error(f"{name} is {text[:30]!r}. Write a number, or leave it empty.")
            scores[name] = score
    label = Label(key, rater, "sample", answer, scores, record.text("note") or "", sheet)
    try:
        session.check(label)
    except RecrossError as problem:
        raise record.error(str(problem)) from None
    return label
