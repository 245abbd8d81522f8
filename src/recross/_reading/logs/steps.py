"""One step of a trace, in the same words for every tracing tool, and the messages in its input and output."""

from dataclasses import dataclass, field
from typing import Any, Literal

from recross._reading.cells import is_prose, unpacked
from recross._reading.columns import nested_fields
from recross._reading.messages.content import content_parts
from recross._reading.messages.parts import LoggedMessage, written_out
from recross._reading.messages.speakers import is_message, read_item
from recross._reading.names import REPLY, USER
from recross._reading.record import Record, is_blank

Kind = Literal["model", "tool", "retrieval", "other"]

# Where SDKs and frameworks put the messages of a request and of a response, the likeliest first.
_IN_REQUEST = ("messages", "contents", "input", "prompts", *USER, "query", "args", "kwargs")
_IN_RESPONSE = ("choices", "generations", "candidates", "messages", "message", "output", "content", "text", *REPLY)
_SYSTEM = ("system", "instructions", "system_instruction")


@dataclass(slots=True)
class Step:
    place: Record
    """Where it stands in its file, without its data."""
    id: str
    trace: str
    session: str
    started: float
    kind: Kind
    name: str = ""
    call_id: str = ""
    failed: bool = False
    metadata: dict[str, Any] = field(default_factory=dict)
    input: Any = None
    output: Any = None


def request_messages(place: Record, request: Any) -> list[LoggedMessage]:
    """The messages that a model was sent. Plain text is the user's."""
    request = unpacked(request)
    given = place.inner(request).get(*_SYSTEM) if isinstance(request, dict) and not is_message(request) else None
    system = [LoggedMessage("system", content_parts(unpacked(given)))] if given else []
    return system + _messages(place, request, "user", _IN_REQUEST)


def response_messages(place: Record, response: Any) -> list[LoggedMessage]:
    """The messages that came back. Plain text is the assistant's, and so is a structure that holds no message."""
    return _messages(place, unpacked(response), "assistant", _IN_RESPONSE)


def is_empty(value: Any) -> bool:
    return is_blank(value) or value in ([], {})


def _messages(place: Record, value: Any, role: str, keys: tuple[str, ...]) -> list[LoggedMessage]:
    if is_empty(value):
        return []
    if is_message(value):
        return read_item(place, 1, value)
    if isinstance(value, list):
        return [message for item in value for message in _messages(place, item, role, keys)]
    if not isinstance(value, dict):
        return [LoggedMessage(role, content_parts(value))]
    fields = place.inner(value).fields
    if "tool_calls" in fields and role == "assistant":
        return read_item(place, 1, value | {"role": role})
    if all(map(is_empty, fields.values())):
        return []
    name = next((key for key in keys if not is_empty(fields.get(key))), None)
    if name is None and "type" in fields:
        return [LoggedMessage(role, content_parts(value))]
    if name is None or _has_other_text(fields, name):
        return [LoggedMessage(role, [written_out(value)])]
    return _messages(place, fields[name], role, keys)


def _has_other_text(fields: dict[str, Any], name: str) -> bool:
    """A model that is asked for JSON can use these names too. Then every field is part of its reply."""
    others = {key: value for key, value in fields.items() if key != name and key not in (*_SYSTEM, "tools")}
    return isinstance(fields[name], str) and any(is_prose(v) and v != fields[name] for _, v in nested_fields(others))
