"""What a Python model returned: text, messages, or the result of LangGraph, the OpenAI Agents SDK or Pydantic AI.

Each framework's result is known by its attributes, so none of them is imported.
"""

import dataclasses
from collections.abc import Mapping, Sequence
from enum import Enum
from typing import Any

import msgspec

from recross._core.messages import Cause, Message, Outcome, Reply, assistant, text_of
from recross._providers.reading import as_json, ended, with_unseen
from recross._providers.reported import reply_of_messages
from recross._reading.messages.speakers import is_message
from recross._reading.omissions import BadRecord

_AGENTS_SDK_BOOKKEEPING = {"tool_approval_item", "mcp_list_tools_item", "compaction_item"}
_HIDDEN_SUB_AGENT = (
    "an agent ran as a tool, and the result does not list that agent's own calls. Return a list of messages that "
    "holds them"
)


def reply_of_returned(answer: Any, asked: Sequence[Message]) -> Reply:
    """The reply in a function's return value. One that cannot be read is a failed call, which names the way out."""
    if isinstance(answer, str):
        return ended(Reply(Outcome.ANSWERED, answer), "")
    try:
        return _read(answer, asked)
    except BadRecord as problem:
        what = f"messages that cannot be read ({problem.cause})"
    except ValueError as problem:
        what = str(problem)
    except (TypeError, AttributeError, RecursionError):
        what = "a message of the wrong shape"
    detail = f"the function returned {what}; return the reply as str, or a list of messages, or an agent's result"
    return Reply(Outcome.FATAL, detail=detail, cause=Cause.THIS_CALL)


def _read(answer: Any, asked: Sequence[Message]) -> Reply:
    if hasattr(answer, "new_items") and hasattr(answer, "final_output"):
        return _of_agents_sdk(answer, asked)
    if callable(getattr(answer, "new_messages", None)):  # Pydantic AI
        reply = reply_of_messages(_plain(answer.new_messages()), asked)
        return _with_output(reply, getattr(answer, "output", None))
    if hasattr(answer, "interrupts") and hasattr(answer, "value"):  # LangGraph, asked for typed output
        answer = answer.value
    given = _plain(answer)
    if isinstance(given, dict) and isinstance(given.get("messages"), list) and not is_message(given):  # a graph's state
        reply = reply_of_messages(_as_messages(given["messages"], answer), asked)
        return _with_output(reply, given.get("structured_response"))
    return reply_of_messages(_as_messages(given if isinstance(given, list) else [given], answer), asked)


def _as_messages(items: list[Any], answer: Any) -> list[Any]:
    """A message without a speaker is the assistant's."""
    messages = []
    for item in items:
        if is_message(item):
            messages.append(item)
        elif isinstance(item, dict) and item.keys() & {"content", "tool_calls"}:
            messages.append(item | {"role": item.get("type") or "assistant"})
        else:
            raise ValueError(type(answer).__name__)
    return messages


def _of_agents_sdk(result: Any, asked: Sequence[Message]) -> Reply:
    items = [item for item in result.new_items if item.type not in _AGENTS_SDK_BOOKKEEPING]
    messages = [_plain(item.raw_item) for item in items]
    reply = _with_output(reply_of_messages(messages, asked), result.final_output)
    origins = [getattr(item, "tool_origin", None) for item in items]
    if any(getattr(origin, "type", None) == "agent_as_tool" for origin in origins):
        return with_unseen(reply, _HIDDEN_SUB_AGENT)
    return reply


def _with_output(reply: Reply, output: Any) -> Reply:
    """The reply with the agent's final output, which the user gets, where no message of the assistant holds it."""
    if output is None or reply.tool_calls:
        return reply
    text = as_json(_plain(output))
    said = text_of([*reply.steps, assistant(reply.raw)])
    if "".join(text.split()) in "".join(said.split()):
        return reply
    steps = [*reply.steps, assistant(reply.raw)] if reply.raw else reply.steps
    return msgspec.structs.replace(reply, outcome=Outcome.ANSWERED, steps=steps, raw=text)


def _plain(value: Any) -> Any:
    """A copy that holds only what JSON can."""
    if isinstance(value, Enum):
        return _plain(value.value)
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, Mapping):
        return {str(name): _plain(inner) for name, inner in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(inner) for inner in value]
    if hasattr(value, "model_dump"):
        return _plain(value.model_dump())
    if dataclasses.is_dataclass(value):
        return {field.name: _plain(getattr(value, field.name)) for field in dataclasses.fields(value)}
    return str(value)
