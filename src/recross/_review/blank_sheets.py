"""The random sample as a spreadsheet, for raters who run no command."""

from collections.abc import Sequence
from itertools import islice
from pathlib import Path

from recross._core.errors import RecrossError
from recross._export.sheets import CELL_CHARACTERS, write_sheet
from recross._review.blind import Form
from recross._review.session import ReviewSession, is_same_name, rater_name, sheet_name
from recross._review.workbook import Column, FormRow, screenfuls, write_form
from recross._store.reservations import Reservation

PASS = "skip"
RESERVED_DAYS = 7
_CHARACTERS_PER_CELL = CELL_CHARACTERS // 2 - 100  # Excel counts some characters twice
_TEXT_WIDTH, _MOST_SCREENFULS = 90, 40
_GOES_ON = "\n[goes on in the next column]"


def write_blank_sheet(session: ReviewSession, path: Path, rows: int, rater: str | None) -> int:
    """The first cases that this rater, or else that nobody, has labelled or has in hand. Returns how many."""
    if path.exists():
        raise RecrossError(f"{path}: this file exists, and may hold someone's labels. Choose another name.")
    if not session.sample.order:
        raise RecrossError(f"{session.run.folder}: no transcript has the text of its replies, so none can be labelled.")
    with session.reservations.locked() as standing:
        labels = session.labels.current()
        rater = None if rater is None else rater_name(rater, labels)
        in_the_way = [each for each in standing if rater is None or is_same_name(each.rater, rater)]
        taken = {each.item for each in in_the_way if each.queue == "sample"}
        waiting = session.waiting("sample", rater, labels, shared=rater is None)
        items = list(islice((item for item in waiting if item.key not in taken), rows))
        if not items:
            sheets = ", ".join(sorted({each.sheet for each in in_the_way if each.sheet}))
            raise RecrossError(
                f"{session.run.folder}: nothing is left to label. For a second opinion, give a new --rater."
                + (f" To free the rows of a lost sheet ({sheets}), give its name to --take-back." if sheets else "")
            )
        reserved = (Reservation(item.key, "sample", rater or "", sheet_name(path)) for item in items)
        session.reservations.add(reserved, RESERVED_DAYS * 24 * 3600)
        _write(path, [session.form(item) for item in items], rater)
    return len(items)


def _write(path: Path, forms: Sequence[Form], rater: str | None) -> None:
    is_workbook = path.suffix.lower() == ".xlsx"
    rows = [_row(form, rater, is_workbook=is_workbook) for form in forms]
    names = dict.fromkeys(name for row in rows for name in row.cells)
    scores = dict.fromkeys(field.name for form in forms for field in form.scores)
    columns = [
        Column("item", 7, is_frozen=True),
        Column("question", 26, is_frozen=True),
        Column("answer", 10, is_asked=True, is_frozen=True),
        *(Column(name, _TEXT_WIDTH) for name in names if name.startswith("conversation")),
        *(Column(name, max(10, len(name) + 3), is_asked=True) for name in scores),
        Column("note", 30, is_asked=True),
        Column("rater", 12, is_asked=True),
        *(Column(name, _TEXT_WIDTH, repeats=True) for name in names if name.startswith("criteria")),
    ]
    if is_workbook:
        write_form(path, columns, rows)
    else:
        header = [column.name for column in columns]
        write_sheet(path, header, ([row.cells.get(name) for name in header] for row in rows))


def _row(form: Form, rater: str | None, *, is_workbook: bool) -> FormRow:
    cells = {"item": form.item, "question": _question(form), "rater": rater}
    texts = {
        "conversation": "\n\n".join(f"[{line.speaker}]\n{line.text}" for line in form.lines),
        "criteria": f"{form.criteria}\n\n{form.scale}".strip(),
    }
    for name, text in texts.items():
        first, *more = _parts(text, is_workbook=is_workbook) or [""]
        cells |= {name: first} | {f"{name}_{number}": part for number, part in enumerate(more, start=2)}
    yes_or_no = {field.name: ("yes", "no") for field in form.scores if field.is_yes_no}
    return FormRow(cells, {"answer": (*form.answers, PASS), **yes_or_no})


def _parts(text: str, *, is_workbook: bool) -> list[str]:
    """As many cells as it takes: a rater must not get a part for the whole."""
    parts = list(islice(screenfuls(text, _TEXT_WIDTH), _MOST_SCREENFULS)) if is_workbook else []
    starts = range(sum(map(len, parts)), len(text), _CHARACTERS_PER_CELL)
    parts += [text[start : start + _CHARACTERS_PER_CELL] for start in starts]
    return [part + _GOES_ON for part in parts[:-1]] + parts[-1:] if is_workbook else parts


def _question(form: Form) -> str:
    lines = [form.question, f"Answer: {' / '.join(form.answers)}"]
    if form.criteria:
        lines.append("The criteria are at the end of the row.")
    if form.scores:
        ranges = ", ".join(f"{field.name} {field.hint}" for field in form.scores)
        lines.append(f"Optional, for the worst reply, and then all in every row: {ranges}.")
    return "\n".join(lines)
