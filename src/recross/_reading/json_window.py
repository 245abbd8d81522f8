"""Parsing a JSON document value by value, so that it need not fit in memory."""

import json
import re
from pathlib import Path
from typing import Any, TextIO

from recross._core.errors import RecrossError
from recross._reading import limits

SPACE = re.compile(r"\s*")
SEPARATOR = re.compile(r"[\s,]*")
_decode = json.JSONDecoder().raw_decode
TOO_LONG = f"a record is over the limit of {limits.RECORD_CHARACTERS:,} characters."
_TOO_DEEP = f"nested more than {limits.NESTING} levels deep, or holds an endless number."


class Window:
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
            self._move_to(skip(after, self._text, self._position))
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
            raise self.error(cause_of(problem, self._line_start)) from None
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


def skip(pattern: re.Pattern[str], text: str, position: int) -> int:
    match = pattern.match(text, position)
    return match.end() if match else position


def cause_of(problem: Exception, line_start: int) -> str:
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
