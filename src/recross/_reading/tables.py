"""CSV, TSV and xlsx as people save them: any separator, a title above the header, empty rows."""

import csv
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from functools import partial
from itertools import islice
from pathlib import Path
from typing import TextIO

from recross._core.errors import RecrossError
from recross._core.text import fold
from recross._reading import limits
from recross._reading.cells import is_prose
from recross._reading.files import format_of, open_text
from recross._reading.json_window import TOO_LONG
from recross._reading.omissions import BadRecord, LeftOut, Omissions
from recross._reading.record import field_name
from recross._reading.workbooks import Row, sheets_of

_Reading = Callable[[], Iterator[Row]]

_SEPARATORS = ",\t;|"
_ROWS_SEARCHED = 30
_WIDEST_SHEET = 16_384  # Excel can save this many empty cells in each row
_NUMBERING = re.compile(r"_?\d+")
FORMULA_START = re.compile(r"['\s]*[=+\-@＝＋－＠]")
"""What a spreadsheet would run. In CSV, such text is written after an apostrophe."""


class NoHeaders(RecrossError):
    """No row of the table holds an expected name."""

    def __init__(self, message: str, sample: dict[str, str] | None = None) -> None:
        super().__init__(message)
        self.sample = sample or {}
        """The first row of data, under the names or positions that --column would take."""


class _Malformed(RecrossError):
    pass


def rows_with_headers(
    path: Path, expected: Collection[str], omissions: Omissions
) -> Iterator[tuple[int, dict[str, str]]]:
    """Yield (line, cells by header). The header row is the one that holds the most expected names."""
    readings = _readings(path, omissions)
    candidates = [(name, row) for name, reading in readings.items() for row in _first_rows(reading)]
    if not candidates:
        next(next(iter(readings.values()))(), None)  # raises the fault, if there is one
        return
    chosen, (header_line, headers) = max(candidates, key=lambda found: count_expected(found[1][1], expected))
    if not count_expected(headers, expected):
        raise _no_headers(path, candidates, expected)
    names = [field_name(header) for header in headers]
    if repeated := [name for name, times in Counter(names).items() if name and times > 1]:
        raise RecrossError(f"{path}:{header_line}: two columns are called {repeated[0]!r}. Rename one.")
    named = [(position, name) for position, name in enumerate(names) if name]
    if len(named) > limits.COLUMNS:
        raise RecrossError(f"{path}:{header_line}: this table is over the limit of {limits.COLUMNS:,} columns.")
    _name_other_sheets(path, readings, chosen, omissions)
    for line, cells in readings[chosen]():
        if line <= header_line or cells == headers:
            if line < header_line and sum(map(bool, cells)) > 1 and any(map(is_prose, cells)):
                omissions.add(LeftOut.SECTION, "a row above the header", f"{path}:{line}")
        elif any(cells[len(names) :]):
            cause = f"this row has more cells than the header's {len(names)}."
            omissions.refuse(BadRecord(f"{path}:{line}", f"{cause} Put quotes around text that holds the separator."))
        else:
            for position, (name, cell) in enumerate(zip(names, cells, strict=False), start=1):
                if not name and any(map(str.isalpha, cell)):  # pandas leaves its column of row numbers unnamed
                    omissions.add(LeftOut.SECTION, f"column {position}, which has no header", f"{path}:{line}")
            yield line, {name: cells[position] if position < len(cells) else "" for position, name in named}


def rows_by_position(path: Path, wanted: Collection[str], omissions: Omissions) -> Iterator[tuple[int, dict[str, str]]]:
    """Yield (line, the wanted cells by their position from 1) for a table without headers."""
    for line, cells in rows_without_headers(path, omissions):
        by_position = {str(position): cell for position, cell in enumerate(cells, start=1)}
        for position, cell in by_position.items():
            if position not in wanted and is_prose(cell):
                omissions.add(LeftOut.FIELD, f"column {position}", f"{path}:{line}")
        yield line, {position: by_position[position] for position in wanted if position in by_position}


