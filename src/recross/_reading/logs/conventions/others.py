"""Attributes that single SDKs write, and a tool's span in a convention that nobody listed."""

import re

from recross._reading.cells import unpacked
from recross._reading.logs.conventions.attributes import Attributes
from recross._reading.logs.conventions.genai import messages_of_events
from recross._reading.logs.spans import Content, kind_named

_ADK_SETTING = "With Google's ADK, set ADK_CAPTURE_MESSAGE_CONTENT_IN_SPANS=true"
_ABOUT_A_TOOL = r"(?:^|[._])(?:tool|function_?call)[a-z._]*"
_TOOL_NAME = re.compile(_ABOUT_A_TOOL + "name$", re.IGNORECASE)
_TOOL_INPUT = re.compile(_ABOUT_A_TOOL + "(?:args|arguments|input|params)$", re.IGNORECASE)
_TOOL_OUTPUT = re.compile(_ABOUT_A_TOOL + "(?:result|output|response)$", re.IGNORECASE)


def langfuse(attributes: Attributes) -> Content | None:
    if not attributes.has("langfuse"):
        return None
    return Content(
        kind=kind_named(attributes.get("langfuse.observation.type")),
        session=attributes.text("langfuse.session.id"),
        inputs=[attributes.get("langfuse.observation.input")],
        outputs=[attributes.get("langfuse.observation.output")],
    )


def google_adk(attributes: Attributes) -> Content | None:
    """It writes all four attributes on every span, with an empty mapping in those that do not apply."""
    if not attributes.has("gcp"):
        return None
    names = (
        ("tool_call_args", "tool_response") if attributes.get("gen_ai.tool.name") else ("llm_request", "llm_response")
    )
    given, returned = (attributes.get(f"gcp.vertex.agent.{name}") for name in names)
    return Content(
        thread=attributes.text("gcp.vertex.agent.session_id"), inputs=[given], outputs=[returned], setting=_ADK_SETTING
    )


def mlflow(attributes: Attributes) -> Content | None:
    if not attributes.has("mlflow"):
        return None
    return Content(
        kind=kind_named(attributes.get("mlflow.spanType")),
        inputs=[attributes.get("mlflow.spanInputs")],
        outputs=[attributes.get("mlflow.spanOutputs")],
        offered=[attributes.get("mlflow.chat.tools")],
    )


def logfire(attributes: Attributes) -> Content | None:
    """Also Pydantic AI, whose earlier versions keep OpenTelemetry's events in an attribute."""
    if not attributes.has("logfire"):
        return None
    get = attributes.get
    listed = unpacked(get("events"))
    events = [each for each in listed if isinstance(each, dict)] if isinstance(listed, list) else []
    sent, received = messages_of_events((str(each.get("event.name")), each) for each in events)
    return Content(
        kind="model" if get("request_data") and get("response_data") else None,
        inputs=[sent or None, get("request_data", "tool_arguments")],
        outputs=[received or None, get("response_data", "tool_response")],
    )


def unknown_tool(attributes: Attributes) -> Content:
    """Any span that names a tool in an attribute is a call of it, so that no SDK's call can vanish."""

    def named(pattern: re.Pattern[str]) -> list[str]:
        return [name for name in attributes.values if pattern.search(name)]

    tool = attributes.text(*named(_TOOL_NAME))
    if not tool:
        return Content()
    return Content(
        tool=tool, inputs=[attributes.get(*named(_TOOL_INPUT))], outputs=[attributes.get(*named(_TOOL_OUTPUT))]
    )
