"""The steps in the records of OpenTelemetry, Langfuse and LangSmith."""

from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from typing import Any

from recross._reading.cells import unpacked
from recross._reading.logs.steps import Kind, Step
from recross._reading.omissions import LeftOut
from recross._reading.record import Record, as_text

_SESSION_KEYS = ("thread_id", "session_id", "conversation_id")
_SESSION_ATTRIBUTES = ("gen_ai.conversation.id", "session.id", "langfuse.session.id")
_KINDS: dict[str, Kind] = {
    **dict.fromkeys(("chat", "text_completion", "generate_content", "generation", "llm"), "model"),
    **dict.fromkeys(("execute_tool", "tool"), "tool"),
    **dict.fromkeys(("retrieval", "retriever"), "retrieval"),
}
_STATUS_ERROR = (2, "STATUS_CODE_ERROR")


def reader_for(record: Record) -> Callable[[Record], Iterator[Step]] | None:
    """The reader of the tool that wrote this record, if one did."""
    names = record.fields.keys()
    if names & {"resourcespans", "scopespans", "resourcelogs", "resourcemetrics"}:
        return _otlp
    if "run_type" in names and names & {"inputs", "outputs"}:
        return _langsmith
    is_observation = names & {"traceid", "trace_id"} and names & {"starttime", "start_time"} and "type" in names
    is_trace = {"timestamp", "input", "output"} <= names and names & {"sessionid", "session_id", "observations"}
    return _langfuse if is_observation or is_trace or {"trace", "observations"} <= names else None


def _otlp(record: Record) -> Iterator[Step]:
    if other := record.first("resourcelogs", "resourcemetrics"):
        record.leave_out(LeftOut.SECTION, f"OpenTelemetry's {other.removeprefix('resource')}")
    for resource in _children(record, "resourcespans") or [record]:
        for scope in _children(resource, "scopespans"):
            yield from map(_span, _children(scope, "spans"))


def _span(span: Record) -> Step:
    attributes = _attributes(span, "attributes")
    get = attributes.get
    operation = get("gen_ai.operation.name") or get("langfuse.observation.type")
    is_unnamed_call = operation is None and "gen_ai.request.model" in attributes.fields
    request = get("gen_ai.input.messages", "gen_ai.tool.call.arguments", "langfuse.observation.input")
    if system := get("gen_ai.system_instructions"):
        request = {"system": system, "messages": unpacked(request)}
    return Step(
        span.inner(None),
        id=span.text("spanid") or "",
        trace=span.text("traceid") or "",
        session=attributes.text(*_SESSION_ATTRIBUTES) or "",
        started=_time(span, "starttimeunixnano"),
        kind="model" if is_unnamed_call else _kind(operation),
        name=attributes.text("gen_ai.tool.name") or span.text("name") or "",
        call_id=attributes.text("gen_ai.tool.call.id") or "",
        failed=span.mapping("status").get("code") in _STATUS_ERROR,
        input=request,
        output=get(
            "gen_ai.output.messages",
            "gen_ai.tool.call.result",
            "gen_ai.retrieval.documents",
            "langfuse.observation.output",
        ),
    )


def _attributes(holder: Record, name: str) -> Record:
    return holder.inner(_key_values(holder, name))


def _key_values(holder: Record, name: str) -> dict[str, Any]:
    return {each.text("key") or "": _any_value(each.inner(each.mapping("value"))) for each in _children(holder, name)}


def _any_value(value: Record) -> Any:
    """OTLP wraps each value in a mapping whose one key names its type."""
    if "arrayvalue" in value.fields:
        return [_any_value(item) for item in _children(value.inner(value.mapping("arrayvalue")), "values")]
    if "kvlistvalue" in value.fields:
        return _key_values(value.inner(value.mapping("kvlistvalue")), "values")
    if isinstance(number := value.get("intvalue"), str) and len(number) < 21 and number.removeprefix("-").isdecimal():
        return int(number)
    return next(iter(value.fields.values()), None)


def _langfuse(record: Record, trace_id: str = "") -> Iterator[Step]:
    """An observation, or a trace with or without its observations."""
    own = record.inner(record.mapping("trace")) if isinstance(record.get("trace"), dict) else record
    step = Step(
        record.inner(None),
        id=own.text("id") or "",
        trace=own.text("traceid", "trace_id") or trace_id or own.text("id") or "",
        session=own.text("thread_id", "sessionid", "session_id") or "",
        started=_time(own, "starttime", "start_time", "timestamp"),
        kind=_kind(own.get("type")),
        name=own.text("name") or "",
        failed=own.get("level") == "ERROR",
        metadata=_metadata(own.get("metadata")),
        input=own.get("input"),
        output=own.get("output"),
    )
    yield step
    observations = record.items("observations") or []
    if any(isinstance(each, str) for each in observations):
        record.leave_out(LeftOut.SECTION, "observations that a trace lists only by id, so export them with it")
    for observation in observations:
        if not isinstance(observation, str):
            yield from _langfuse(record.inner(observation), step.trace)


def _langsmith(record: Record, trace_id: str = "") -> Iterator[Step]:
    # A run's own session_id is its project. A thread is named in its metadata.
    metadata = _metadata(record.mapping("extra").get("metadata") or record.get("metadata"))
    step = Step(
        record.inner(None),
        id=record.text("id") or "",
        trace=record.text("trace_id") or trace_id or record.text("parent_run_id", "id") or "",
        session=record.text("thread_id") or record.inner(metadata).text(*_SESSION_KEYS) or "",
        started=_time(record, "start_time"),
        kind=_kind(record.get("run_type")),
        name=record.text("name") or "",
        failed=bool(record.get("error")),
        metadata={name: value for name, value in metadata.items() if name not in _SESSION_KEYS},
        input=record.get("inputs"),
        output=record.get("outputs"),
    )
    yield step
    for child in _children(record, "child_runs"):
        yield from _langsmith(child, step.trace)


def _children(record: Record, name: str) -> list[Record]:
    return [record.inner(item) for item in record.items(name) or []]


def _kind(given: Any) -> Kind:
    return _KINDS.get(as_text(given).lower(), "other")


def _metadata(given: Any) -> dict[str, Any]:
    """The product's own labels, without what the SDKs add."""
    fields = unpacked(given)
    if not isinstance(fields, dict):
        return {}
    plain = {name: value for name, value in fields.items() if not isinstance(value, list | dict)}
    return {name: value for name, value in plain.items() if not name.startswith(("ls_", "langgraph_", "LANG"))}


def _time(record: Record, *names: str) -> float:
    """Seconds since 1970. Only the order matters, and a wrong order would scramble the conversation."""
    text = record.text(*names) or ""
    try:
        if text.isdecimal():
            return float(int(text) / 1000 ** max(0, (len(text) - 8) // 3))  # seconds, or their thousandths
        moment = datetime.fromisoformat(text)
        return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()
    except (ValueError, OverflowError):
        raise record.error(
            f"{record.first(*names) or names[0]!r} is {text[:40]!r}, not a time such as 2025-01-31T09:30:00.250Z. "
            "Read the export as it came."
        ) from None
