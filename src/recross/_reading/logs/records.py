"""Recognises a log by its first record, and yields a record with `messages` for each conversation in it."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator
from itertools import chain
from typing import Any

from recross._reading.logs.sources import reader_for
from recross._reading.logs.steps import Step, request_messages, response_messages
from recross._reading.logs.threads import Session
from recross._reading.messages.parts import LoggedMessage
from recross._reading.messages.speakers import SPEAKER
from recross._reading.names import TURNS, USER
from recross._reading.omissions import LeftOut
from recross._reading.record import Record, usable

CLUSTER = "log.cluster"
"""Holds what the conversations of one session, or the epochs of one sample, share."""
FIELDS = frozenset({"observations", "child_runs", "run_type"})
_ATTACHMENT = "attachment://"
_NO_MESSAGES = (
    "this trace holds no messages. Have the tracer record inputs and outputs: in OpenTelemetry, as the span "
    "attributes gen_ai.input.messages and gen_ai.output.messages."
)


def from_logs(records: Iterator[Record]) -> Iterator[Record]:
    """The records of any other file pass through."""
    if (first := next(records, None)) is None:
        return
    records = chain([first], records)
    names = first.fields.keys() if isinstance(first.data, dict) else {}.keys()
    if {"id", "epoch", "messages"} <= names:
        yield from usable(records, _inspect_sample)
    elif read := trace_reader(first):
        yield from _conversations(first, _traces(records, read))
    else:
        yield from records


def trace_reader(first: Record) -> Callable[[Record], Iterator[Step]] | None:
    """The reader of a file of traces. None for one that has turns or messages of its own."""
    if not isinstance(first.data, dict) or any(name in first.fields for name in (*TURNS, *USER, *SPEAKER)):
        return None
    return reader_for(first)


def _inspect_sample(sample: Record) -> Record:
    attachments, name, epoch = sample.mapping("attachments"), sample.text("id"), sample.text("epoch")

    def resolved(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: resolved(inner) for key, inner in value.items()}
        if isinstance(value, list):
            return [resolved(inner) for inner in value]
        is_reference = isinstance(value, str) and value.startswith(_ATTACHMENT)
        return attachments.get(value.removeprefix(_ATTACHMENT), {"type": "attachment"}) if is_reference else value

    # `input` and `output` repeat the first and last message, and the rest is accounting.
    repeated = ("input", "output", "attachments", "events_data", "model_usage", "role_usage", "uuid", "turn_count")
    kept = {
        key: value for key, value in sample.fields.items() if key not in repeated and not key.endswith(("_at", "_time"))
    }
    own_id = name if epoch == "1" else f"{name} (epoch {epoch})"
    return sample.inner(kept | {"id": own_id, CLUSTER: name, "messages": resolved(sample.get("messages"))})


def _traces(records: Iterator[Record], read: Callable[[Record], Iterator[Step]]) -> list[list[Step]]:
    """Each trace's steps in order, with the input and output of all but tools read as messages."""
    known: dict[Hashable, LoggedMessage] = {}  # a history that each call repeats is held once

    def once(messages: list[LoggedMessage]) -> list[LoggedMessage]:
        return [known.setdefault((each.role, *each.parts), each) for each in messages]

    def steps_of(record: Record) -> list[Step]:
        if reader_for(record) is not read:
            raise record.error("this record is not of the same kind as the log's first. Put it in a file of its own.")
        steps = list(read(record))
        for step in steps:
            if step.kind in ("model", "other"):
                step.input = once(request_messages(step.place, step.input))
                step.output = once(response_messages(step.place, step.output))
        return steps

    traces: defaultdict[str, dict[Hashable, Step]] = defaultdict(dict)
    for number, step in enumerate(chain.from_iterable(usable(records, steps_of))):
        # Exports that overlap hold a step twice. The later copy is the more complete.
        traces[step.trace or f"trace {number}"][step.id or number] = step
    ordered = [
        sorted(steps.values(), key=lambda step: (step.started, step.kind != "other")) for steps in traces.values()
    ]
    return sorted(ordered, key=lambda steps: steps[0].started)


def _conversations(first: Record, traces: list[list[Step]]) -> Iterator[Record]:
    sessions: defaultdict[str | int, list[list[Step]]] = defaultdict(list)
    for number, steps in enumerate(traces):
        if any(step.kind != "other" or step.input or step.output for step in steps):
            sessions[next((step.session for step in steps if step.session), steps[0].trace) or number].append(steps)
        else:
            steps[0].place.leave_out(LeftOut.SECTION, "traces without a model call, an input or an output")
    if not sessions:
        first.omissions.refuse(first.error(_NO_MESSAGES))
    for key, members in sessions.items():
        opening, session = members[0][0], Session()
        for steps in members:
            session.add_trace(steps)
        if not any(message.role == "user" for thread in session.threads for message in thread.messages):
            opening.place.omissions.refuse(opening.place.error(_NO_MESSAGES))
            continue
        name = key if isinstance(key, str) else ""
        for number, thread in enumerate(sorted(session.threads, key=lambda each: -len(each.messages)), start=1):
            own_id = f"{name} (thread {number})" if name and number > 1 else name
            messages = thread.system + thread.messages
            yield opening.place.inner({"id": own_id, CLUSTER: name, "metadata": opening.metadata, "messages": messages})
