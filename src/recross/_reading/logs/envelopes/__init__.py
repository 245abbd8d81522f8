"""The files that hold spans. An envelope gives a span's ids, time and attributes, whatever their convention."""

from collections.abc import Callable, Iterator

from recross._reading.logs.envelopes import langfuse, langsmith, opentelemetry
from recross._reading.logs.spans import Span
from recross._reading.record import Record

Envelope = Callable[[Record], Iterator[Span]]


def envelope_of(record: Record) -> Envelope | None:
    """The reader of the tool that wrote this record, if one did."""
    if not isinstance(record.data, dict):
        return None
    if opentelemetry.is_otlp(record):
        return opentelemetry.otlp_spans
    if opentelemetry.is_jaeger(record):
        return opentelemetry.jaeger_spans
    if opentelemetry.is_console(record):
        return opentelemetry.console_spans
    if langsmith.is_run(record):
        return langsmith.spans
    return langfuse.spans if langfuse.is_export(record) else None
