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
from recross._reading.omissions import BadRecord, Omissions

_SPACE = re.compile(r"\s*")
_SEPARATOR = re.compile(r"[\s,]*")
# A line of OTLP JSON is a whole batch of spans, so it has the limit of a document.
_BATCH = re.compile(r'\s*\{\s*"resourceSpans"')
_decode = json.JSONDecoder().raw_decode
_decode_quickly = msgspec.json.Decoder().decode
TOO_LONG = f"a record is over the limit of {limits.RECORD_CHARACTERS:,} characters."
_TOO_DEEP = f"nested more than {limits.NESTING} levels deep, or holds an endless number."


def json_values(path: Path, omissions: Omissions) -> Iterator[tuple[int, Any, bool]]:
    """Yield (line, value, whether the value is the whole document)."""
    with open_text(path, limits.STREAMED_FILE_BYTES) as stream:
        lines = (line.strip() for line in _bounded_lines(stream) if not line.isspace())
        first = next(lines, "")
        one_per_line = _has_a_value_per_line(first, lines, named_so=format_of(path) != ".json")
        stream.seek(0)
        if one_per_line:
            yield from _lines(path, stream, omissions)
        elif first.startswith("["):
            yield from _items(_Window(path, stream, limits.RECORD_CHARACTERS))
        else:
            check_size(path, content_size(path, limits.STREAMED_FILE_BYTES), limits.WHOLE_FILE_BYTES)
            yield from _documents(_Window(path, stream, None))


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
        position = _skip(_SPACE, line, 0)
        while position < len(line):
            try:
                value, end = _decode(line, position)
            except (ValueError, RecursionError) as problem:
                omissions.refuse(BadRecord(f"{path}:{number}", _cause(problem, line_start=0)))
                break
            yield number, value, False
            position = _skip(_SEPARATOR, line, end)


class _Window:
    """The part of a document that is being parsed: at least one record of the largest size, or all that is left."""

    def __init__(self, path: Path, stream: TextIO, longest_value: int | None) -> None:
        self.path, self._stream, self._longest = path, stream, longest_value
        self._text = stream.read() if longest_value is None else ""
        self._has_more = longest_value is not None
        self._position, self._line_start = 0, 0
        self.line = 1

    def next_character(self, after: re.Pattern[str]) -> str:
        """Pass over what matches, and return the character that follows, or "" at the end."""
        while True:
            self._move_to(_skip(after, self._text, self._position))
            if not (self._has_more and self._longest and len(self._text) - self._position <= self._longest):
                return self._text[self._position : self._position + 1]
            more = self._stream.read(self._longest + 1)
            self._text, self._line_start = self._text[self._position :] + more, self._line_start - self._position
            self._position, self._has_more = 0, bool(more)

    def step(self) -> None:
        self._position += 1

    def value(self) -> tuple[Any, int]:
        """The next value, and its length."""
        start = self._position
        try:
            value, end = _decode(self._text, start)
        except json.JSONDecodeError as problem:
            runs_on = problem.pos - start > limits.RECORD_CHARACTERS - 10 or problem.msg.startswith("Unterminated")
            if self._has_more and runs_on:
                raise self.error(TOO_LONG) from None
            self._move_to(problem.pos)
            raise self.error(_cause(problem, self._line_start)) from None
        except (ValueError, RecursionError):
            raise self.error(_TOO_DEEP) from None
        self._move_to(end)
        return value, end - start

    def error(self, message: str) -> RecrossError:
        return RecrossError(f"{self.path}:{self.line}: {message}")

    def _move_to(self, position: int) -> None:
        if (last_break := self._text.rfind("\n", self._position, position)) >= 0:
            self.line += self._text.count("\n", self._position, position)
            self._line_start = last_break + 1
        self._position = position


def _items(window: _Window) -> Iterator[tuple[int, Any, bool]]:
    """Walk a top-level list item by item, so that it need not fit in memory and each record keeps its line."""
    window.next_character(after=_SPACE)
    window.step()
    while (following := window.next_character(after=_SEPARATOR)) not in ("]", ""):
        line, (value, length) = window.line, window.value()
        if length > limits.RECORD_CHARACTERS:
            raise RecrossError(f"{window.path}:{line}: {TOO_LONG}")
        yield line, value, False
    window.step()
    if not following or window.next_character(after=_SPACE):
        cause = "text follows the end of the list" if following else "the list is never closed"
        raise window.error(f"not valid JSON: {cause}. Check that the file is whole.")


def _documents(window: _Window) -> Iterator[tuple[int, Any, bool]]:
    """One document, or several indented records one after another."""
    following, is_first = window.next_character(after=_SPACE), True
    while following:
        line, (value, length) = window.line, window.value()
        following = window.next_character(after=_SEPARATOR)
        is_whole, is_first = is_first and not following, False
        if length > limits.RECORD_CHARACTERS and not is_whole:
            raise RecrossError(f"{window.path}:{line}: {TOO_LONG}")
        yield line, value, is_whole


def _skip(pattern: re.Pattern[str], text: str, position: int) -> int:
    match = pattern.match(text, position)
    return match.end() if match else position


def _cause(problem: Exception, line_start: int) -> str:
    if not isinstance(problem, json.JSONDecodeError):
        return _TOO_DEEP
    column = problem.pos - line_start + 1
    return f"not valid JSON at column {column} ({problem.msg}). {_way_out(problem.doc, problem.pos)}"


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
