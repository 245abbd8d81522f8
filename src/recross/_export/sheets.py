"""Tables for spreadsheets. Text stays text: no cell is ever read as a formula."""

import csv
import io
import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import Any, BinaryIO

from recross._core.errors import RecrossError
from recross._core.text import well_formed
from recross._reading.tables import FORMULA_START
from recross._store.files import replacing

Row = Sequence[object]
Sheet = tuple[Sequence[str], Iterable[Row]]

SHEET_SUFFIXES = (".csv", ".tsv", ".xlsx")
CELL_CHARACTERS = 32_767  # Excel's limits
SHEET_ROWS = 1_048_576
NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_ROWS_MEASURED = 50
_WIDEST_COLUMN = 60


def write_sheet(path: Path, header: Sequence[str], rows: Iterable[Row]) -> None:
    """Write CSV, TSV or xlsx, by the suffix, a row at a time. None is an empty cell, and numbers stay numbers."""
    suffix = path.suffix.lower()
    if suffix not in SHEET_SUFFIXES:
        raise RecrossError(f"{path}: a sheet's name ends in one of: {', '.join(SHEET_SUFFIXES)}.")
    if suffix == ".xlsx":
        write_workbook(path, {"Sheet1": (header, rows)})
        return
    # Without the byte-order mark, Excel reads Chinese in the machine's own code page.
    with replacing(path) as stream, io.TextIOWrapper(stream, encoding="utf-8-sig", newline="") as text:
        writer = csv.writer(text, delimiter="\t" if suffix == ".tsv" else ",")
        writer.writerows([_defused(cell_value(value)) for value in row] for row in chain([header], rows))


def write_workbook(path: Path, sheets: Mapping[str, Sheet]) -> None:
    """Write a header and rows under each sheet name. Rows beyond Excel's limit go on in a further sheet."""
    with replacing(path) as stream:
        _write_workbook(stream, sheets)


def _write_workbook(stream: BinaryIO, sheets: Mapping[str, Sheet]) -> None:
    import openpyxl  # slow to import

    workbook = openpyxl.Workbook(write_only=True)
    for name, (header, rows) in sheets.items():
        for number, part in enumerate(_parts(iter(rows)), start=1):
            _fill(workbook.create_sheet(name if number == 1 else f"{name} {number}"), header, part)
    workbook.save(stream)


def _parts(rows: Iterator[Row]) -> Iterator[Iterator[Row]]:
    yield islice(rows, SHEET_ROWS - 1)
    for first in rows:
        yield chain([first], islice(rows, SHEET_ROWS - 2))


def _fill(sheet: Any, header: Sequence[str], rows: Iterator[Row]) -> None:
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.styles import Font
    from openpyxl.utils import get_column_letter

    def as_text(text: str) -> Any:
        cell = WriteOnlyCell(sheet, text)
        cell.data_type = "s"  # openpyxl takes =1+1 for a formula, and #N/A for an error
        return cell

    first = list(islice(rows, _ROWS_MEASURED))
    for number, column in enumerate(zip(header, *first, strict=False), start=1):
        longest = max(len(str(value or "").encode()) for value in column)
        sheet.column_dimensions[get_column_letter(number)].width = min(_WIDEST_COLUMN, max(9, longest + 3))
    sheet.freeze_panes = "A2"
    titles = [as_text(str(cell_value(title))) for title in header]
    for title in titles:
        title.font = Font(bold=True)
    sheet.append(titles)
    for row in chain(first, rows):
        cells = map(cell_value, row)
        sheet.append([as_text(cell) if isinstance(cell, str) and cell[:1] in ("=", "#") else cell for cell in cells])


def cell_value(value: object) -> str | float | None:
    """What a spreadsheet can hold of a value."""
    if value is None or isinstance(value, int | float):
        return value if value is not None and math.isfinite(value) else None
    text = "; ".join(map(str, value)) if isinstance(value, list | tuple) else str(value)
    text = NOT_IN_XML.sub("\ufffd", well_formed(text)).replace("\r\n", "\n").replace("\r", "\n")
    # Excel counts UTF-16 units. One is kept free for the apostrophe of `_defused`.
    if 2 * len(text) < CELL_CHARACTERS or len(units := text.encode("utf-16-le")) < 2 * CELL_CHARACTERS:
        return text
    mark = f" … [cut: {len(text):,} characters in all]"
    return units[: 2 * (CELL_CHARACTERS - 1 - len(mark))].decode("utf-16-le", "ignore") + mark


def _defused(cell: str | float | None) -> str | float | None:
    """An apostrophe makes a spreadsheet take the rest as text. Our own reader takes it off again."""
    return f"'{cell}" if isinstance(cell, str) and FORMULA_START.match(cell) else cell
