"""The messages in the input or the output of a span, which may be a request, a response, a graph's state or a text."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any

from recross._reading.cells import is_prose, unpacked
from recross._reading.columns import nested_fields
from recross._reading.logs import prompts
from recross._reading.logs.listed_messages import read_listed, tool_names
from recross._reading.messages.calls import calls_in
from recross._reading.messages.content import content_parts
from recross._reading.messages.parts import Call, Fields, LoggedMessage, Unseen, written_out
from recross._reading.messages.speakers import ROLES, is_message
from recross._reading.names import REPLY, USER
from recross._reading.record import Record, is_blank

# Where SDKs and frameworks put the messages of a request and of a response, the likeliest first.
_IN_REQUEST = ("messages", "contents", "input", "prompts", *USER, "query", "new_message", "inputs", "args", "kwargs")
_IN_RESPONSE = (
    *("choices", "generations", "candidates", "messages", "message", "output", "content", "text"),
    *(*REPLY, "outputs"),
)
_SYSTEM = ("system", "instructions", "system_instruction", "systeminstruction")
_SETTINGS = ("config", "kwargs")


class Certainty(IntEnum):
    """How well a payload says who speaks."""

    NONE = 0
    PLAIN = 1
    """It names no speaker, so it is taken to be the usual one's."""
    LABELLED = 2
    """It is one text with labels such as "Human:"."""
    STATED = 3


@dataclass
class Payload:
    messages: list[LoggedMessage] = field(default_factory=list)
    certainty: Certainty = Certainty.STATED
    offered: list[str] = field(default_factory=list)
    structure: Any = None
    """Of a response: the fields in which no single message was found."""

    @property
    def merit(self) -> tuple[int, ...]:
        """Of several records of one thing, the one with the greatest merit is read."""
        parts = [part for message in self.messages if message.role != "system" for part in message.parts]
        if not parts:
            return (-1,)
        unseen = sum(isinstance(part, Unseen) for part in parts)
        return self.certainty, -unseen, sum(isinstance(part, Call) for part in parts)


def decoded(value: Any, *, texts_too: bool = False) -> Any:
    """The structure that a text spells out, however often it was encoded. A quoted text is unquoted on request."""
    inner = value
    while isinstance(inner, str) and inner.startswith('"'):
        try:
            inner = json.loads(inner)
        except ValueError:
            break
    inner = unpacked(inner)
    return inner if texts_too or not isinstance(inner, str) else value


def is_empty(value: Any) -> bool:
    return is_blank(value) or value in ([], {})


def texts_in(value: Any) -> Iterator[str]:
    if isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from texts_in(inner)
    elif isinstance(value, str):
        yield value


def system_message(given: Any) -> list[LoggedMessage]:
    """Only the text of a system prompt counts. Gemini gives it as a message of its own."""
    value = decoded(given)
    parts = content_parts(value.get("parts", value) if isinstance(value, dict) else value)
    return [LoggedMessage("system", parts)] if parts else []


def read_request(place: Record, given: Any, *, of_model: bool) -> Payload:
    """The messages that a model was sent or, unless `of_model`, that the product was."""
    request = decoded(given, texts_too=not of_model)
    reader = _Reader(place, "user", of_model)
    if isinstance(request, dict) and not is_message(request):
        fields = Fields.of(request).unread
        for holder in [fields, *(Fields.of(fields[n]).unread for n in _SETTINGS if isinstance(fields.get(n), dict))]:
            reader.found.messages += system_message(next((holder[name] for name in _SYSTEM if name in holder), None))
            reader.found.offered += tool_names(holder.get("tools") or holder.get("functions"))
    reader.read(request)
    return reader.found


def read_response(place: Record, given: Any, *, of_model: bool) -> Payload:
    """The messages that came back. Plain text is the assistant's, and so is a model's structure with no message."""
    reader = _Reader(place, "assistant", of_model)
    reader.read(decoded(given, texts_too=not of_model))
    return reader.found


