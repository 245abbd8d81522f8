"""Streamed replies: server-sent events and JSON lines. A stream is read to its end before anything is made of it."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from recross._core.messages import Outcome, Reply
from recross._providers.connection import Response
from recross._providers.reading import as_json, parsed
from recross._reading.cells import is_prose

BROKEN_OFF = Reply(Outcome.RETRYABLE, detail="the stream broke off before its end", maybe_billed=True)

_EVENTS = "text/event-stream"
_LINES = re.compile(r"nd-?json|json-?l|json-seq|stream\+json")
_LINE_END = re.compile(r"\r\n|\r|\n")
_OPENS_AN_EVENT = re.compile(r"\s*(?:(?:event|id|retry)?:.*\s+)*data:")
_DONE = "[DONE]"
_CLOSING_EVENTS = {"done", "end", "close", "complete", "message_stop", "message_end"}
_IDLE_EVENTS = {"ping", "keepalive", "keep-alive", "heartbeat"}


@dataclass
class Stream:
    pieces: list[Any] = field(default_factory=list)
    """Each is a JSON object, list or string, or else the text as it came."""
    says_done: bool = False
    """It holds one of the usual marks of an end."""
    is_cut: bool = False
    """It ends in the middle of a piece."""
    loose_texts: list[str] = field(default_factory=list)
    """Text that is no piece: a line outside any event, or a sentence in a closing event."""

    @property
    def error(self) -> Any:
        for piece in self.pieces:
            if isinstance(piece, dict) and (piece.get("error") or piece.get("type") == "error"):
                return piece.get("error") or piece
        return None

    def why_unseen(self, text: str) -> str:
        """`Reply.unseen` for the loose texts that the reply's `text` does not hold."""
        unread = [loose for loose in self.loose_texts if loose.strip() not in text]
        return f"the stream holds text outside its pieces ({unread[0][:60]!r})" if unread else ""


@dataclass
class _Event:
    name: str = ""
    data: list[str] = field(default_factory=list)


def stream_in(response: Response) -> Stream | None:
    """The stream in a response, if it is one. Many servers give a stream the content type of plain text or JSON."""
    if response.content_type == _EVENTS or _OPENS_AN_EVENT.match(response.text[:2000]):
        return _events(response.text)
    if not (_LINES.search(response.content_type) or _is_json_lines(response.text)):
        return None
    stripped = (line.strip("\x1e \r") for line in response.text.split("\n"))
    lines = [line for line in stripped if line]
    pieces = [_piece(line) for line in lines if line != _DONE]
    return Stream(pieces, _DONE in lines, bool(pieces) and _is_half_of_json(pieces[-1]))


def _is_json_lines(text: str) -> bool:
    first, _, rest = text.lstrip().partition("\n")
    return rest.lstrip().startswith("{") and isinstance(parsed(first), dict)


def _events(text: str) -> Stream:
    stream = Stream()
    lines = _LINE_END.split(text.strip("\r\n"))
    has_separators = "" in lines or bool(re.search(r"\n\r?\n$|\r\r$", text))
    for event in _split_into_events(lines, stream.loose_texts):
        for content in _contents(event.data, has_separators):
            is_end = content.strip() == _DONE or event.name in _CLOSING_EVENTS
            piece = _piece(content)
            if event.name == "error":
                stream.pieces.append({"error": piece or event.name})
            elif is_end and isinstance(piece, str):
                stream.loose_texts += [piece] if is_prose(piece.rstrip(".!")) else []
            elif event.data and event.name not in _IDLE_EVENTS:
                stream.pieces.append(piece)
            stream.says_done = stream.says_done or is_end
    ends_in_text = bool(stream.pieces) and isinstance(stream.pieces[-1], str)
    stream.is_cut = ends_in_text and not text.endswith(("\n", "\r")) and not stream.says_done
    return stream


def _split_into_events(lines: Iterable[str], loose_texts: list[str]) -> Iterator[_Event]:
    event = _Event()
    for line in lines:
        name, _, value = line.partition(":")
        if not line or (name == "event" and event.name):
            yield event
            event = _Event()
        if name == "data":
            event.data.append(value.removeprefix(" "))
        elif name == "event":
            event.name = value.strip().lower()
        elif name.strip() and name not in ("id", "retry"):
            # A server that does not escape a line break in its text sends the rest with no field name.
            continues_text = bool(event.data) and isinstance(_piece(event.data[-1]), str)
            (event.data if continues_text else loose_texts).append(line)
    yield event


def _contents(data: list[str], has_separators: bool) -> list[str]:
    """An event's `data:` lines are one piece, unless the server left out the blank line between its pieces."""
    whole = "\n".join(data)
    if len(data) < 2 or isinstance(parsed(whole), dict | list):
        return [whole]
    has_whole_pieces = any(line.strip() == _DONE or isinstance(parsed(line), dict) for line in data)
    return data if has_whole_pieces or not has_separators else [whole]


def _piece(text: str) -> Any:
    value = parsed(text)
    return value if isinstance(value, dict | list | str) else text  # in a stream of words, 42 is a word


def _is_half_of_json(piece: Any) -> bool:
    return isinstance(piece, str) and piece.startswith(("{", "["))


def joined_calls(fragments: Iterable[Any]) -> list[Any]:
    """Whole calls from their pieces in a stream. A call that comes in one piece stays as it is."""
    calls: list[Any] = []
    open_calls: dict[tuple[str, str], dict[str, Any]] = {}
    for fragment in fragments:
        if not isinstance(fragment, dict):
            calls.append(fragment)
            continue
        function = fragment.get("function")
        piece = fragment | function if isinstance(function, dict) else dict(fragment)
        if isinstance(function, dict):
            del piece["function"]
            piece.setdefault("arguments", "")
        by_id = ("id", str(piece.get("id")))
        by_index = ("index", str(piece.get("index")))
        call = open_calls.get(by_id) if piece.get("id") else None
        call = call or open_calls.get(by_index)
        if call is None or _begins_another(piece, call):
            call = piece
            calls.append(call)
        else:
            _extend(call, piece)
        open_calls[by_id] = open_calls[by_index] = call
    return calls


def _begins_another(piece: dict[str, Any], call: dict[str, Any]) -> bool:
    """Some servers give every call the same index or id, or none, and tell them apart only by a new name."""
    if not piece.keys() & {"name", "index", "id", "arguments", "args"}:
        return True
    if not piece.get("name"):
        return bool(piece.keys() & {"tool", "tool_name", "toolName", "function"})
    if call.get("name") and piece["name"] != call["name"]:
        return True
    if piece.get("id") and piece["id"] != call.get("id"):
        return True
    if not piece.get("id") and piece.get("index") is None:
        return True
    # Two whole sets of arguments that differ are two calls. A repeat of the same is the call's end, with its result.
    earlier = _whole_arguments(call)
    later = _whole_arguments(piece)
    return bool(earlier and later and earlier != later)


def _whole_arguments(call: dict[str, Any]) -> Any:
    given = next((call[name] for name in ("arguments", "args", "input") if call.get(name)), "")
    arguments = parsed(given) if isinstance(given, str) else given
    return arguments if isinstance(arguments, dict) else None


def _extend(call: dict[str, Any], piece: dict[str, Any]) -> None:
    is_repeat = bool(piece.get("name")) and _whole_arguments(piece) is not None
    for name, value in piece.items():
        if value is None or value == "":
            continue
        if name in ("arguments", "args") and call.get(name) and not is_repeat:
            call[name] = as_json(call[name]) + as_json(value)
        else:
            call[name] = value
