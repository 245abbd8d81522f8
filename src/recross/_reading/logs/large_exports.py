"""A large export of traces that is one JSON document, read a span or a trace at a time."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TextIO

from recross._reading import limits
from recross._reading.files import content_size
from recross._reading.json_window import SEPARATOR, SPACE, Window

_HEAD_CHARACTERS = 200_000
_OTLP = re.compile(r'\s*\{\s*(?:"trace"\s*:\s*\{\s*)?"(?:resourceSpans|batches)"\s*:\s*\[\s*\{\s*"(?:resource|scope)')
_LISTED = re.compile(r'\s*\{\s*"(data|observations|runs)"\s*:\s*\[\s*\{')
_OF_A_TRACE = re.compile(r'"(?:traceID|traceId|run_type|observations)"\s*:')
_CONSOLE = re.compile(r'\s*\{\s*"name"\s*:.*\s*"context"\s*:\s*\{\s*"trace_id"')
_AROUND_SPANS = {"trace", "resourceSpans", "batches", "scopeSpans", "instrumentationLibrarySpans"}
_COLON = re.compile(r"[\s:]*")


def is_one(path: Path, stream: TextIO) -> bool:
    """Whether the file is such an export. A small one is read like any other document."""
    head = stream.read(_HEAD_CHARACTERS)
    stream.seek(0)
    listed = _LISTED.match(head)
    is_export = _OTLP.match(head) or _CONSOLE.match(head) or (listed and _OF_A_TRACE.search(head, listed.end()))
    return bool(is_export) and content_size(path, limits.STREAMED_FILE_BYTES) > limits.SPAN_CHARACTERS


def pieces(path: Path, stream: TextIO) -> Iterator[tuple[int, Any]]:
    """Each span or trace with its line, as a record that its envelope knows."""
    head = stream.read(_HEAD_CHARACTERS)
    stream.seek(0)
    listed = _LISTED.match(head)
    window = Window(path, stream, limits.SPAN_CHARACTERS)
    while window.next_character(after=SEPARATOR):
        if _OTLP.match(head):
            for line, span in _items_under(window, "spans", _AROUND_SPANS):
                yield line, {"scopeSpans": [{"spans": [span]}]}
        elif listed:
            yield from _items_under(window, listed[1], set())
        else:
            yield window.line, window.value()[0]


def _items_under(window: Window, wanted: str, around: set[str]) -> Iterator[tuple[int, Any]]:
    """The items of each list named `wanted` in the next value. Only the fields named in `around` are entered."""
    opening = window.next_character(after=SPACE)
    if opening not in ("{", "["):
        window.value()
        return
    for _ in _members(window, "}" if opening == "{" else "]"):
        if opening == "[":
            yield from _items_under(window, wanted, around)
            continue
        name = str(window.value()[0])
        following = window.next_character(after=_COLON)
        if name == wanted and following == "[":
            for _ in _members(window, "]"):
                yield window.line, window.value()[0]
        elif name in around:
            yield from _items_under(window, wanted, around)
        else:
            window.value()


def _members(window: Window, closing: str) -> Iterator[None]:
    """Enter a list or a mapping, stop before each of its members, and leave it."""
    window.step()
    while True:
        following = window.next_character(after=SEPARATOR)
        if not following:
            raise window.error("not valid JSON: the document is never closed. Check that the file is whole.")
        if following == closing:
            window.step()
            return
        yield
