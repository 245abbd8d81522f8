"""Langfuse's observations and traces: from its API, its batch export and its download button."""

from collections.abc import Iterator
from typing import Any

from recross._reading.cells import unpacked
from recross._reading.logs.conventions import content_of
from recross._reading.logs.spans import THREAD_KEYS, Content, Span, kind_named, plain_metadata, start_time
from recross._reading.omissions import LeftOut
from recross._reading.record import Record, as_text

_SETTING = "With Langfuse, export the input and output fields, and leave capture_input and capture_output on"


def is_export(record: Record) -> bool:
    names = record.fields.keys()
    if names & {"traceid", "trace_id"} and names & {"starttime", "start_time"} and "type" in names:
        return True
    if {"timestamp", "input", "output"} <= names and names & {"sessionid", "session_id", "observations"}:
        return True
    observations = record.get("observations")
    if "trace" in names or not (isinstance(observations, list) and observations):
        return {"trace", "observations"} <= names
    return isinstance(observations[0], dict) and "traceId" in observations[0]


def spans(record: Record, trace_id: str = "") -> Iterator[Span]:
    """An observation, or a trace with or without its observations, or those alone."""
    own = record.inner(record.mapping("trace")) if isinstance(record.get("trace"), dict) else record
    if own.first("id", "timestamp", "starttime", "start_time") or not record.get("observations"):
        span = _span(own, trace_id)
        trace_id = span.trace
        yield span
    observations = record.items("observations") or []
    if any(isinstance(each, str) for each in observations):
        record.leave_out(LeftOut.SECTION, "observations that a trace lists only by id, so export them with it")
    for observation in observations:
        if not isinstance(observation, str):
            yield from spans(record.inner(observation), trace_id)


def _span(record: Record, trace_id: str) -> Span:
    metadata = _mapping(record.get("metadata"))
    kind = record.text("type") or ""
    content = Content(session=record.text("thread_id", "sessionid", "session_id") or "")
    content.add(
        Content(
            kind=None if kind.upper() == "SPAN" else kind_named(kind),
            thread=next((as_text(metadata[key]) for key in THREAD_KEYS if metadata.get(key)), ""),
            inputs=[record.get("input")],
            outputs=[record.get("output")],
            offered=[[{"name": name} for name in _mapping(record.get("tooldefinitions"))]],
            setting=_SETTING,
        )
    )
    # A span that came through OpenTelemetry keeps its attributes in the metadata.
    inner = content_of(_mapping(metadata.get("attributes")), [])
    inner.thread = inner.session or inner.thread
    inner.session = ""
    content.add(inner)
    return Span(
        id=record.text("id") or "",
        parent=record.text("parentobservationid", "parent_observation_id") or "",
        trace=record.text("traceid", "trace_id") or trace_id or record.text("id") or "",
        started=start_time(record, "starttime", "start_time", "timestamp"),
        name=record.text("name") or "",
        failed=record.get("level") == "ERROR",
        content=content,
        metadata=plain_metadata(metadata),
    )


def _mapping(given: Any) -> dict[str, Any]:
    fields = unpacked(given)
    return fields if isinstance(fields, dict) else {}
