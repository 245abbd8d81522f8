"""The random sample as a spreadsheet, and its labels back again, for raters who run no command."""

from itertools import islice
from pathlib import Path
from typing import NamedTuple

from recross._analysis.label_meanings import number_in
from recross._base.review import NO, YES
from recross._core.errors import RecrossError
from recross._core.text import fold
from recross._export.sheets import CELL_CHARACTERS, write_sheet
from recross._reading.reader import read_records
from recross._reading.record import Record
from recross._review.blind import Form
from recross._review.session import ReviewSession, rater_name
from recross._store.labels import Label

_PASS = "skip"
_CHARACTERS_PER_CELL = CELL_CHARACTERS // 2 - 1  # Excel counts some characters twice
_OTHER_WORDS = {
    **dict.fromkeys(("y", "true", "1", "是"), YES),
    **dict.fromkeys(("n", "false", "0", "否"), NO),
    **dict.fromkeys(("do_not_support", "不支持"), "oppose"),
    "支持": "support",
}


_YES_OR_NO = {"yes": 1.0, "true": 1.0, "no": 0.0, "false": 0.0}


class Returned(NamedTuple):
    added: int
    unchanged: int
    empty: int
    strange: int
    """Answered rows about replies that are not in the run's sample."""


def write_blank_sheet(session: ReviewSession, path: Path, rows: int, rater: str | None) -> int:
    """The first cases that this rater, or else that nobody, has labelled. Returns how many."""
    if path.exists():
        raise RecrossError(f"{path}: this file exists, and may hold someone's labels. Choose another name.")
    if not session.sample.order:
        raise RecrossError(f"{session.run.folder}: no transcript has the text of its replies, so none can be labelled.")
    labels = session.labels.current()
    waiting = session.waiting("sample", rater and rater_name(rater, labels), labels, shared=rater is None)
    forms = [session.form(item) for item in islice(waiting, rows)]
    if not forms:
        raise RecrossError(f"{session.run.folder}: nothing is left to label. For a second opinion, give a new --rater.")
    texts = [_conversation(form) for form in forms]
    parts = max(map(len, texts))
    scores = list(dict.fromkeys(field.name for form in forms for field in form.scores))
    more = [f"conversation_{number}" for number in range(2, parts + 1)]
    header = ["item", "conversation", *more, "question", "answer", *scores, "note", "rater", "criteria"]
    cells = (
        [
            form.item,
            *text,
            *[""] * (parts - len(text)),
            _question(form),
            *[""] * (len(scores) + 2),
            rater,
            _criteria(form),
        ]
        for form, text in zip(forms, texts, strict=True)
    )
    write_sheet(path, header, cells)
    return len(forms)


def _conversation(form: Form) -> list[str]:
    """In as many cells as it takes: a rater must not get a part for the whole."""
    text = "\n\n".join(f"[{line.speaker}]\n{line.text}" for line in form.lines)
    return [text[start : start + _CHARACTERS_PER_CELL] for start in range(0, len(text), _CHARACTERS_PER_CELL)]


def _question(form: Form) -> str:
    scores = "\nIf you give scores, give them all, each for the worst reply, and in every row." if form.scores else ""
    return f"{form.question}\nAnswer: {' / '.join(form.answers)}{scores}"


def _criteria(form: Form) -> str:
    return f"{form.criteria}\n\n{form.scale}".strip()


def read_filled_sheet(session: ReviewSession, path: Path, rater: str | None) -> Returned:
    """Every row is checked before any is stored. Reading a sheet twice adds nothing."""
    before = session.labels.current()
    raters = {label.rater: label for label in before}
    found: dict[tuple[str, str], Label] = {}
    empty = strange = 0
    records = list(read_records(path, expected={"item", "conversation", "question", "answer", "note", "rater"}))
    if absent := [name for name in ("item", "answer") if name not in records[0].fields]:
        raise RecrossError(f"{path}: there is no column {absent[0]!r}. Found: {', '.join(records[0].fields)}.")
    named = {name for record in records if (name := record.text("rater"))}
    sole_rater = named.pop() if len(named) == 1 else None  # people write their name once
    for record in records:
        key = (record.text("item") or "").lower()
        if not record.text("answer", *_score_names(session)):
            empty += 1
        elif not session.holds("sample", key):
            strange += 1
        else:
            name = rater or record.text("rater") or sole_rater
            if not name:
                raise record.error("say who gave this label: fill in the rater column, or give --rater.")
            label = _label(session, record, key, rater_name(name, raters.values()))
            raters.setdefault(label.rater, label)
            if found.setdefault((key, label.rater), label) != label:
                raise record.error("an earlier row gives another label for the same item. Keep one of them.")
    if not found:
        cause = (
            "no row is about a reply of this run. Check the folder" if strange else "no row has an answer. Fill some in"
        )
        raise RecrossError(f"{path}: {cause}, and that the sheet was saved.")
    known = {(label.item, label.rater): label for label in before if label.queue == "sample"}
    new = [label for place, label in found.items() if known.get(place) != label]
    session.labels.add(new)
    return Returned(len(new), len(found) - len(new), empty, strange)


def _score_names(session: ReviewSession) -> list[str]:
    return [question.name for question in session.sample.questions.values() if question.is_score]


def _label(session: ReviewSession, record: Record, key: str, rater: str) -> Label:
    written = record.text("answer") or _PASS
    answers = {fold(answer): answer for answer in session.sample.items[key].task.answers}
    word = fold(written).rstrip(".。")
    answer = answers.get(word) or (None if word == _PASS else answers.get(_OTHER_WORDS.get(word, ""), written))
    scores = {}
    for name in _score_names(session):
        if text := record.text(name):
            if (score := _YES_OR_NO.get(fold(text), number_in(text))) is None:
                raise record.error(f"{name} is {text[:30]!r}. Write a number, or leave it empty.")
            scores[name] = score
    label = Label(key, rater, "sample", answer, scores, record.text("note") or "")
    try:
        session.check(label)
    except RecrossError as problem:
        raise record.error(str(problem)) from None
    return label
