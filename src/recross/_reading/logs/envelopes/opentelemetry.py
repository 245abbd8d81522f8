"""OpenTelemetry's spans: in OTLP JSON, as Tempo and Jaeger export them, and as the console exporter prints them."""

from collections.abc import Iterator
from typing import Any

from recross._reading.logs.conventions import content_of
from recross._reading.logs.spans import Span, children, start_time
from recross._reading.omissions import LeftOut
from recross._reading.record import Record, as_text

_RESOURCES = ("resourcespans", "batches")  # Tempo keeps older names
_SCOPES = ("scopespans", "instrumentationlibraryspans")
_OTHER_SIGNALS = ("resourcelogs", "resourcemetrics")
_FAILED = (2, "STATUS_CODE_ERROR", "ERROR")


def is_otlp(record: Record) -> bool:
    names = record.fields.keys()
    inner = record.get("trace")
    if isinstance(inner, dict) and "resourceSpans" in inner:
        return True
    return bool(names & {"resourcespans", *_SCOPES, *_OTHER_SIGNALS}) or _first_has(record.get("batches"), "resource")


def is_jaeger(record: Record) -> bool:
    return _first_has(record.get("spans"), "operationName") or _first_has(record.get("data"), "traceID")


def is_console(record: Record) -> bool:
    """A span that is a record of its own, with its ids under `context` or beside its attributes."""
    context = record.get("context")
    ids = context if isinstance(context, dict) and "span_id" in context else record.fields
    return ids.keys() >= {"span_id", "trace_id"} and record.fields.keys() >= {"attributes", "start_time"}


def _first_has(items: Any, key: str) -> bool:
    return isinstance(items, list) and bool(items) and isinstance(items[0], dict) and key in items[0]


def otlp_spans(record: Record) -> Iterator[Span]:
    other = record.first(*_OTHER_SIGNALS)
    if other:
        record.leave_out(LeftOut.SECTION, f"OpenTelemetry's {other.removeprefix('resource')}")
    if "trace" in record.fields:
        record = record.inner(record.mapping("trace"))
    for resource in children(record, *_RESOURCES) or [record]:
        for scope in children(resource, *_SCOPES):
            yield from map(_otlp_span, children(scope, "spans"))


def _otlp_span(span: Record) -> Span:
    events = [
        (each.text("name") or "", _key_values(each, each.items("attributes"))) for each in children(span, "events")
    ]
    return Span(
        id=span.text("spanid") or "",
        parent=span.text("parentspanid") or "",
        trace=span.text("traceid") or "",
        started=start_time(span, "starttimeunixnano"),
        name=span.text("name") or "",
        failed=span.mapping("status").get("code") in _FAILED,
        content=content_of(_key_values(span, span.items("attributes")), events),
    )


def _key_values(place: Record, items: Any) -> dict[str, Any]:
    """OTLP's attributes, and Jaeger's tags."""
    try:
        return {str(item["key"]): _any_value(place, item.get("value")) for item in items or ()}
    except (TypeError, KeyError, AttributeError):
        raise place.error(
            "a span's attributes are not a list of keys and values. Read the export as it came."
        ) from None


def _any_value(place: Record, value: Any) -> Any:
    """OTLP wraps each value in a mapping whose one key names its type."""
    if not isinstance(value, dict):
        return value
    kind = next(iter(value), "")
    inner: Any = value.get(kind)
    if kind in ("arrayValue", "array_value"):
        return [_any_value(place, item) for item in inner.get("values") or ()]
    if kind in ("kvlistValue", "kvlist_value"):
        return _key_values(place, inner.get("values"))
    is_integer = kind == "intValue" and isinstance(inner, str) and inner.removeprefix("-").isdecimal()
    return int(inner) if is_integer and len(str(inner)) < 21 else inner


def jaeger_spans(record: Record) -> Iterator[Span]:
    for trace in children(record, "data") or [record]:
        for span in children(trace, "spans"):
            tags = _key_values(span, span.items("tags"))
            logs = [_key_values(each, each.items("fields")) for each in children(span, "logs")]
            parents = [each.text("spanid") for each in children(span, "references")]
            yield Span(
                id=span.text("spanid") or "",
                parent=next(filter(None, parents), ""),
                trace=span.text("traceid") or "",
                started=start_time(span, "starttime"),
                name=span.text("operationname") or "",
                failed=tags.get("error") in (True, "true") or tags.get("otel.status_code") in _FAILED,
                content=content_of(tags, [(as_text(each.get("event")), each) for each in logs]),
            )


def console_spans(span: Record) -> Iterator[Span]:
    context = span.inner(span.mapping("context")) if "span_id" not in span.fields else span
    attributes = span.mapping("attributes")
    if span.get("span_kind"):  # Phoenix writes the same shape, with OpenInference's kind beside the attributes
        attributes = {"openinference.span.kind": span.get("span_kind")} | attributes
    events = [(each.text("name") or "", each.mapping("attributes")) for each in children(span, "events", "span_events")]
    status = span.inner(span.mapping("status")).text("status_code", "code") or span.text("status_code") or ""
    yield Span(
        id=context.text("span_id") or "",
        parent=span.text("parent_id", "parent_span_id") or "",
        trace=context.text("trace_id") or "",
        started=start_time(span, "start_time"),
        name=span.text("name") or "",
        failed=status.upper() in _FAILED,
        content=content_of(attributes, events),
    )
