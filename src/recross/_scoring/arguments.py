"""Reading the arguments of a tool call."""

from collections.abc import Iterator, Sequence
from typing import Any

import msgspec

from recross._core.messages import Message, ToolCall


class CannotTell(Exception):
    """A check could not be evaluated, so its rule is unscored for this turn."""


def arguments_of(call: ToolCall) -> dict[str, Any]:
    try:
        arguments = msgspec.json.decode(call["function"]["arguments"].strip() or "{}")
    except (msgspec.DecodeError, RecursionError):
        arguments = None
    if not isinstance(arguments, dict):
        raise CannotTell("its arguments are not a JSON object")
    return arguments


def malformed_call(messages: Sequence[Message]) -> str:
    """Names the first call whose arguments cannot be read, if there is one."""
    for message in messages:
        for call in message.get("tool_calls", ()):
            try:
                arguments_of(call)
            except CannotTell as problem:
                return f"malformed call: {call['function']['name']} was called, but {problem}"
    return ""


def texts_in(value: Any) -> Iterator[str]:
    """Every key and every plain value of some JSON, as text."""
    if isinstance(value, dict):
        for name, inner in value.items():
            yield name
            yield from texts_in(inner)
    elif isinstance(value, list):
        for item in value:
            yield from texts_in(item)
    elif value is not None:
        yield str(value)
