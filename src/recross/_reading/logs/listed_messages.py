"""A tracer's list of messages, in which calls and the definitions of tools can pose as something else."""

from typing import Any

from recross._reading.cells import unpacked
from recross._reading.messages.parts import RETRIEVED, Call, LoggedMessage, Part, Result, Unseen
from recross._reading.messages.speakers import read_item, unknown_speaker
from recross._reading.omissions import BadRecord
from recross._reading.record import Record

_LISTS_OF_TOOLS = ("function_declarations", "functionDeclarations", "function", "toolSpec")


def read_listed(place: Record, items: list[Any]) -> tuple[list[LoggedMessage], list[str]]:
    """The messages, and the names of the tools whose definitions stand among them."""
    messages: list[LoggedMessage] = []
    offered: list[str] = []
    waiting: list[Call] = []
    for number, item in enumerate(items, start=1):
        if _is_definition(item):
            offered += tool_names(item["content"])
            continue
        for message in _read(place, number, item, waiting):
            messages.append(LoggedMessage(message.role, [_matched(part, waiting) for part in message.parts]))
    return [message for message in messages if message.parts or message.role != "user"], offered


def tool_names(definitions: Any) -> list[str]:
    """The names in a list of tools' definitions, in any vendor's shape."""
    given = unpacked(definitions)
    if isinstance(given, list):
        return [name for each in given for name in tool_names(each)]
    if not isinstance(given, dict):
        return []
    if isinstance(given.get("name"), str):
        return [given["name"]]
    return [name for key in _LISTS_OF_TOOLS for name in tool_names(given.get(key))]


def _read(place: Record, number: int, item: Any, waiting: list[Call]) -> list[LoggedMessage]:
    speaker = unknown_speaker(item)
    if speaker and any(call.name == speaker for call in waiting):
        item = item | {"role": "tool", "name": speaker}
    elif speaker:
        return [LoggedMessage("tool", [Unseen(f"a message from {speaker[:40]!r}, which is no known speaker")])]
    if _holds_only_calls(item):
        item = {"role": "assistant", "tool_calls": item["content"]}
    try:
        return read_item(place, number, item)
    except BadRecord:
        return [LoggedMessage("tool", [Unseen("a message with no known speaker")])]


def _is_definition(item: Any) -> bool:
    """Langfuse's handler for LangChain lists each offered tool as a message from a tool."""
    if not isinstance(item, dict) or item.get("role") != "tool" or item.get("tool_call_id"):
        return False
    content = item.get("content")
    if not isinstance(content, dict):
        return False
    described = content.get("function", content)
    has_schema = isinstance(described, dict) and bool(described.keys() & {"parameters", "input_schema"})
    return bool(tool_names(content)) and (has_schema or content.get("type") == "function")


def _holds_only_calls(item: Any) -> bool:
    """Koog writes calls as JSON in a message's text, and sends them back under the role of a tool."""
    if not isinstance(item, dict) or item.get("role") not in ("assistant", "tool") or item.get("tool_call_id"):
        return False
    text = item.get("content")
    calls = unpacked(text) if isinstance(text, str) and '"function"' in text else None
    return isinstance(calls, list) and not item.get("tool_calls") and all(map(_is_call, calls))


def _is_call(item: Any) -> bool:
    function = item.get("function") if isinstance(item, dict) else None
    return isinstance(function, dict) and function.keys() >= {"name", "arguments"} and "id" in item


def _matched(part: Part, waiting: list[Call]) -> Part:
    """A result that names no call answers the first that is waiting. Only this list shows which that is."""
    if isinstance(part, Call):
        waiting.append(part)
    if not isinstance(part, Result) or part.name == RETRIEVED:
        return part
    for call in waiting:
        if call.id == part.call_id if part.call_id else part.name in ("", call.name):
            waiting.remove(call)
            return part._replace(call_id=call.id)
    return part