def rows_without_headers(path: Path, omissions: Omissions | None = None) -> Iterator[Row]:
    """Yield (line, cells) for every row that is not empty, split the way that gives rows of one width."""
    omissions = omissions or Omissions()
    readings = _readings(path, omissions)

    def regularity(name: str) -> tuple[float, int, int]:
        # By share, since the wrong separator also splits quoted text into many more rows.
        rows = _first_rows(readings[name])
        widths = Counter(len(cells) for _, cells in rows if len(cells) > 1)
        return max(((times / len(rows), times, width) for width, times in widths.items()), default=(0, 0, 0))

    chosen = max(readings, key=regularity)
    _name_other_sheets(path, readings, chosen, omissions)
    return readings[chosen]()


def _name_other_sheets(path: Path, readings: dict[str, _Reading], chosen: str, omissions: Omissions) -> None:
    for name, reading in readings.items() if format_of(path) == ".xlsx" else ():
        if name != chosen and next(reading(), None):
            omissions.add(LeftOut.SECTION, f"the sheet {name!r}, since only {chosen!r} is read", str(path))


def _no_headers(path: Path, candidates: list[tuple[str, Row]], expected: Collection[str]) -> NoHeaders:
    chosen, (line, headers) = max(candidates, key=lambda found: (-found[1][0], len(found[1][1])))
    below = next((cells for name, (number, cells) in candidates if name == chosen and number > line), [])
    if any(map(is_prose, headers)):
        sample = {str(position): cell for position, cell in enumerate(headers, start=1)}
    else:
        sample = {header: cell for header, cell in zip(headers, below, strict=False) if header}
    return NoHeaders(
        f"{path}:{line}: found the headers {[cell[:30] for cell in headers[:20]]}, and none is one of: "
        f"{', '.join(sorted(expected))}. Rename the columns, or add a header row.",
        sample,
    )


def count_expected(cells: list[str], expected: Collection[str]) -> int:
    names = {fold(cell) for cell in cells if len(cell) < 100}
    return sum(name in expected or _NUMBERING.sub("", name).strip("_") in expected for name in names)


def _readings(path: Path, omissions: Omissions) -> dict[str, _Reading]:
    """The ways in which the file might be meant: one for each sheet, or for each separator."""
    if format_of(path) == ".xlsx":
        return {name: partial(iter, rows) for name, rows in sheets_of(path, omissions).items()}
    separators = "\t" + _SEPARATORS if format_of(path) == ".tsv" else _SEPARATORS
    return {separator: partial(_separated_rows, path, separator) for separator in separators}


def _first_rows(reading: _Reading) -> list[Row]:
    rows: list[Row] = []
    with suppress(_Malformed):  # under the wrong separator, quotes look broken
        rows.extend(islice(reading(), _ROWS_SEARCHED))
    return rows


def _separated_rows(path: Path, separator: str) -> Iterator[Row]:
    csv.field_size_limit(max(limits.RECORD_CHARACTERS, csv.field_size_limit()))
    line, row_length = 1, 0

    def bounded_lines(stream: TextIO) -> Iterator[str]:
        nonlocal row_length
        while text := stream.readline(limits.RECORD_CHARACTERS + 1):
            row_length += len(text)
            if row_length > limits.RECORD_CHARACTERS:
                raise _Malformed(f"{path}:{line}: {TOO_LONG} Check its quotes and line breaks.")
            yield text

    with open_text(path, limits.STREAMED_FILE_BYTES) as stream:
        reader = csv.reader(bounded_lines(stream), delimiter=separator, strict=True, skipinitialspace=True)
        try:
            for cells in reader:
                if len(cells) > _WIDEST_SHEET:
                    raise _Malformed(f"{path}:{line}: this row is over the limit of {limits.COLUMNS:,} columns.")
                stripped = [_unguarded(cell.strip()) for cell in cells]
                if any(stripped) and stripped != ["```"]:  # a table pasted from a chat ends with its fence
                    yield line, stripped
                line, row_length = reader.line_num + 1, 0
        except csv.Error as problem:
            raise _Malformed(
                f"{path}:{line}: cannot read this row ({problem}). Close its quotes, and double any quote inside them."
            ) from None


def _unguarded(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and FORMULA_START.match(cell) else cell
