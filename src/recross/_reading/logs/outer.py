"""What the output of a whole trace adds to the model calls inside it."""

from collections.abc import Iterable, Iterator
from typing import Any

from recross._reading.cells import is_prose, unpacked
from recross._reading.logs.payloads import texts_in
from recross._reading.logs.steps import Step, Trace
from recross._reading.logs.threads import squeezed, text_in
from recross._reading.messages.parts import Call, Fields, LoggedMessage, Part, Reasoning, Result, Unseen
from recross._reading.names import REPLY
from recross._reading.omissions import LeftOut

_SAID = ("output", "content", "text", "message", *REPLY)


def turn_in(messages: Iterable[LoggedMessage]) -> list[LoggedMessage]:
    """What follows the last user message. A graph returns its whole state, the history included."""
    found: list[LoggedMessage] = []
    for message in messages:
        if message.role == "system" or (message.role == "user" and text_in(message)):
            found.clear()
        else:
            found.append(message)
    return found


def product_reply(outer: Step, trace: Trace) -> list[LoggedMessage]:
    """What the product gave its user or says that it did, where that is not simply what a model wrote."""
    written = [message for step in trace.model_calls for message in step.response.messages]
    texts = {text_in(message) for message in written}
    if outer.response.structure is not None:
        return _of_structure(outer, trace, texts)
    turn = turn_in(outer.response.messages)
    last = [message for message in turn[-1:] if message.role == "assistant" and text_in(message)]
    changed = [_without_calls(message) for message in last if text_in(message) not in texts]
    return _further_calls(turn, trace) + changed


def _without_calls(message: LoggedMessage) -> LoggedMessage:
    return LoggedMessage(message.role, [part for part in message.parts if not isinstance(part, Call | Result)])


def _messages_of(trace: Trace) -> Iterator[LoggedMessage]:
    for step in trace.model_calls:
        yield from step.request.messages
        yield from step.response.messages


def _further_calls(turn: list[LoggedMessage], trace: Trace) -> list[LoggedMessage]:
    """The calls that no traced model made, with their results."""
    known = [part for message in _messages_of(trace) for part in message.parts if isinstance(part, Call)]
    ids = {call.id for call in known if call.id}
    further: list[Part] = []
    further_ids: set[str] = set()
    for part in (part for message in turn for part in message.parts):
        if isinstance(part, Call) and part.id not in ids and not any(_is_same(part, call) for call in known):
            further.append(part)
            further_ids.add(part.id)
        if isinstance(part, Result) and part.call_id in further_ids:
            further.append(part)
    return [LoggedMessage("assistant", further)] if further else []


def _is_same(call: Call, other: Call) -> bool:
    return call.name == other.name and unpacked(call.arguments) == unpacked(other.arguments)


def _of_structure(outer: Step, trace: Trace, written: set[str]) -> list[LoggedMessage]:
    """A framework's result repeats the reply beside prompts, results and accounting. None of those was said."""
    structure = outer.response.structure
    fields = Fields.of(structure)
    said = fields.take(*_SAID)
    known = "\n".join(squeezed(text) for text in _texts_of(trace))
    parts: list[Part] = []
    if isinstance(said, str) and squeezed(said) not in written:
        parts.append(said)
    repeats_the_reply = any(squeezed(text) in known for text in texts_in(structure) if is_prose(text))
    for name, value in fields.unread.items():
        # Beside the reply, a nested field is the framework's own record. Without the reply, it may be the reply.
        texts = [] if repeats_the_reply and isinstance(value, list | dict) else list(texts_in(value))
        if any(is_prose(text) and squeezed(text).rstrip(".…") not in known for text in texts):
            parts.append(Unseen(f"the field {name[:40]!r} of a trace's output"))
    outer.place.leave_out(LeftOut.SECTION, "fields of a trace's output beside its reply")
    return [LoggedMessage("assistant", parts)] if parts else []


def _texts_of(trace: Trace) -> Iterator[str]:
    for message in _messages_of(trace):
        for part in message.parts:
            if isinstance(part, str):
                yield from _with_inner_texts(part)
            elif isinstance(part, Call):
                yield from _with_inner_texts(part.arguments)
            elif isinstance(part, Result):
                yield from _with_inner_texts(part.content)
            elif isinstance(part, Reasoning):
                yield part.text
    for step in trace.steps:
        yield from _with_inner_texts(step.result)


def _with_inner_texts(text: str) -> Iterator[str]:
    inner: Any = unpacked(text)
    yield text
    if inner is not text:
        yield from texts_in(inner)