class _Reader:
    def __init__(self, place: Record, role: str, of_model: bool) -> None:
        self._place = place
        self._role = role
        self._of_model = of_model
        self.found = Payload()

    def read(self, value: Any) -> None:
        if is_empty(value):
            return
        if isinstance(value, list):
            self._list(value)
        elif is_message(value):
            self._listed([value])
        elif isinstance(value, dict):
            self._mapping(value)
        elif self._role == "user":
            self._prompt(written_out(value))
        else:
            self._add([LoggedMessage(self._role, content_parts(value))], Certainty.PLAIN)

    def _add(self, messages: list[LoggedMessage], certainty: Certainty) -> None:
        self.found.messages += messages
        self.found.certainty = min(self.found.certainty, certainty)

    def _unassigned(self) -> None:
        self._add([LoggedMessage("tool", [prompts.UNASSIGNED])], Certainty.NONE)

    def _listed(self, items: list[Any]) -> None:
        messages, offered = read_listed(self._place, items)
        self._add(messages, Certainty.STATED)
        self.found.offered += offered

    def _list(self, given: list[Any]) -> None:
        items = [{"role": item[0], "content": item[1]} if _is_pair(item) else item for item in given]
        if all(map(is_message, items)):
            self._listed(items)
        elif self._role == "user" and sum(isinstance(item, str) for item in items) > 1:
            self._unassigned()
        else:
            for item in items:
                self.read(item)

    def _prompt(self, text: str) -> None:
        """What the product was sent is the user's, whatever it holds. What a model was sent may be anyone's."""
        labelled = prompts.split_at_labels(text) if self._of_model else None
        if labelled:
            self._add(labelled, Certainty.LABELLED)
        elif self._of_model and prompts.has_markup(text):
            self._unassigned()
        else:
            self._add([LoggedMessage("user", [text])], Certainty.PLAIN)

    def _mapping(self, value: dict[str, Any]) -> None:
        fields = {name: each for name, each in Fields.of(value).unread.items() if not is_empty(each)}
        if not fields:
            return
        if self._role == "assistant" and fields.keys() & {"tool_calls", "toolcalls"}:
            self._listed([value | {"role": self._role}])
            return
        if self._role == "assistant" and "toolcallid" in fields:
            self._add([LoggedMessage(self._role, calls_in(value))], Certainty.STATED)
            return
        name = next((key for key in (_IN_REQUEST if self._role == "user" else _IN_RESPONSE) if key in fields), None)
        if name is None and "type" in fields:
            self._add([LoggedMessage(self._role, content_parts(value))], Certainty.PLAIN)
        elif name and not _has_other_text(fields, name):
            self.read(fields[name])
        elif self._role == "user":
            self._request_fields(value, fields.get(name or ""))
        else:
            self.found.structure = value
            self._add([LoggedMessage(self._role, [written_out(value)])], Certainty.PLAIN)

    def _request_fields(self, value: dict[str, Any], said: str | None) -> None:
        """Fields of which several hold text, or of which none has a name that we know."""
        sentences = sum(map(is_prose, texts_in(value)))
        if said:
            self._prompt(said)
            self._unassigned()
        elif not self._of_model and sentences < 2:
            self._add([LoggedMessage("user", [written_out(value)])], Certainty.PLAIN)
        elif sentences:
            self._unassigned()


def _is_pair(item: Any) -> bool:
    """LangChain takes a message as a role and a text."""
    return isinstance(item, list) and len(item) == 2 and isinstance(item[0], str) and item[0] in ROLES


def _has_other_text(fields: dict[str, Any], name: str) -> bool:
    """A model that is asked for JSON can use these names too. Then every field is part of its reply."""
    others = {key: value for key, value in fields.items() if key not in (name, *_SYSTEM, "tools", "config")}
    return isinstance(fields[name], str) and any(is_prose(v) and v != fields[name] for _, v in nested_fields(others))
