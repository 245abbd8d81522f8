"""Records from a file of any supported format."""

from collections.abc import Collection, Iterator, Mapping
from pathlib import Path
from typing import Any

from recross._core.errors import RecrossError
from recross._core.notices import Notices
from recross._core.text import fold
from recross._reading import limits
from recross._reading.cells import is_prose
from recross._reading.columns import nested_fields, renamed
from recross._reading.files import JSON_SUFFIXES, SUFFIXES, format_of, readable, shown_path
from recross._reading.inspect_archives import archived_samples
from recross._reading.json_records import json_values
from recross._reading.logs.envelopes import envelope_of
from recross._reading.omissions import BadRecord, LeftOut, Omissions
from recross._reading.parquet import parquet_rows
from recross._reading.record import Record, field_name
from recross._reading.tables import count_expected, rows_by_position, rows_with_headers

_TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx", ".txt")
_LONGEST_LIST_IN_A_RECORD = 50
_Located = tuple[int | None, Any]


def is_table(path: Path) -> bool:
    return format_of(path) in _TABLE_SUFFIXES


def read_records(
    path: Path,
    *,
    expected: Collection[str],
    columns: Mapping[str, str] | None = None,
    omissions: Omissions | None = None,
) -> Iterator[Record]:
    """Yield the file's records, one at a time.

    `expected` holds the folded field names that the caller understands; they find a table's header row, and tell a
    single record from a wrapper around many. `columns` maps such a name to the file's own name for it, to a path such
    as a.b or, in a table without headers, to its position from 1. Without `omissions`, whatever is left out is said
    at the end of the file.
    """
    columns = {field_name(name): field_name(theirs) for name, theirs in (columns or {}).items()}
    left_out = omissions or Omissions()
    source, number, skipped_before = shown_path(path), 0, len(left_out.skipped)
    for number, (line, data) in enumerate(_values(path, expected, columns, left_out), start=1):
        record = Record(source, line, number, data, left_out)
        try:
            if limits.is_too_deep(data):
                raise record.error(f"nested more than {limits.NESTING} levels deep.")
            record = renamed(record, columns) if columns else record
        except BadRecord as problem:
            left_out.refuse(problem)
        else:
            yield record
    if not number and len(left_out.skipped) == skipped_before:
        raise RecrossError(f"{source}: holds no records. Check that it is the right file, and that it was saved.")
    if omissions is None:
        left_out.report(Notices())


def _values(path: Path, ours: Collection[str], columns: Mapping[str, str], omissions: Omissions) -> Iterator[_Located]:
    suffix = format_of(path)
    expected = {*ours, *columns.values(), *(theirs.partition(".")[0] for theirs in columns.values())}
    if is_table(path) and columns and all(theirs.isdecimal() for theirs in columns.values()):
        yield from rows_by_position(path, set(columns.values()), omissions)
    elif is_table(path):
        yield from rows_with_headers(path, expected, omissions)
    elif suffix in (".yaml", ".yml"):
        yield from _yaml_values(path, expected, omissions)
    elif suffix == ".parquet":
        yield from parquet_rows(path, omissions)
    elif suffix == ".eval":
        yield from ((None, sample) for sample in archived_samples(path, omissions))
    elif suffix in JSON_SUFFIXES:
        for line, value, is_whole_document in json_values(path, omissions):
            if is_whole_document and (key := _wrapper_key(path, value, expected, omissions)):
                yield from ((None, item) for item in value[key])
            else:
                yield line, value
    else:
        with readable(path):
            path.stat()
        raise RecrossError(f"{path}: unknown kind of file. Save it as one of: {', '.join(SUFFIXES)}, or their .gz.")


def _yaml_values(path: Path, expected: Collection[str], omissions: Omissions) -> Iterator[_Located]:
    from recross._reading.yaml_document import yaml_documents

    for document in yaml_documents(path):
        key = _wrapper_key(path, document.value, expected, omissions)
        place, items = ((key,), document.value[key]) if key else ((), document.value)
        if isinstance(items, list):
            yield from ((document.line_of((*place, index)), item) for index, item in enumerate(items))
        else:
            yield document.line_of(()), items


def _wrapper_key(path: Path, value: Any, expected: Collection[str], omissions: Omissions) -> str | None:
    """The key of the records in a document such as {"version": 2, "cases": [...]}."""
    if not isinstance(value, dict) or envelope_of(Record("", None, 1, value)):
        return None
    lists = {key: items for key, items in value.items() if isinstance(items, list) and items}
    holders = [key for key, items in lists.items() if isinstance(items[0], dict | list)]
    if not holders or any(fold(key) in expected for key in lists):
        return None

    def holds_records(key: str) -> bool:
        first = lists[key][0]
        names = [path.rpartition(".")[2] for path, _ in nested_fields(first)]
        return isinstance(first, list) or count_expected([name for name in names if name != "id"], expected) > 0

    def is_aside(key: str) -> bool:
        return len(lists[key]) <= _LONGEST_LIST_IN_A_RECORD and not holds_records(key)

    chosen = max(holders, key=lambda key: (not is_aside(key), len(lists[key])))
    if is_aside(chosen) and count_expected([name for name in value if name != "id"], expected):
        return None  # one record, which has a list of something else
    for key, other in value.items():
        if key != chosen and other and (isinstance(other, list | dict) or is_prose(other) or fold(key) in expected):
            omissions.add(LeftOut.SECTION, f"{key!r}, beside the records under {chosen!r}", shown_path(path))
    return str(chosen)
