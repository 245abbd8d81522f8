"""CSV, TSV and xlsx as people save them: any separator, a title above the header, empty rows."""

import csv
import re
import warnings
import zipfile
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from functools import partial
from itertools import islice
from pathlib import Path

from recross._core.errors import RecrossError
from recross._core.notices import log
from recross._core.text import fold
from recross._reading import limits
from recross._reading.files import check_size, open_text, readable
from recross._reading.record import as_text

Row = tuple[int, list[str]]
_Reading = Callable[[], Iterator[Row]]

_SEPARATORS = ",\t;|"
_ROWS_SEARCHED = 30
_NUMBERING = re.compile(r"_?\d+")
FORMULA_START = re.compile(r"['\s]*[=+\-@＝＋－＠]")
"""What a spreadsheet would run. In CSV, such text is written after an apostrophe."""


def rows_with_headers(path: Path, expected: Collection[str]) -> Iterator[tuple[int, dict[str, str]]]:
    """Yield (line, cells by header). The header row is the one that holds the most expected names."""
    readings = [(reading, _first_rows(reading)) for reading in _readings(path)]
    candidates = [(reading, row) for reading, rows in readings for row in rows]
    if not candidates:
        _raise_first_fault(readings[0][0])
        return
    reading, (header_line, headers) = max(candidates, key=lambda found: _count_expected(found[1][1], expected))
    if not _count_expected(headers, expected):
        line, cells = max((row for _, row in candidates), key=lambda row: (-row[0], len(row[1])))
        raise NoHeaders(
            f"{path}:{line}: found the headers {[cell[:30] for cell in cells[:20]]}, and none is one of: "
            f"{', '.join(sorted(expected))}. Rename the columns, or add a header row."
        )
    names = [fold(header) for header in headers]
    if repeated := [name for name, times in Counter(names).items() if name and times > 1]:
        raise RecrossError(f"{path}:{header_line}: two columns are called {repeated[0]!r}. Rename one.")
    is_workbook = path.suffix.lower() == ".xlsx"
    if is_workbook and any(cells == headers for other, (_, cells) in candidates if other is not reading):
        log.warning("warning: %s: several sheets have these columns, and only the first is read. Join them.", path)
    for line, cells in reading():
        if line <= header_line or cells == headers:
            continue
        if any(cells[len(names) :]):
            raise RecrossError(
                f"{path}:{line}: this row has more cells than the header's {len(names)}. "
                "Put quotes around text that holds the separator."
            )
        yield line, dict(zip(names, cells + [""] * (len(names) - len(cells)), strict=False))


def rows_without_headers(path: Path) -> Iterator[Row]:
    """Yield (line, cells) for every row that is not empty, split the way that gives rows of one width."""

    def regularity(reading: _Reading) -> tuple[float, int, int]:
        # By share, since the wrong separator also splits quoted text into many more rows.
        rows = _first_rows(reading)
        widths = Counter(len(cells) for _, cells in rows if len(cells) > 1)
        return max(((times / len(rows), times, width) for width, times in widths.items()), default=(0, 0, 0))

    return max(_readings(path), key=regularity)()


class NoHeaders(RecrossError):
    """No row of the table holds an expected name."""


def _count_expected(cells: list[str], expected: Collection[str]) -> int:
    names = {fold(cell) for cell in cells if len(cell) < 100}
    return sum(name in expected or _NUMBERING.sub("", name).strip("_") in expected for name in names)


def _readings(path: Path) -> list[_Reading]:
    """The ways in which the file might be meant: one per sheet, or one per separator."""
    if path.suffix.lower() == ".xlsx":
        return [partial(iter, rows) for rows in _sheets(path)]
    separators = "\t" + _SEPARATORS if path.suffix.lower() == ".tsv" else _SEPARATORS
    return [partial(_separated_rows, path, separator) for separator in dict.fromkeys(separators)]


class _Malformed(RecrossError):
    pass


def _first_rows(reading: _Reading) -> list[Row]:
    rows: list[Row] = []
    with suppress(_Malformed):  # under the wrong separator, quotes look broken
        rows.extend(islice(reading(), _ROWS_SEARCHED))
    return rows


def _raise_first_fault(reading: _Reading) -> None:
    next(reading(), None)


def _separated_rows(path: Path, separator: str) -> Iterator[Row]:
    csv.field_size_limit(max(limits.RECORD_CHARACTERS, csv.field_size_limit()))
    with open_text(path, limits.STREAMED_FILE_BYTES) as stream:
        reader = csv.reader(stream, delimiter=separator, strict=True, skipinitialspace=True)
        line = 1
        try:
            for cells in reader:
                stripped = [_unguarded(cell.strip()) for cell in cells]
                if any(stripped) and stripped != ["```"]:  # a table pasted from a chat ends with its fence
                    yield line, stripped
                line = reader.line_num + 1
        except csv.Error as problem:
            raise _Malformed(
                f"{path}:{line}: cannot read this row ({problem}). Close its quotes, and double any quote inside them."
            ) from None


def _unguarded(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and FORMULA_START.match(cell) else cell


def _sheets(path: Path) -> list[list[Row]]:
    import openpyxl  # slow to import, and most runs have no workbook

    with readable(path), warnings.catch_warnings(), path.open("rb") as stream:
        warnings.simplefilter("ignore")  # about styles and extensions, which hold no data
        try:
            unpacked = sum(member.file_size for member in zipfile.ZipFile(stream).infolist())
            check_size(path, unpacked, limits.WHOLE_FILE_BYTES)
            workbook = openpyxl.load_workbook(stream, read_only=True, data_only=True)
            sheets = []
            for sheet in workbook.worksheets:
                if sheet.sheet_state == "visible":
                    sheet.reset_dimensions()  # the stated size is often wrong
                    sheets.append(list(_sheet_rows(path, sheet.iter_rows(values_only=True))))
            return sheets or [[]]
        except (zipfile.BadZipFile, KeyError, ValueError, TypeError, SyntaxError):
            raise RecrossError(f"{path}: this is not a readable xlsx workbook. Save it again, or as CSV.") from None


def _sheet_rows(path: Path, rows: Iterator[tuple[object, ...]]) -> Iterator[Row]:
    cells_seen = 0
    for line, values in enumerate(rows, start=1):
        cells_seen += len(values) + 1
        if cells_seen > limits.SHEET_CELLS:
            raise RecrossError(f"{path}: a sheet is over the limit of {limits.SHEET_CELLS:,} cells. Save it as CSV.")
        if any(cells := ["" if value is None else as_text(value) for value in values]):
            yield line, cells
