"""The conversations of a log of traces. Spans come in any order, so they wait on disk until the log has been read."""

import pickle
import tempfile
from array import array
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import IO, Any

from recross._reading.logs.envelopes import Envelope, envelope_of
from recross._reading.logs.joining import Group, Joiner
from recross._reading.logs.sessions import Session
from recross._reading.logs.spans import Span
from recross._reading.logs.steps import Step, read_trace
from recross._reading.omissions import BadRecord, LeftOut, Omissions
from recross._reading.record import Record, usable

CLUSTER = "log.cluster"
"""Holds what the conversations of one session, or the epochs of one sample, share."""
_ANY_SETTING = (
    "Recross reads those of OpenTelemetry (gen_ai.input.messages and gen_ai.output.messages), OpenInference, "
    "OpenLLMetry and the Vercel AI SDK, and these spans have none of their attributes. Trace with one of them"
)


@dataclass(slots=True)
class _Entry:
    """What stays in memory of one trace."""

    name: str
    started: float
    offsets: "array[int]" = field(default_factory=lambda: array("q"))
    session: tuple[float, str] | None = None
    """That of its earliest span that has one."""
    thread: str = ""


class _Spool:
    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self.entries: dict[str, _Entry] = {}

    def add(self, record: Record, span: Span) -> None:
        entry = self.entries.setdefault(span.trace or f"\n{len(self.entries)}", _Entry(span.trace, span.started))
        entry.started = min(entry.started, span.started)
        entry.thread = entry.thread or span.content.thread
        if span.content.session and (entry.session is None or span.started < entry.session[0]):
            entry.session = (span.started, span.content.session)
        entry.offsets.append(self._file.tell())
        pickle.dump((record.source, record.line, record.number, span), self._file)

    def spans(self, key: str, omissions: Omissions) -> list[tuple[Record, Span]]:
        found: dict[str | int, tuple[Record, Span]] = {}
        for offset in self.entries[key].offsets:
            self._file.seek(offset)
            source, line, number, span = pickle.load(self._file)  # an unnamed file that only this process has
            # Exports that overlap hold a span twice. The later copy is the more complete.
            found[span.id or offset] = (Record(source, line, number, None, omissions), span)
        return list(found.values())


def conversations(first: Record, records: Iterator[Record], envelope: Envelope) -> Iterator[Record]:
    """A record with `messages` for each conversation."""

    def spans_of(record: Record) -> tuple[Record, list[Span]]:
        if envelope_of(record) is not envelope:
            raise record.error("this record is not of the same kind as the log's first. Put it in a file of its own.")
        return record, list(envelope(record))

    with tempfile.TemporaryFile() as file:
        spool = _Spool(file)
        for record, spans in usable(records, spans_of):
            for span in spans:
                spool.add(record, span)
        is_empty = True
        for group in _groups(spool):
            for record in _records(spool, group, first.omissions):
                is_empty = False
                yield record
        if is_empty and not first.omissions.skipped:
            settings = (span.content.setting for key in spool.entries for _, span in spool.spans(key, Omissions()))
            first.omissions.refuse(first.error(_no_messages(next(filter(None, settings), ""))))


def _no_messages(setting: str) -> str:
    return f"this trace holds no messages{'' if setting else ' that can be read'}. {setting or _ANY_SETTING}."


def _why_unusable(steps: list[Step], setting: str) -> str:
    """For a session without a user's message. Advice on settings fits only where there is a model call to record."""
    tools = ", ".join(dict.fromkeys(step.tool[:40] for step in steps if step.kind == "tool" and step.tool))
    if not tools:
        return _no_messages(setting)
    unchecked = f"its tool calls ({tools[:200]})"
    if any(step.kind == "model" for step in steps):
        return f"{_no_messages(setting)} Until then, no rule will check {unchecked}."
    return (
        f"this trace holds no messages, so no rule will check {unchecked}. Give it the session id of its conversation, "
        "as in gen_ai.conversation.id."
    )


def _groups(spool: _Spool) -> list[Group]:
    """The sessions in order of time, each with its traces in that order."""
    named: dict[str, Group] = {}
    groups: dict[Group, None] = {}
    joiner = Joiner()
    for key in sorted(spool.entries, key=lambda each: spool.entries[each].started):
        entry = spool.entries[key]
        session = entry.session[1] if entry.session else entry.thread
        if session:
            group = named.setdefault(session, Group(session, session))
        else:
            group = joiner.group_of(entry.name, read_trace(spool.spans(key, Omissions())))
        group.traces.append(key)
        groups[group] = None
    for group in named.values():
        entry = spool.entries[group.traces[0]]
        # A case's id is in the keys of its calls, and a lone trace without a session goes by its own.
        if len(group.traces) == 1 and entry.session is None:
            group.name = group.cluster = entry.name
    return list(groups)


def _records(spool: _Spool, group: Group, omissions: Omissions) -> Iterator[Record]:
    session = Session()
    offered: dict[str, None] = {}
    opening: tuple[Record, Span] | None = None
    setting = ""
    steps: list[Step] = []
    for key in group.traces:
        spans = spool.spans(key, omissions)
        trace = read_trace(spans)
        if not trace.steps:
            spans[0][0].leave_out(LeftOut.SECTION, "traces without a model call, an input or an output")
            continue
        opening = opening or min(spans, key=lambda each: (each[1].started, each[1].content.kind not in (None, "other")))
        setting = setting or next((step.span.content.setting for step in trace.model_calls or trace.steps), "")
        offered |= dict.fromkeys(trace.offered)
        session.add_trace(trace)
        steps += trace.steps
    if opening is None:
        return
    place, span = opening
    if not any(message.role == "user" for thread in session.threads for message in thread.messages):
        problem = place.error(_why_unusable(steps, setting))
        where = f"{problem.where} (trace {span.trace[:64]})" if span.trace else problem.where
        omissions.refuse(BadRecord(where, problem.cause))
        return
    shared: dict[str, Any] = {CLUSTER: group.cluster, "metadata": span.metadata}
    if offered:
        shared["tools"] = [{"name": name} for name in offered]
    for number, thread in enumerate(sorted(session.threads, key=lambda each: -len(each.messages)), start=1):
        name = f"{group.name} (thread {number})" if group.name and number > 1 else group.name
        yield place.inner({"id": name, **shared, "messages": thread.system + thread.messages})
