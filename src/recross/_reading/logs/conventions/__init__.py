"""The ways in which a span's attributes record a model's call or a tool's. One span may follow several."""

from collections.abc import Mapping, Sequence
from typing import Any

from recross._reading.logs.conventions import genai, openinference, openllmetry, others, vercel
from recross._reading.logs.conventions.attributes import Attributes
from recross._reading.logs.spans import Content

# Where a span records the same thing equally well in two ways, the earlier here is read.
_CONVENTIONS = (
    genai.content,
    others.langfuse,
    openinference.content,
    openllmetry.content,
    vercel.content,
    others.google_adk,
    others.mlflow,
    others.logfire,
)


def content_of(given: Mapping[str, Any], events: Sequence[tuple[str, Mapping[str, Any]]]) -> Content:
    attributes = Attributes(given, events)
    content = Content()
    for convention in _CONVENTIONS:
        found = convention(attributes)
        if found:
            content.add(found)
    if content.kind is None and not content.tool and attributes.get("gen_ai.request.model"):
        content.kind = "model"
    if content.kind in (None, "tool"):
        content.add(others.unknown_tool(attributes))
    return content
