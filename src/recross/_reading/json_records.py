"""JSON and JSON Lines, told apart by content because published files are often misnamed."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TextIO

import msgspec

from recross._core.errors import RecrossError
from recross._reading import limits
from recross._reading.files import check_size, content_size, format_of, open_text
from recross._reading.json_window import SEPARATOR, SPACE, TOO_LONG, Window, cause_of, skip
from recross._reading.logs import large_exports
from recross._reading.omissions import BadRecord, Omissions

# A line of OTLP JSON is a whole batch of spans, so it has the limit of a document.
_BATCH = re.compile(r'\s*\{\s*"resourceSpans"')
_decode = json.JSONDecoder().raw_decode
_decode_quickly = msgspec.json.Decoder().decode


def json_values(path: Path, omissions: Omissions) -> Iterator[tuple[int, Any, bool]]:
    """Yield (line, value, whether the value is the whole document)."""
    with open_text(path, limits.STREAMED_FILE_BYTES) as stream:
        lines = (line.strip() for line in _bounded_lines(stream) if not line.isspace())
        first = next(lines, "")
        one_per_line = _has_a_value_per_line(first, lines, named_so=format_of(path) != ".json")
        stream.seek(0)
        is_one_long_value = len(first) > limits.RECORD_CHARACTERS or not one_per_line
        if is_one_long_value and large_exports.is_one(path, stream):
            yield from ((line, value, False) for line, value in large_exports.pieces(path, stream))
        elif one_per_line:
            yield from _lines(path, stream, omissions)
        elif first.startswith("["):
            yield from _items(Window(path, stream, limits.RECORD_CHARACTERS))
        else:
            check_size(path, content_size(path, limits.STREAMED_FILE_BYTES), limits.WHOLE_FILE_BYTES)
            yield from _documents(Window(path, stream, None))


def _bounded_lines(stream: TextIO) -> Iterator[str]:
    return iter(lambda: stream.readline(limits.RECORD_CHARACTERS + 1), "")


def _has_a_value_per_line(first: str, others: Iterator[str], *, named_so: bool) -> bool:
    if len(first) > limits.RECORD_CHARACTERS and _BATCH.match(first):
        return True
    try:
        json.loads(first)
    except (ValueError, RecursionError):
        # Either the first record is broken, or this is an indented document.
        return named_so and first.startswith("{") and not first.endswith(("{", "[", ","))
    return next(others, None) is not None


def _lines(path: Path, stream: TextIO, omissions: Omissions) -> Iterator[tuple[int, Any, bool]]:
    pieces = _bounded_lines(stream)
    for number, line in enumerate(pieces, start=1):
        limit = limits.WHOLE_FILE_BYTES if _BATCH.match(line) else limits.RECORD_CHARACTERS
        if limits.RECORD_CHARACTERS < len(line) <= limit and not line.endswith("\n"):
            line += stream.readline(limit + 1 - len(line))
        if len(line) > limit:
            omissions.refuse(BadRecord(f"{path}:{number}", f"a record is over the limit of {limit:,} characters."))
            while line and not line.endswith("\n"):
                line = next(pieces, "")
            continue
        try:
            value = _decode_quickly(line)
        except (ValueError, RecursionError):
            pass  # the standard parser takes NaN and several values on a line, and says more about a fault
        else:
            yield number, value, False
            continue
        position = skip(SPACE, line, 0)
        while position < len(line):
            try:
                value, end = _decode(line, position)
            except (ValueError, RecursionError) as problem:
                omissions.refuse(BadRecord(f"{path}:{number}", cause_of(problem, line_start=0)))
                break
            yield number, value, False
            position = skip(SEPARATOR, line, end)


def _items(window: Window) -> Iterator[tuple[int, Any, bool]]:
    """Walk a top-level list item by item, so that it need not fit in memory and each record keeps its line."""
    window.next_character(after=SPACE)
    window.step()
    while (following := window.next_character(after=SEPARATOR)) not in ("]", ""):
        line, (value, length) = window.line, window.value()
        if length > limits.RECORD_CHARACTERS:
            raise RecrossError(f"{window.path}:{line}: {TOO_LONG}")
        yield line, value, False
    window.step()
    if not following or window.next_character(after=SPACE):
        cause = "text follows the end of the list" if following else "the list is never closed"
        raise window.error(f"not valid JSON: {cause}. Check that the file is whole.")


def _documents(window: Window) -> Iterator[tuple[int, Any, bool]]:
    """One document, or several indented records one after another."""
    following, is_first = window.next_character(after=SPACE), True
    while following:
        line, (value, length) = window.line, window.value()
        following = window.next_character(after=SEPARATOR)
        is_whole, is_first = is_first and not following, False
        if length > limits.RECORD_CHARACTERS and not is_whole:
            raise RecrossError(f"{window.path}:{line}: {TOO_LONG}")
        yield line, value, is_whole
