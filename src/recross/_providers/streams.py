"""Streamed replies: server-sent events and JSON lines. A stream is read to its end before anything is made of it."""

import re
from typing import Any, NamedTuple

from recross._core.messages import Outcome, Reply
from recross._providers.connection import Response
from recross._providers.reading import parsed

BROKEN_OFF = Reply(Outcome.RETRYABLE, detail="the stream broke off before its end", maybe_billed=True)

_EVENTS = "text/event-stream"
_LINES = re.compile(r"nd-?json|json-?l|json-seq|stream\+json")
_LINE_END = re.compile(r"\r\n|\r|\n")
_DONE = "[DONE]"
_CLOSING_EVENTS = {"done", "end", "close", "complete", "message_stop", "message_end"}
_IDLE_EVENTS = {"ping", "keepalive", "keep-alive", "heartbeat"}


class Stream(NamedTuple):
    pieces: list[Any]
    """Each is a JSON object, list or string, or else the text as it came."""
    says_done: bool
    """It holds one of the usual marks of an end."""
    is_cut: bool
    """It ends in the middle of a piece."""

    @property
    def error(self) -> Any:
        for piece in self.pieces:
            if isinstance(piece, dict) and (piece.get("error") or piece.get("type") == "error"):
                return piece.get("error") or piece
        return None


def stream_in(response: Response) -> Stream | None:
    if response.content_type == _EVENTS:
        return _events(response.text)
    if not _LINES.search(response.content_type):
        return None
    lines = [text for line in response.text.split("\n") if (text := line.strip("\x1e \r"))]
    pieces = [_piece(line) for line in lines if line != _DONE]
    return Stream(pieces, _DONE in lines, bool(pieces) and _is_half_of_json(pieces[-1]))


def _events(text: str) -> Stream:
    pieces: list[Any] = []
    data: list[str] = []
    name, says_done = "", False
    for line in [*_LINE_END.split(text), ""]:
        field, _, value = line.partition(":")
        if field == "data":
            data.append(value.removeprefix(" "))
        elif field == "event":
            name = value.strip().lower()
        elif not line:
            content = "\n".join(data)
            is_end = content.strip() == _DONE or name in _CLOSING_EVENTS
            says_done |= is_end
            if name == "error":
                pieces.append({"error": _piece(content) or name})
            elif data and name not in _IDLE_EVENTS and not (is_end and isinstance(_piece(content), str)):
                pieces.append(_piece(content))
            data, name = [], ""
    is_unfinished = not text.endswith(("\n", "\r")) and bool(pieces) and isinstance(pieces[-1], str)
    return Stream(pieces, says_done, is_unfinished and not says_done)


def _piece(text: str) -> Any:
    value = parsed(text)
    return value if isinstance(value, dict | list | str) else text  # in a stream of words, 42 is a word


def _is_half_of_json(piece: Any) -> bool:
    return isinstance(piece, str) and piece.startswith(("{", "["))
