"""The telemetry of the Vercel AI SDK."""

from recross._reading.logs.conventions.attributes import Attributes
from recross._reading.logs.spans import Content, Kind

_SETTING = "With the Vercel AI SDK, leave recordInputs and recordOutputs on in its telemetry settings"
_THREADS = ("sessionId", "session_id", "threadId", "thread_id", "conversationId", "chatId")


def content(attributes: Attributes) -> Content | None:
    if not attributes.has("ai"):
        return None
    get = attributes.get
    text = get("ai.response.text", "ai.response.object", "ai.result.text", "ai.result.object")
    calls = get("ai.response.toolCalls", "ai.result.toolCalls")
    return Content(
        kind=_kind(attributes.text("ai.operationId")),
        tool=attributes.text("ai.toolCall.name"),
        call_id=attributes.text("ai.toolCall.id"),
        thread=attributes.text(*(f"ai.telemetry.metadata.{name}" for name in _THREADS)),
        inputs=[get("ai.prompt.messages", "ai.toolCall.args", "ai.toolCall.input", "ai.prompt")],
        outputs=[
            {"role": "assistant", "content": text, "tool_calls": calls} if text or calls else None,
            get("ai.toolCall.result", "ai.toolCall.output"),
        ],
        offered=[get("ai.prompt.tools")],
        setting=_SETTING,
    )


def _kind(operation: str) -> Kind | None:
    if operation == "ai.toolCall":
        return "tool"
    if operation.startswith("ai.embed"):
        return "ignored"
    if operation.endswith((".doGenerate", ".doStream")):
        return "model"
    return "other" if operation else None
