"""OpenInference, which Arize Phoenix and many instrumentations of LangGraph and the Agents SDK write."""

from typing import Any

from recross._reading.cells import unpacked
from recross._reading.logs.conventions.attributes import Attributes
from recross._reading.logs.spans import THREAD_KEYS, Content, is_recorded, kind_named

_SETTING = "With OpenInference, unset OPENINFERENCE_HIDE_INPUTS, OPENINFERENCE_HIDE_OUTPUTS and their like"
_FEWEST_TOKENS = 4
_HIDDEN = {"type": "redacted"}


def content(attributes: Attributes) -> Content | None:
    if not attributes.has("openinference", "input", "output", "llm", "tool"):
        return None
    get = attributes.get
    metadata = unpacked(get("metadata"))
    threads = [metadata.get(key) for key in THREAD_KEYS] if isinstance(metadata, dict) else []
    return Content(
        kind=kind_named(get("openinference.span.kind")),
        tool=attributes.text("tool.name"),
        call_id=attributes.text("tool.id", "tool_call.id"),
        thread=next((str(thread) for thread in threads if thread), ""),
        # The whole value comes first, since a span drops attributes beyond its limit, 128 by default.
        inputs=[get("input.value"), _messages(attributes, "llm.input_messages"), _arguments(get("tool.parameters"))],
        outputs=[
            get("output.value"),
            _joined_if_streamed(_messages(attributes, "llm.output_messages")),
            attributes.listed("retrieval.documents") or None,
        ],
        offered=[_inner(_inner(each, "tool"), "json_schema") for each in attributes.listed("llm.tools")],
        setting=_SETTING if attributes.has("openinference") else "",
    )


def _arguments(parameters: Any) -> Any:
    """`tool.parameters` should be the tool's schema, but some instrumentations put a call's arguments there."""
    fields = unpacked(parameters)
    is_schema = not isinstance(fields, dict) or any(isinstance(value, dict) for value in fields.values())
    return None if is_schema else fields or None


def _messages(attributes: Attributes, prefix: str) -> list[dict[str, Any]] | None:
    return [_message(_inner(each, "message")) for each in attributes.listed(prefix)] or None


def _joined_if_streamed(messages: list[dict[str, Any]] | None) -> list[dict[str, Any]] | None:
    """Some instrumentations record each token of a stream as a message. A check must see the text in one piece."""
    if not messages or len(messages) < _FEWEST_TOKENS:
        return messages
    if any(each["parts"] or each["tool_calls"] or not isinstance(each.get("content", ""), str) for each in messages):
        return messages
    return [{"role": "assistant", "content": "".join(each.get("content", "") for each in messages)}]


def _message(given: Any) -> dict[str, Any]:
    message = dict(given) if isinstance(given, dict) else {"content": given}
    parts = [_inner(each, "message_content") for each in _items(message.pop("contents", None))]
    message["parts"] = [_HIDDEN if _is_hidden(_inner(part, "text")) else part for part in parts]
    if _is_hidden(message.get("content")):
        message["content"] = [_HIDDEN]
    message["tool_calls"] = [_inner(each, "tool_call") for each in _items(message.get("tool_calls"))]
    if "function_call_name" in message:
        arguments = message.pop("function_call_arguments_json", None)
        message["tool_calls"].append({"name": message.pop("function_call_name"), "arguments": arguments})
    return message


def _is_hidden(text: Any) -> bool:
    return isinstance(text, str) and bool(text.strip()) and not is_recorded(text)


def _items(value: Any) -> list[Any]:
    if isinstance(value, list):
        return value
    return [value] if value else []


def _inner(holder: Any, name: str) -> Any:
    return holder.get(name, holder) if isinstance(holder, dict) else holder
