"""A workbook that is comfortable to fill in: all text in view, and a list of answers in each row."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from recross._export.sheets import cell_value
from recross._store.files import replacing

# A row is at most 409 points high. What does not fit in it cannot be scrolled to.
_POINTS_PER_LINE, _MOST_LINES, _MOST_POINTS = 15, 25, 409
_LINE_FILL = 0.9  # wrapping at words leaves the ends of lines empty
_PIECE = re.compile(r"[^\S\n]*[!-~]{1,40}|.", re.DOTALL)
_LONGEST_LIST = 255
_ASKED_COLOUR = "FFF8E1"


class Column(NamedTuple):
    name: str
    width: int
    is_asked: bool = False
    """The rater writes here."""
    is_frozen: bool = False
    repeats: bool = False
    """Many rows hold the same long text, and only the first of them is made high enough for it."""


class FormRow(NamedTuple):
    cells: Mapping[str, str | None]
    choices: Mapping[str, Sequence[str]]
    """What the list in a cell offers. Other words can still be typed."""


def screenfuls(text: str, width: int) -> Iterator[str]:
    """The text in parts that each fit a cell of this width, with a line to spare."""
    start, lines = 0, 0
    for end in _line_ends(text, width):
        lines += 1
        if lines == _MOST_LINES - 1 or end == len(text):
            yield text[start:end]
            start, lines = end, 0


def _line_ends(text: str, width: int) -> Iterator[int]:
    used = 0
    for piece in _PIECE.finditer(text):
        size = sum(2 if character > "\u1100" else 1 for character in piece[0])  # Chinese is twice as wide
        if piece[0] == "\n":
            yield piece.end()
            used = 0
        elif used and used + size > _LINE_FILL * width:
            yield piece.start()
            used = size
        else:
            used += size
    if used:
        yield len(text)


def write_form(path: Path, columns: Sequence[Column], rows: Sequence[FormRow]) -> None:
    import openpyxl  # slow to import
    from openpyxl.styles import Alignment, Border, Font, PatternFill, Side

    workbook = openpyxl.Workbook()
    sheet: Any = workbook.active
    wrapped, below = Alignment(wrap_text=True, vertical="top"), Border(bottom=Side("thin", color="999999"))
    asked = PatternFill("solid", fgColor=_ASKED_COLOUR)
    for place, column in enumerate(columns, start=1):
        title = sheet.cell(1, place, column.name)
        title.font = Font(name=title.font.name, size=title.font.size, bold=True)
        sheet.column_dimensions[title.column_letter].width = column.width
        for number, row in enumerate(rows, start=2):
            cell = sheet.cell(number, place, cell_value(row.cells.get(column.name)))
            cell.alignment, cell.border = wrapped, below
            if cell.value:
                cell.data_type = "s"  # never a formula
            if column.is_asked:
                cell.fill = asked
    for number, points in enumerate(_heights(columns, rows), start=2):
        sheet.row_dimensions[number].height = points
    sheet.freeze_panes = sheet.cell(2, 1 + sum(column.is_frozen for column in columns)).coordinate
    _offer_choices(sheet, columns, rows)
    with replacing(path) as stream:
        workbook.save(stream)


def _heights(columns: Sequence[Column], rows: Sequence[FormRow]) -> Iterator[int]:
    seen: set[str] = set()
    for row in rows:
        texts = {column: row.cells.get(column.name) or "" for column in columns}
        shown = {column: text for column, text in texts.items() if not (column.repeats and text in seen)}
        seen.update(text for column, text in texts.items() if column.repeats)
        lines = max(len(list(_line_ends(text, column.width))) for column, text in shown.items())
        yield min(_MOST_POINTS, math.ceil(_POINTS_PER_LINE * (1.05 * lines + 1)))


def _offer_choices(sheet: Any, columns: Sequence[Column], rows: Sequence[FormRow]) -> None:
    from openpyxl.worksheet.datavalidation import DataValidation

    places, lists = {column.name: place for place, column in enumerate(columns, start=1)}, {}
    for number, row in enumerate(rows, start=2):
        for name, choices in row.choices.items():
            listed = ",".join(choices)
            if len(listed) > _LONGEST_LIST or any(
                "," in each or '"' in each or not each.isprintable() for each in choices
            ):
                continue  # a spreadsheet's list cannot hold these
            if listed not in lists:
                lists[listed] = DataValidation(type="list", formula1=f'"{listed}"', allow_blank=True)
                sheet.add_data_validation(lists[listed])
            lists[listed].add(sheet.cell(number, places[name]))
