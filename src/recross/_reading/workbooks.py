"""The cells of an xlsx workbook, as text."""

import io
import warnings
import zipfile
from collections.abc import Iterator
from pathlib import Path

from recross._core.errors import RecrossError
from recross._reading import limits
from recross._reading.files import check_size, open_binary
from recross._reading.omissions import LeftOut, Omissions
from recross._reading.record import as_text

Row = tuple[int, list[str]]
"""A line, from 1, and its cells."""


def sheets_of(path: Path, omissions: Omissions) -> dict[str, list[Row]]:
    """The rows that are not empty, for each visible sheet."""
    import openpyxl  # slow to import, and most runs have no workbook

    with open_binary(path, limits.WHOLE_FILE_BYTES) as stream, warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about styles and extensions, which hold no data
        archive = io.BytesIO(stream.read())
        try:
            unpacked = sum(member.file_size for member in zipfile.ZipFile(archive).infolist())
            check_size(path, unpacked, limits.WHOLE_FILE_BYTES)
            sheets = {}
            for sheet in openpyxl.load_workbook(archive, read_only=True, data_only=True).worksheets:
                if sheet.sheet_state == "visible":
                    sheet.reset_dimensions()  # the stated size is often wrong
                    sheets[sheet.title] = list(_rows(path, sheet.iter_rows(values_only=True)))
                else:
                    omissions.add(LeftOut.SECTION, f"the hidden sheet {sheet.title!r}", str(path))
            return sheets or {"": []}
        except (zipfile.BadZipFile, KeyError, ValueError, TypeError, SyntaxError):
            raise RecrossError(f"{path}: this is not a readable xlsx workbook. Save it again, or as CSV.") from None


def _rows(path: Path, rows: Iterator[tuple[object, ...]]) -> Iterator[Row]:
    cells_seen = 0
    for line, values in enumerate(rows, start=1):
        cells_seen += len(values) + 1
        if cells_seen > limits.SHEET_CELLS:
            raise RecrossError(f"{path}: a sheet is over the limit of {limits.SHEET_CELLS:,} cells. Save it as CSV.")
        if any(cells := ["" if value is None else as_text(value) for value in values]):
            yield line, cells
