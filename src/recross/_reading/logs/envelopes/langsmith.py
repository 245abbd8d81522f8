"""LangSmith's runs: from its SDK, from `langsmith trace export`, and from LangChain's run collector."""

from collections.abc import Iterator

from recross._reading.cells import unpacked
from recross._reading.logs.spans import THREAD_KEYS, Content, Span, children, kind_named, plain_metadata, start_time
from recross._reading.record import Record

_SETTING = (
    "With LangSmith, export the inputs and outputs (--full in its command), and unset LANGSMITH_HIDE_INPUTS and "
    "LANGSMITH_HIDE_OUTPUTS"
)


def is_run(record: Record) -> bool:
    return "run_type" in record.fields and bool(record.fields.keys() & {"inputs", "outputs", "trace_id"})


def spans(run: Record, trace_id: str = "", parent: str = "") -> Iterator[Span]:
    extra = run.mapping("extra")
    given = unpacked(extra.get("metadata") or run.get("metadata", "custom_metadata"))
    metadata = plain_metadata(given) if isinstance(given, dict) else {}
    parameters = extra.get("invocation_params")
    # A run's own session_id is its project. A thread is named in its metadata.
    content = Content(session=run.text("thread_id") or run.inner(metadata).text(*THREAD_KEYS) or "")
    content.add(
        Content(
            kind=kind_named(run.get("run_type")),
            inputs=[run.get("inputs")],
            outputs=[run.get("outputs")],
            offered=[parameters.get("tools") if isinstance(parameters, dict) else None],
            setting=_SETTING,
        )
    )
    span = Span(
        id=run.text("id", "run_id") or "",
        parent=run.text("parent_run_id") or parent,
        trace=run.text("trace_id") or trace_id or run.text("parent_run_id", "id", "run_id") or "",
        started=start_time(run, "start_time"),
        name=run.text("name") or "",
        failed=bool(run.get("error")) or run.get("status") == "error",
        content=content,
        metadata={name: value for name, value in metadata.items() if name not in THREAD_KEYS},
    )
    yield span
    for child in children(run, "child_runs"):
        yield from spans(child, span.trace, span.id)
