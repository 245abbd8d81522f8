"""The content of a message, taken apart into what it says and does."""

from typing import Any

from recross._core.text import fold, well_formed
from recross._reading.messages.beside import cited_in, holds_unknown_text
from recross._reading.messages.calls import CALL_ID, OUTPUT, call_parts, result_parts
from recross._reading.messages.parts import Cited, Fields, Part, Reasoning, UnknownField, Unseen, could_hold_speech
from recross._reading.record import as_text, is_blank

_TEXT = {"", "text", "input_text", "output_text", "refusal", "summary_text"}
_REASONING = {"reasoning", "thinking", "thought", "redacted_thinking", "reasoning_text", "reasoning_content"}
_CALL = {"tool_use", "server_tool_use", "mcp_tool_use", "tool_call", "function_call", "functioncall", "tooluse"}
_CALL |= {"custom_tool_call", "mcp_call", "tool_invocation", "dynamic_tool", "server_tool_call", "invalid_tool_call"}
_RESULT = {"tool_result", "tool_call_response", "function_call_output", "custom_tool_call_output", "toolresult"}
_RESULT |= {"function_response", "functionresponse", "server_tool_result", "server_tool_call_response", "tool_error"}
_MARKERS = {"step_start", "step_finish", "cachepoint"}  # these hold nothing
_KEYED = _CALL | _RESULT | _MARKERS
_GEMINI_CALL = {"functioncall", "function_call"}


def is_action(kind: str) -> bool:
    """Whether an item of this type is a tool's call or result, or reasoning, which stand among the messages."""
    return kind in _CALL or kind in _RESULT or kind in _REASONING or kind.endswith(("_call", "_call_output"))


def content_parts(content: Any) -> list[Part]:
    """The parts of a message's content, which is a text, one typed part or a list of them. Texts keep their spacing."""
    if isinstance(content, list):
        return [part for item in content for part in content_parts(item)]
    if isinstance(content, dict):
        return _typed_part(Fields.of(content))
    if is_blank(content):
        return []
    return [well_formed(content) if isinstance(content, str) else as_text(content)]


def _typed_part(part: Fields) -> list[Part]:
    given = part.text("type")
    kind = fold(given)
    key = None if kind else next((name for name in part.unread if name in _KEYED), None)
    if key:
        return _keyed_part(part, key)
    if (
        kind in _REASONING
        or kind.endswith("reasoningcontent")
        or part.take("thought") is True
        or "reasoningcontent" in part.unread
    ):
        thought = "" if part.take("redacted") else part.take("text", "thinking", "reasoning", "content", "summary")
        return [Reasoning(as_text(text)) for text in content_parts(thought) if isinstance(text, str)]
    if kind in _RESULT or kind.endswith("_tool_result"):
        return result_parts(part, part.take(*OUTPUT), part.text(*CALL_ID, "id"))
    if kind in _CALL or kind.startswith("tool_"):
        if kind not in _CALL:
            part.unread.setdefault("name", given[len("tool-") :])  # the Vercel AI SDK's tool-NAME
        return call_parts(part, omits_empty_arguments=kind in _GEMINI_CALL)
    if kind == "function" and isinstance(part.unread.get("function"), dict):
        return call_parts(part)
    if kind in _TEXT:
        text = part.take("text", "content", "refusal", "value", "parts")
        if text is not None:
            return content_parts(text) + _beside_the_text(part)
    if kind in _MARKERS or (kind in _TEXT and not any(map(could_hold_speech, part.unread.values()))):
        return []
    return [Unseen(f"a part of type {(kind or next(iter(part.unread)))[:40]!r}")]


def _beside_the_text(part: Fields) -> list[Part]:
    found: list[Part] = [Cited(text) for text in cited_in(part.unread)]
    found += [UnknownField(name) for name, value in part.unread.items() if holds_unknown_text(name, value)]
    return found


def _keyed_part(part: Fields, key: str) -> list[Part]:
    """Gemini and Bedrock name a part by its only key."""
    inner = part.take(key)
    beside = _typed_part(part) if "text" in part.unread else []
    if not isinstance(inner, dict):
        return [*beside, Unseen(key)]
    return beside + _typed_part(Fields.of(inner | {"type": key}))
