"""Records from a file of any supported format."""

from collections.abc import Collection, Iterator, Mapping
from pathlib import Path
from typing import Any

from recross._core.errors import RecrossError
from recross._core.text import fold
from recross._reading import limits
from recross._reading.files import SUFFIXES, readable, shown_path
from recross._reading.json_records import json_values
from recross._reading.omissions import Omissions
from recross._reading.record import Record
from recross._reading.tables import rows_with_headers, rows_without_headers

_TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx", ".txt")
_Located = tuple[int | None, Any]


def is_table(path: Path) -> bool:
    return path.suffix.lower() in _TABLE_SUFFIXES


def read_records(
    path: Path,
    *,
    expected: Collection[str],
    columns: Mapping[str, str] | None = None,
    omissions: Omissions | None = None,
) -> Iterator[Record]:
    """Yield the file's records, one at a time.

    `expected` holds the folded field names that the caller understands; they find a table's header row, and tell a
    single record from a wrapper around many. `columns` maps such a name to the file's own name for it or, in a table
    without headers, to its position from 1.
    """
    columns = {fold(name): fold(theirs) for name, theirs in (columns or {}).items()}
    source, number = shown_path(path), 0
    for number, (line, data) in enumerate(_values(path, expected, columns), start=1):
        record = Record(source, line, number, data, omissions or Omissions())
        if _is_too_deep(data):
            raise record.error(f"nested more than {limits.NESTING} levels deep.")
        yield _renamed(record, columns) if columns else record
    if not number:
        raise RecrossError(f"{source}: holds no records. Check that it is the right file, and that it was saved.")


def _values(path: Path, expected: Collection[str], columns: Mapping[str, str]) -> Iterator[_Located]:
    suffix = path.suffix.lower()
    if is_table(path) and columns and all(theirs.isdecimal() for theirs in columns.values()):
        for line, cells in rows_without_headers(path):
            yield (
                line,
                {
                    position: cells[int(position) - 1]
                    for position in columns.values()
                    if 0 < int(position) <= len(cells)
                },
            )
    elif is_table(path):
        yield from rows_with_headers(path, {*expected, *columns.values()})
    elif suffix in (".yaml", ".yml"):
        yield from _yaml_values(path, expected)
    elif suffix in SUFFIXES:
        for line, value, is_whole_document in json_values(path):
            if is_whole_document and (key := _wrapper_key(value, expected)):
                yield from ((None, item) for item in value[key])
            else:
                yield line, value
    else:
        with readable(path):
            path.stat()
        raise RecrossError(f"{path}: unknown kind of file. Save it as one of: {', '.join(SUFFIXES)}.")


def _yaml_values(path: Path, expected: Collection[str]) -> Iterator[_Located]:
    from recross._reading.yaml_document import yaml_documents

    for document in yaml_documents(path):
        key = _wrapper_key(document.value, expected)
        place, items = ((key,), document.value[key]) if key else ((), document.value)
        if isinstance(items, list):
            yield from ((document.line_of((*place, index)), item) for index, item in enumerate(items))
        else:
            yield document.line_of(()), items


def _wrapper_key(value: Any, expected: Collection[str]) -> str | None:
    """The key of the records in a document such as {"version": 2, "cases": [...]}."""
    if not isinstance(value, dict):
        return None
    lists = {key: items for key, items in value.items() if isinstance(items, list) and items}
    if any(fold(key) in expected for key in lists):
        return None
    holders = [key for key, items in lists.items() if isinstance(items[0], dict | list)]
    return str(max(holders, key=lambda key: len(lists[key]))) if holders else None


def _is_too_deep(value: Any) -> bool:
    level = [value]
    for _ in range(limits.NESTING + 1):
        level = [
            child
            for parent in level
            if isinstance(parent, dict | list)
            for child in (parent.values() if isinstance(parent, dict) else parent)
            if not isinstance(child, str)
        ]
        if not level:
            return False
    return True


def _renamed(record: Record, columns: Mapping[str, str]) -> Record:
    if absent := [theirs for theirs in columns.values() if theirs not in record.fields]:
        raise record.error(f"there is no column {absent[0]!r}. Found: {', '.join(record.fields) or 'too few columns'}.")
    others = {name: value for name, value in record.fields.items() if name not in columns.values()}
    return record.inner(others | {name: record.fields[theirs] for name, theirs in columns.items()})
