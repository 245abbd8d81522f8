"""From the steps of one session to conversations, with the history that every call repeats counted once."""

from collections import Counter, defaultdict, deque
from collections.abc import Hashable, Iterable
from typing import Any

from recross._core.reasoning import split_reasoning
from recross._reading.cells import unpacked
from recross._reading.logs.steps import Step, is_empty
from recross._reading.messages.parts import RETRIEVED, Call, LoggedMessage, Result, Unseen, written_out
from recross._reading.omissions import LeftOut


def text_in(message: LoggedMessage) -> str:
    """Without reasoning and spacing, which products change when they send a message back."""
    return "".join(split_reasoning("".join(part for part in message.parts if isinstance(part, str))).visible.split())


def _identity(message: LoggedMessage) -> Hashable:
    """Products often send a reply back without its calls, and a result in short, so a text alone identifies it."""
    actions = tuple(part[:2] for part in message.parts if isinstance(part, Call | Result))
    return message.role, text_in(message) or actions


class Thread:
    """One conversation."""

    def __init__(self, system: list[LoggedMessage]) -> None:
        self.system = system
        self.messages: list[LoggedMessage] = []
        self._seen: Counter[Hashable] = Counter()
        self._last_reply: Hashable = None
        self._last_request: tuple[str, list[Hashable]] = ("", [])
        self._from_tool_steps: dict[str, int] = {}
        """The places of results that a tool's own step gave. What the model was then sent takes their place."""

    def add_request(self, step: Step, request: list[LoggedMessage]) -> None:
        """Take in what is new in the messages of a call."""
        identities = [_identity(message) for message in request]
        end = next((n + 1 for n in reversed(range(len(request))) if request[n].role == "assistant"), 0)
        occurrences: Counter[Hashable] = Counter()
        new: list[LoggedMessage] = []
        for message, identity in zip(request[:end], identities, strict=False):
            occurrences[identity] += 1
            if occurrences[identity] > self._seen[identity]:
                new.append(message)
            elif message.role == "assistant":
                # The reply is known, so the user message before it is too, though a template may have wrapped it.
                while new and new[-1].role == "user" and text_in(new[-1]):
                    new.pop()
                    step.place.leave_out(LeftOut.MESSAGE, "user messages that a later call repeats in other words")
        follows_last_reply = bool(end) and identities[end - 1] == self._last_reply
        is_repeated = not new and not follows_last_reply and self._last_request == (step.trace, identities[end:])
        for message in new if is_repeated else new + request[end:]:
            self.add(message)
        self._last_request = step.trace, identities[end:]

    def add(self, message: LoggedMessage) -> None:
        identity = _identity(message)
        self._seen[identity] += 1
        if message.role == "assistant":
            self._last_reply = identity
        for part in message.parts:
            if isinstance(part, Result) and (place := self._from_tool_steps.pop(part.call_id or part.name, None)):
                self.messages[place] = LoggedMessage("tool", [])
        self.messages.append(message)

    def add_tool_result(self, result: Result) -> None:
        self._from_tool_steps[result.call_id or result.name] = len(self.messages)
        self.messages.append(LoggedMessage("tool", [result]))


