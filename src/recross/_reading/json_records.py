"""JSON and JSON Lines, told apart by content because published files are often misnamed."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TextIO

from recross._core.errors import RecrossError
from recross._reading import limits
from recross._reading.files import check_size, open_text

_SPACE = re.compile(r"\s*")
_SEPARATOR = re.compile(r"[\s,]*")


def json_values(path: Path) -> Iterator[tuple[int, Any, bool]]:
    """Yield (line, value, whether the value is the whole document)."""
    with open_text(path, limits.STREAMED_FILE_BYTES) as stream:
        one_per_line = _has_a_value_per_line(stream, named_so=path.suffix.lower() != ".json")
        stream.seek(0)
        if one_per_line:
            yield from _lines(path, stream)
        else:
            check_size(path, path.stat().st_size, limits.WHOLE_FILE_BYTES)
            yield from _document(path, stream.read())


def _bounded_lines(stream: TextIO) -> Iterator[str]:
    return iter(lambda: stream.readline(limits.RECORD_CHARACTERS + 1), "")


def _has_a_value_per_line(stream: TextIO, *, named_so: bool) -> bool:
    lines = (line for line in _bounded_lines(stream) if line.strip())
    first = next(lines, "").strip()
    try:
        json.loads(first)
    except (ValueError, RecursionError):
        # Either the first record is broken, or this is an indented document.
        return named_so and first.startswith("{") and not first.endswith(("{", "[", ","))
    return next(lines, None) is not None


def _lines(path: Path, stream: TextIO) -> Iterator[tuple[int, Any, bool]]:
    for number, line in enumerate(_bounded_lines(stream), start=1):
        _check_length(path, number, len(line))
        position, text = 0, line.strip()
        while position < len(text):
            value, end = _decode(path, text, position, first_line=number)
            yield number, value, False
            position = _skip(_SEPARATOR, text, end)


def _document(path: Path, text: str) -> Iterator[tuple[int, Any, bool]]:
    """Walk a top-level list item by item, so that each record keeps its line."""
    position = _skip(_SPACE, text, 0)
    in_list = text.startswith("[", position)
    position = start = _skip(_SPACE, text, position + in_list)
    line, counted_to = 1, 0
    while position < len(text) and not (in_list and text[position] == "]"):
        line += text.count("\n", counted_to, position)
        counted_to = position
        value, end = _decode(path, text, position, first_line=1)
        following = _skip(_SEPARATOR, text, end)
        whole = not in_list and position == start and following == len(text)
        if not whole:
            _check_length(path, line, end - position)
        yield line, value, whole
        position = following
    if in_list and text[position:].strip() != "]":
        cause = "text follows the end of the list" if position < len(text) else "the list is never closed"
        last_line = text.count("\n", 0, position) + 1
        raise RecrossError(f"{path}:{last_line}: not valid JSON: {cause}. Check that the file is whole.")


def _skip(pattern: re.Pattern[str], text: str, position: int) -> int:
    match = pattern.match(text, position)
    return match.end() if match else position


def _decode(path: Path, text: str, position: int, *, first_line: int) -> tuple[Any, int]:
    try:
        return json.JSONDecoder().raw_decode(text, position)
    except json.JSONDecodeError as problem:
        line = first_line + problem.lineno - 1
        raise RecrossError(
            f"{path}:{line}: not valid JSON at column {problem.colno} ({problem.msg}). {_way_out(text, problem.pos)}"
        ) from None
    except (RecursionError, ValueError):
        raise RecrossError(
            f"{path}:{first_line}: nested more than {limits.NESTING} levels deep, or holds an endless number."
        ) from None


def _way_out(text: str, position: int) -> str:
    if text.startswith("```", position):
        return "Remove the Markdown fence (```) from around the records."
    if text.startswith(("#", "//", "/*"), position):
        return "JSON has no comments: remove this one, or write the file as YAML."
    if text.startswith(("}", "]"), position) and text[max(0, position - 200) : position].rstrip().endswith(","):
        return "Remove the comma before the closing bracket."
    if text.startswith(("'", "“"), position):
        return 'JSON takes only straight double quotes (").'
    return "Mend or remove this record."


def _check_length(path: Path, line: int, length: int) -> None:
    if length > limits.RECORD_CHARACTERS:
        raise RecrossError(f"{path}:{line}: a record is over the limit of {limits.RECORD_CHARACTERS:,} characters.")
