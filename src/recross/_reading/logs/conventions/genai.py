"""OpenTelemetry's own conventions for generative AI: messages as attributes, or as events of the span."""

from collections.abc import Iterable, Mapping
from typing import Any

from recross._reading.cells import unpacked
from recross._reading.logs.conventions.attributes import Attributes
from recross._reading.logs.spans import Content, kind_named

_SETTING = (
    "With OpenTelemetry's instrumentations, set OTEL_SEMCONV_STABILITY_OPT_IN=gen_ai_latest_experimental and "
    "OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT=SPAN_ONLY, which record gen_ai.input.messages and "
    "gen_ai.output.messages"
)
_ROLES = {f"gen_ai.{role}.message": role for role in ("system", "user", "assistant", "tool")}
_CHOICE = "gen_ai.choice"


def content(attributes: Attributes) -> Content:
    get = attributes.get
    found = Content(
        kind=kind_named(get("gen_ai.operation.name")),
        tool=attributes.text("gen_ai.tool.name"),
        call_id=attributes.text("gen_ai.tool.call.id"),
        session=attributes.text("gen_ai.conversation.id", "session.id"),
        system=get("gen_ai.system_instructions"),
        inputs=[get("gen_ai.input.messages", "gen_ai.tool.call.arguments")],
        outputs=[get("gen_ai.output.messages", "gen_ai.tool.call.result", "gen_ai.retrieval.documents")],
        offered=[get("gen_ai.tool.definitions")],
        setting=_SETTING if attributes.has("gen_ai") else "",
    )
    sent, received = messages_of_events(attributes.events)
    if found.tool:  # the events of a tool's span hold its arguments and its result
        found.inputs += [message.get("content") for message in sent]
        found.outputs += [message.get("content") for message in received]
    else:
        found.inputs.append(sent or None)
        found.outputs.append(received or None)
    return found


def messages_of_events(
    events: Iterable[tuple[str, Mapping[str, Any]]],
) -> tuple[list[dict[str, Any]], list[dict[str, Any]]]:
    """The messages that were sent, and those that came back."""
    sent = []
    received = []
    for name, attributes in events:
        if name in _ROLES:
            sent.append(_message(_ROLES[name], attributes))
        elif name == _CHOICE:
            received.append(_message("assistant", attributes))
    return sent, received


def _message(role: str, attributes: Mapping[str, Any]) -> dict[str, Any]:
    body = unpacked(attributes.get("gen_ai.event.content"))
    fields = body if isinstance(body, dict) else attributes
    inner = unpacked(fields.get("message"))
    if isinstance(inner, dict) and inner.keys() & {"role", "content", "tool_calls"}:
        fields = inner
    content = fields.get("content", fields.get("message"))
    blocks = unpacked(content)
    is_blocks = isinstance(blocks, list) and all(isinstance(block, dict) for block in blocks)
    message = {"role": role, "content": blocks if is_blocks else content, "tool_calls": fields.get("tool_calls")}
    return message | ({"tool_call_id": fields.get("id") or fields.get("tool_call_id")} if role == "tool" else {})
