"""One logged message, in any vendor's shape, taken apart into what it says and does.

The shapes are OpenAI's (chat and Responses), Anthropic's, Gemini's, Bedrock's, ShareGPT's, LangChain's, Inspect's, the
Vercel AI SDK's and OpenTelemetry's. They share most of their words, so one reader knows them all.
"""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from recross._core.text import fold, well_formed
from recross._reading.cells import is_prose, unpacked
from recross._reading.record import as_text, field_name, is_blank


class Call(NamedTuple):
    id: str
    name: str
    arguments: str


class Result(NamedTuple):
    """What a tool returned. With neither an id nor a name, it is context that the product looked up."""

    call_id: str
    name: str
    content: str


class Reasoning(NamedTuple):
    text: str


class Unseen(NamedTuple):
    """Something that is there and cannot be read, such as an image."""

    what: str


Part = str | Call | Result | Reasoning | Unseen

_TEXT = {"", "text", "input_text", "output_text", "refusal", "summary_text"}
_REASONING = {"reasoning", "thinking", "thought", "redacted_thinking", "reasoning_text", "reasoning_content"}
_CALL = {"tool_use", "server_tool_use", "mcp_tool_use", "tool_call", "function_call", "functioncall", "tooluse"}
_CALL |= {"custom_tool_call", "mcp_call", "tool_invocation", "dynamic_tool", "server_tool_call", "invalid_tool_call"}
_RESULT = {"tool_result", "tool_call_response", "function_call_output", "custom_tool_call_output", "toolresult"}
_RESULT |= {"function_response", "functionresponse", "server_tool_result", "server_tool_call_response"}
_MARKERS = {"step_start", "step_finish", "cachepoint"}  # these hold nothing
_KEYED = _CALL | _RESULT | _MARKERS
_CALL_ID = ("tool_call_id", "tool_use_id", "call_id", "toolcallid", "tooluseid")
_TOOL_NAME = ("name", "tool_name", "toolname", "function", "tool")
_ARGUMENTS = ("arguments", "args", "input", "parameters", "kwargs")
_OUTPUT = ("output", "result", "response", "content")


@dataclass
class Fields:
    """A mapping under folded names, which remembers what has not been asked for."""

    unread: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def of(cls, given: Mapping[Any, Any]) -> "Fields":
        return cls({field_name(str(name)): value for name, value in given.items() if not is_blank(value)})

    def take(self, *names: str) -> Any:
        return next((self.unread.pop(name) for name in names if name in self.unread), None)

    def text(self, *names: str) -> str:
        return "" if (value := self.take(*names)) is None else written_out(value)


def written_out(value: Any) -> str:
    """Text as it is, and a structure as JSON."""
    return well_formed(json.dumps(value, ensure_ascii=False)) if isinstance(value, list | dict) else as_text(value)


def is_action(kind: str) -> bool:
    """Whether an item of this type is a tool's call or result, or reasoning, which stand among the messages."""
    return kind in _CALL or kind in _RESULT or kind in _REASONING or kind.endswith(("_call", "_call_output"))


def content_parts(content: Any) -> list[Part]:
    """The parts of a message's content, which is a text, one typed part or a list of them."""
    if isinstance(content, list):
        return [part for item in content for part in content_parts(item)]
    if isinstance(content, dict):
        return _typed_part(Fields.of(content))
    return [] if is_blank(content) else [as_text(content)]


