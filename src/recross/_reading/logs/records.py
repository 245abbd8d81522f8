"""Recognises a log by its first record, and yields a record with `messages` for each conversation in it."""

from collections.abc import Iterator
from itertools import chain
from typing import Any

from recross._reading.logs import traces
from recross._reading.logs.envelopes import Envelope, envelope_of
from recross._reading.messages.speakers import SPEAKER
from recross._reading.names import TURNS, USER
from recross._reading.record import Record, usable

CLUSTER = traces.CLUSTER
FIELDS = frozenset({"observations", "child_runs", "run_type"})
_ATTACHMENT = "attachment://"


def from_logs(records: Iterator[Record]) -> Iterator[Record]:
    """The records of any other file pass through."""
    if (first := next(records, None)) is None:
        return
    records = chain([first], records)
    names = first.fields.keys() if isinstance(first.data, dict) else {}.keys()
    if {"id", "epoch", "messages"} <= names:
        yield from usable(records, _inspect_sample)
    elif read := trace_reader(first):
        yield from traces.conversations(first, records, read)
    else:
        yield from records


def trace_reader(first: Record) -> Envelope | None:
    """The reader of a file of traces. None for one that has turns or messages of its own."""
    if not isinstance(first.data, dict) or any(name in first.fields for name in (*TURNS, *USER, *SPEAKER)):
        return None
    return envelope_of(first)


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