class Session:
    """Calls with another system prompt and none of the replies so far, such as a router's, are a thread apart."""

    def __init__(self) -> None:
        self.threads: list[Thread] = []
        self._by_reply: dict[Hashable, Thread] = {}
        self._by_system: dict[tuple[str, ...], Thread] = {}

    def add_trace(self, steps: list[Step]) -> None:
        """The steps are in the order in which they began."""
        outer = next((step for step in steps if step.kind == "other" and (step.input or step.output)), None)
        # Where no model call is on record, the input and output of the whole trace are the turn.
        stands_in = outer is not None and not any(step.input or step.output for step in steps if step.kind == "model")
        trace = _Trace()
        for step in steps:
            if stands_in and step is outer:
                trace.begin(self._request(step))
            elif step.kind == "model" and not stands_in:
                trace.begin(self._request(step))
                self._response(step, trace, step.output)
            elif step.kind in ("tool", "retrieval"):
                trace.act(step)
            elif step is not outer and (step.input or step.output):
                step.place.leave_out(LeftOut.SECTION, "steps of a trace that are no model call, tool or retrieval")
        if outer and stands_in:
            self._response(outer, trace, _after_last_user_message(outer.output))
        elif outer:
            # What the product gave its user, where that is not simply what a model wrote.
            last = [message for message in outer.output[-1:] if message.role == "assistant"]
            changed = [message for message in last if text_in(message) and text_in(message) not in trace.texts]
            self._response(outer, trace, changed, may_be_empty=True)
        if trace.thread is None and trace.early:
            trace.begin(self.threads[-1] if self.threads else self._thread([], []))

    def _request(self, step: Step) -> Thread:
        system = [message for message in step.input if message.role == "system"]
        request = [message for message in step.input if message.role != "system"]
        thread = self._thread(system, request)
        if system and system != thread.system:
            step.place.leave_out(LeftOut.MESSAGE, "system prompts that differ from a conversation's first")
        thread.add_request(step, request)
        if not request:
            thread.messages.append(LoggedMessage("assistant", [Unseen("a model call without its input messages")]))
        return thread

    def _response(
        self, step: Step, trace: "_Trace", output: list[LoggedMessage], *, may_be_empty: bool = False
    ) -> None:
        thread = trace.thread
        if thread is None:
            return
        if not (output or step.failed or may_be_empty):
            thread.messages.append(LoggedMessage("assistant", [Unseen("a model call without its output")]))
        for message in output:
            thread.add(message)
            trace.heard(message)
            self._by_reply[_identity(message)] = thread

    def _thread(self, system: list[LoggedMessage], request: list[LoggedMessage]) -> Thread:
        prompts = tuple(map(text_in, system))
        replies = (self._by_reply.get(_identity(each)) for each in reversed(request) if each.role == "assistant")
        thread = next(filter(None, replies), None) or self._by_system.get(prompts)
        if thread is None and not request and self.threads:
            return self.threads[-1]
        if thread is None:
            thread = self._by_system[prompts] = Thread(system)
            self.threads.append(thread)
        return thread


class _Trace:
    """Matches the tools that ran in one trace with the calls that asked for them."""

    def __init__(self) -> None:
        self.thread: Thread | None = None
        self.texts: set[str] = set()
        self.early: list[Step] = []
        """What ran before the first model call, and belongs after the user's message."""
        self._asked: defaultdict[str, deque[tuple[Call, Thread]]] = defaultdict(deque)
        self._latest_tool = ""

    def begin(self, thread: Thread) -> None:
        self.thread, early, self.early = thread, self.early, []
        for step in early:
            self.act(step)

    def heard(self, message: LoggedMessage) -> None:
        self.texts.add(text_in(message))
        for part in message.parts:
            if isinstance(part, Call) and self.thread:
                self._asked[part.name].append((part, self.thread))
                self._latest_tool = part.name

    def act(self, step: Step) -> None:
        output = None if is_empty(step.output) else written_out(_returned(step.output))
        if self.thread is None:
            self.early.append(step)
        elif step.kind == "retrieval":
            self.thread.messages += [LoggedMessage("tool", [Result("", RETRIEVED, output)])] if output else []
        elif asked := self._asked[step.name or self._latest_tool]:
            call, thread = asked.popleft()
            if output:
                thread.add_tool_result(Result(call.id and (step.call_id or call.id), call.name, output))
        else:  # the product ran it by itself
            call = Call(step.call_id or step.id, step.name or "tool", _arguments(step.input))
            result = [Result(call.id, call.name, output)] if output else []
            self.thread.messages.append(LoggedMessage("assistant", [call, *result]))


def _after_last_user_message(messages: Iterable[LoggedMessage]) -> list[LoggedMessage]:
    """A graph returns its whole state, the history included."""
    found: list[LoggedMessage] = []
    for message in messages:
        if message.role == "system" or (message.role == "user" and text_in(message)):
            found.clear()
        else:
            found.append(message)
    return found


def _arguments(given: Any) -> str:
    """Empty, and so not JSON, where the log does not have them: no check can then pass on a guess."""
    arguments = unpacked(given)
    if isinstance(arguments, dict) and arguments.keys() == {"args", "kwargs"}:  # Langfuse's decorator
        return "" if arguments["args"] else written_out(arguments["kwargs"])
    return "" if arguments is None else written_out(arguments)


def _returned(output: Any) -> Any:
    inner = unpacked(output)
    if isinstance(inner, dict) and inner.keys() == {"output"}:
        inner = output = inner["output"]
    return inner["content"] if isinstance(inner, dict) and inner.keys() >= {"content", "tool_call_id"} else output
