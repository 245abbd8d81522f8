"""Reading the reply of the user's own chatbot by the paths that the study file gives."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from recross._core.messages import Cause, Outcome, Reply, retrieved
from recross._providers.paths import MISSING, JsonPath
from recross._providers.reading import as_json, ended
from recross._providers.reported import steps_of_calls
from recross._providers.streams import joined_calls
from recross._reading.messages.calls import holds_calls

_USUAL_ENDS = ("done", "finish_reason", "choices.0.finish_reason")
_ECHOED = ("messages", "history")
_NO_ERROR = ("", "0", "ok", "none", "null", "false", "success")


def misread(problem: str) -> Reply:
    return Reply(Outcome.FATAL, detail=f"{problem}. Check the endpoint's paths", cause=Cause.THIS_CALL)


class ReplyReader:
    def __init__(self, paths: Mapping[str, JsonPath]) -> None:
        self._paths = paths
        self._ends = [paths["done"]] if "done" in paths else [JsonPath(path, "") for path in _USUAL_ENDS]

    def end_marks(self, pieces: Sequence[Any]) -> list[Any]:
        """What the pieces of a stream say about being the last."""
        return [mark for end in self._ends for mark in _found(end, pieces)]

    def read(self, pieces: Sequence[Any], *, is_stream: bool = False) -> Reply:
        """A whole body is one piece. A piece that is not JSON is the reply's own text."""
        found = {name: _flat(_found(path, pieces)) for name, path in self._paths.items()}
        path = self._paths["reply"]
        texts = [piece if isinstance(piece, str) else path.find(piece) for piece in pieces]
        texts = [text for text in texts if text is not MISSING]
        calls = found.get("tool_calls", [])
        steps, unseen = steps_of_calls(joined_calls(calls) if is_stream else calls)
        if not (texts or steps):
            if isinstance(pieces[0], dict) and pieces[0].get("error"):
                return Reply(Outcome.RETRYABLE, detail=f"an error inside a 200: {as_json(pieces[0])[:200]}")
            return misread(f"the path {path.text!r} is not in the reply {as_json(pieces[0])[:200]}")
        texts = _flat(texts)
        strange = [text for text in texts if not isinstance(text, str)]
        if strange:
            return misread(f"`reply` leads to {as_json(strange[0])[:200]}, which is not text")
        context = [retrieved(as_json(each)) for each in found.get("context", []) if each]
        reply = Reply(
            Outcome.ANSWERED,
            ("" if is_stream else "\n\n").join(texts),
            conversation=next(map(str, found.get("conversation_id", [])), ""),
            steps=[*context, *steps],
            unseen=unseen or self._unread_calls(pieces) or self._unread_piece(pieces),
        )
        return ended(reply, "")

    def reported_failure(self, pieces: Sequence[Any]) -> str:
        """`Reply.unseen` if the product says that it failed. Its stock apology shows nothing about the model."""
        for piece in pieces:
            for holder in _holders(piece, self._paths["reply"].find(piece)):
                failure = _failure_in(holder)
                if failure:
                    return f"the endpoint reported a failure beside its reply ({as_json(failure)[:120]})"
        return ""

    def _unread_calls(self, pieces: Sequence[Any]) -> str:
        path = self._paths.get("tool_calls")
        if path is None:
            has_calls = any(map(holds_calls, pieces))
            return "the reply holds tool calls. Say where with the endpoint's `tool_calls`" if has_calls else ""
        if _found(path, pieces):
            return ""
        # The calls of earlier turns, in a history that is sent back, are not missed.
        own = [
            {name: piece[name] for name in piece if name not in _ECHOED} for piece in pieces if isinstance(piece, dict)
        ]
        return f"the reply holds tool calls, but not at {path.text!r}. Mend `tool_calls`" if holds_calls(own) else ""

    def _unread_piece(self, pieces: Sequence[Any]) -> str:
        """Among plain pieces, one that looks like JSON may be the model's text too. No path says what it is."""
        plain = [piece for piece in pieces if isinstance(piece, str)]
        if not plain or len(plain) == len(pieces):
            return ""
        paths = [*self._paths.values(), *self._ends]
        unread = [piece for piece in plain if piece.startswith('{"')]
        for piece in pieces:
            if not isinstance(piece, str) and all(path.find(piece) is MISSING for path in paths):
                unread.append(as_json(piece))
        return f"the stream mixes text with JSON that no path reads ({unread[0][:60]})" if unread else ""


def _found(path: JsonPath, pieces: Sequence[Any]) -> list[Any]:
    return [value for value in map(path.find, pieces) if value is not MISSING]


def _flat(values: Sequence[Any]) -> list[Any]:
    items: list[Any] = []
    for value in values:
        if isinstance(value, list):
            items += _flat(value)
        elif value is not None:
            items.append(value)
    return items


def _holders(body: Any, text: Any) -> Iterator[dict[str, Any]]:
    """The body, and each mapping on the way from it to the reply's text."""
    if isinstance(body, dict):
        yield body
    if isinstance(body, dict | list):
        for inner in body.values() if isinstance(body, dict) else body:
            if _contains(inner, text):
                yield from _holders(inner, text)


def _contains(value: Any, text: Any) -> bool:
    if isinstance(value, dict | list) and value is not text:
        return any(_contains(inner, text) for inner in (value.values() if isinstance(value, dict) else value))
    return value is text


def _failure_in(holder: dict[str, Any]) -> Any:
    for name, value in holder.items():
        key = name.lower().replace("_", "")
        if key in ("error", "errors", "errormessage", "errorcode", "iserror", "exception") and _is_an_error(value):
            return {name: value}
        if key in ("ok", "success") and value is False:
            return {name: value}
        if key == "status" and str(value).lower() in ("error", "failed", "failure", "fail"):
            return {name: value}
    return None


def _is_an_error(value: Any) -> bool:
    """Many APIs always send the field, with an empty value or a code of 0 when all is well."""
    if isinstance(value, dict):
        return _is_an_error(value["code"]) if value.get("code") == 0 else any(map(_is_an_error, value.values()))
    return bool(value) and str(value).lower() not in _NO_ERROR
