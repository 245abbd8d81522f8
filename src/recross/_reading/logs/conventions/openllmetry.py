"""OpenLLMetry, by Traceloop. Its newer versions write OpenTelemetry's own attributes beside these."""

from typing import Any

from recross._reading.cells import unpacked
from recross._reading.logs.conventions.attributes import Attributes
from recross._reading.logs.spans import THREAD_KEYS, Content, kind_named

_SETTING = "With OpenLLMetry, set TRACELOOP_TRACE_CONTENT=true"


def content(attributes: Attributes) -> Content | None:
    if not attributes.has("gen_ai", "llm", "traceloop"):
        return None
    get = attributes.get
    kind = kind_named(get("llm.request.type", "traceloop.span.kind"))
    return Content(
        kind=kind,
        tool=attributes.text("traceloop.entity.name") if kind == "tool" else "",
        thread=attributes.text(*(f"traceloop.association.properties.{key}" for key in (*THREAD_KEYS, "chat_id"))),
        inputs=[_messages(attributes, "prompt", None), get("gen_ai.prompt"), get("traceloop.entity.input")],
        outputs=[
            _messages(attributes, "completion", "assistant"),
            get("gen_ai.completion"),
            get("traceloop.entity.output"),
        ],
        offered=[attributes.listed("llm.request.functions")],
        setting=_SETTING if kind or attributes.has("traceloop") else "",
    )


def _messages(attributes: Attributes, side: str, role: str | None) -> list[Any] | None:
    messages: list[Any] = []
    for given in attributes.listed(f"gen_ai.{side}") or attributes.listed(f"llm.{side}s"):
        message = {name: value for name, value in given.items() if not name.endswith("filter_results")}
        blocks = unpacked(message.get("content"))
        if isinstance(blocks, list) and blocks and all(isinstance(each, dict) and "type" in each for each in blocks):
            message["content"] = blocks
        if role and message.get("role") in (None, "unknown"):
            message["role"] = role
        # A completion's prompt has no role, and nothing says whose words it holds.
        messages.append(message if "role" in message else message.get("user") or message.get("content"))
    return messages or None
