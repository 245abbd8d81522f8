"""Which traces are one conversation, where no session id says so: a trace goes on where its history ends."""

import hashlib
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from recross._reading.logs.steps import Step, Trace
from recross._reading.logs.threads import end_of_history, identity, text_in
from recross._reading.messages.parts import Call, LoggedMessage, Result

_SHORTEST_DISTINCT_REPLY = 80
_SHORTEST_DISTINCT_ID = 16  # some servers number their calls from 1, or name them after the tool


@dataclass(eq=False)
class Group:
    """The traces of one session."""

    name: str
    cluster: str
    traces: list[str] = field(default_factory=list)


@dataclass(eq=False)
class _End:
    """Where a conversation stands after a model's call."""

    group: Group
    keys: list[bytes]
    replies: list[int]


class Joiner:
    """Takes the traces in order of time. Conversations can begin alike, so each end is continued only once."""

    def __init__(self) -> None:
        self._open: defaultdict[bytes, dict[_End, None]] = defaultdict(dict)
        self._continued: dict[bytes, Group] = {}
        self._by_call: dict[str, Group] = {}

    def group_of(self, name: str, trace: Trace) -> Group:
        """The conversation that this trace continues, or a new one."""
        calls = trace.model_calls or ([trace.outer] if trace.outer else [])
        histories = [history for history in map(_history, calls) if _replies(history)]
        group = next(filter(None, map(self._continue, histories)), None) or self._by_result(trace)
        if group is None:
            # A second answer to the same history is a dialogue of its own, but not an independent one.
            twin = next(filter(None, (self._continued.get(_keys(history)[0]) for history in histories)), None)
            group = Group(name, twin.cluster if twin else name)
        last_calls = {tuple(text_in(m) for m in step.request.messages if m.role == "system"): step for step in calls}
        for step in last_calls.values():
            self._add_end(group, step)
        for step in calls:
            made = [part.id for message in step.response.messages for part in message.parts if isinstance(part, Call)]
            self._by_call |= {each: group for each in made if len(each) >= _SHORTEST_DISTINCT_ID}
        return group

    def _add_end(self, group: Group, step: Step) -> None:
        # A call that failed leaves the conversation where it was.
        messages = [*step.request.messages, *step.response.messages] if step.response.messages else _history(step)
        end = _End(group, _keys(messages), _reply_marks(messages))
        for key in end.keys:
            self._open[key][end] = None

    def _continue(self, history: list[LoggedMessage]) -> Group | None:
        keys = _keys(history)
        end = self._end_of(history, keys)
        if end is None:
            return None
        for key in end.keys:
            del self._open[key][end]
            if not self._open[key]:
                del self._open[key]
        self._continued[keys[0]] = end.group
        return end.group

    def _end_of(self, history: list[LoggedMessage], keys: list[bytes]) -> _End | None:
        """A history that was shortened or reworded counts only if it fits one conversation, and no reply differs."""
        whole, *partial = keys
        if whole in self._open:
            return next(reversed(self._open[whole]))
        replies = _reply_marks(history)
        for key in partial:
            ends = self._open.get(key, {})
            if len(ends) == 1:
                [end] = ends
                if all(ours == theirs for ours, theirs in zip(reversed(replies), reversed(end.replies), strict=False)):
                    return end
        return None

    def _by_result(self, trace: Trace) -> Group | None:
        """A tool's own trace, or a call that sends only a result to a server that keeps the history."""
        return next((self._by_call[each] for each in _answered(trace) if each in self._by_call), None)


def _answered(trace: Trace) -> Iterator[str]:
    for step in trace.steps:
        yield step.call_id
        for message in step.request.messages[end_of_history(step.request.messages) :]:
            yield from (part.call_id for part in message.parts if isinstance(part, Result))


def _history(step: Step) -> list[LoggedMessage]:
    return step.request.messages[: end_of_history(step.request.messages)]


def _replies(messages: list[LoggedMessage]) -> list[LoggedMessage]:
    written = [message for message in messages if message.role == "assistant"]
    return [message for message in written if any(isinstance(part, str | Call) for part in message.parts)]


def _reply_marks(messages: list[LoggedMessage]) -> list[int]:
    """Only of texts, since products often leave calls out of a history."""
    return [hash(text) for text in map(text_in, _replies(messages)) if text]


def _keys(messages: list[LoggedMessage]) -> list[bytes]:
    """Marks of a conversation that ends with a reply: all of its words, its last exchange, and a long last reply."""
    acts = _replies(messages)
    if not acts:
        return []
    spoken = [identity(m) for m in messages if m.role in ("user", "assistant") and text_in(m)]
    said = [text_in(m) for m in messages if m.role == "user" and text_in(m)]
    last = identity(acts[-1])
    marks = [("whole", spoken, last), ("exchange", said[-1:], last)]
    if len(text_in(acts[-1])) >= _SHORTEST_DISTINCT_REPLY:
        marks.append(("reply", [], last))
    return [hashlib.blake2b(ascii(mark).encode(), digest_size=12).digest() for mark in marks]