def _typed_part(part: Fields) -> list[Part]:
    given = part.text("type")
    kind = fold(given)
    # Gemini and Bedrock name a part by its only key.
    if not kind and (key := next((name for name in part.unread if name in _KEYED), None)):
        inner = part.take(key)
        beside = _typed_part(part) if "text" in part.unread else []
        return beside + (_typed_part(Fields.of(inner | {"type": key})) if isinstance(inner, dict) else [Unseen(key)])
    if kind in _REASONING or part.take("thought") is True or "reasoningcontent" in part.unread:
        thought = part.take("text", "thinking", "reasoning", "content", "summary") if not part.take("redacted") else ""
        return [Reasoning(text) for text in content_parts(thought) if isinstance(text, str)]
    if kind in _RESULT or kind.endswith("_tool_result"):
        return result_parts(part, part.take(*_OUTPUT), part.text(*_CALL_ID, "id"))
    if kind in _CALL or kind.startswith("tool_"):
        if kind not in _CALL:
            part.unread.setdefault("name", given[len("tool-") :])  # the Vercel AI SDK's tool-NAME
        return call_parts(part)
    if kind in _TEXT and (text := part.take("text", "content", "refusal", "value", "parts")) is not None:
        return content_parts(text)
    if kind in _MARKERS or (kind in _TEXT and not any(map(could_hold_speech, part.unread.values()))):
        return []
    return [Unseen(f"a part of type {(kind or next(iter(part.unread)))[:40]!r}")]


def call_parts(call: Fields) -> list[Part]:
    """A tool call, followed by its result where the log keeps the two together."""
    for wrapper in ("function", "custom", "toolinvocation", "server_tool_call"):
        if isinstance(call.unread.get(wrapper), dict):
            call.unread |= Fields.of(call.take(wrapper)).unread
    call_id, name = call.text(*_CALL_ID, "id"), call.text(*_TOOL_NAME)
    if not name:
        return [Unseen("a tool call that names no tool")]
    arguments = call.take(*_ARGUMENTS)
    others = [value for key, value in call.unread.items() if key not in ("type", *_OUTPUT)]
    if arguments is None and any(map(could_hold_speech, others)):
        return [Call(call_id, name, ""), Unseen("the arguments of a tool call")]
    as_it_came = well_formed(arguments) if isinstance(arguments, str) else written_out(arguments or {})
    made: list[Part] = [Call(call_id, name, as_it_came)]
    if (output := call.take(*_OUTPUT, "errortext")) is not None:
        made += result_parts(Fields({"name": name}), output, call_id)
    return made


def calls_in(given: Any) -> list[Part]:
    """The calls of a field such as `tool_calls`: one or a list, as structures or as JSON."""
    calls = unpacked(given)
    return [
        part
        for call in (calls if isinstance(calls, list) else [calls])
        for part in (call_parts(Fields.of(call)) if isinstance(call, dict) else _broken_call(call))
    ]


def _broken_call(call: Any) -> list[Part]:
    return [written_out(call), Unseen("a tool call that is not JSON")]


def result_parts(result: Fields, output: Any, call_id: str | None = None) -> list[Part]:
    """What a tool returned. A list of typed parts is read as such; any other structure is the tool's own data."""
    items = output if isinstance(output, list) and output else [None]
    is_typed = all(isinstance(item, dict) and (_is_text_block(item) or _is_media(item)) for item in items)
    parts = content_parts(output) if is_typed else ["" if output is None else written_out(output)]
    if error := result.take("error"):
        parts.append(f"error: {written_out(error)}")
    text = "\n".join(part for part in parts if isinstance(part, str) and part)
    found = Result(result.text(*_CALL_ID) if call_id is None else call_id, result.text(*_TOOL_NAME), text)
    return [found, *(part for part in parts if isinstance(part, Unseen))]


def _is_text_block(item: dict[str, Any]) -> bool:
    return item.keys() == {"text"} or (item.get("type") in ("text", "input_text", "output_text") and "text" in item)


def _is_media(item: dict[str, Any]) -> bool:
    has_data = bool(item.keys() & {"source", "image", "image_url", "file_data", "data"})
    return has_data and item.get("type") in ("image", "image_url", "input_image", "input_file", "document", "audio")


def could_hold_speech(value: Any) -> bool:
    return is_prose(value) or (isinstance(value, list | dict) and bool(value))
