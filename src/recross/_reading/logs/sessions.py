"""From the traces of one session to its conversations."""

import re
from collections.abc import Hashable

from recross._reading.cells import unpacked
from recross._reading.logs.executed import ran_as_asked, ran_otherwise
from recross._reading.logs.outer import product_reply, turn_in
from recross._reading.logs.payloads import Certainty
from recross._reading.logs.steps import Step, Trace
from recross._reading.logs.threads import Thread, identity, squeezed, text_in
from recross._reading.messages.parts import RETRIEVED, Call, LoggedMessage, Reasoning, Result, Unseen, written_out
from recross._reading.omissions import LeftOut

_UNKNOWN_USER = LoggedMessage("user", ["[a prompt that could not be read]"])
_SHORTEST_ECHO = 40


class Session:
    """Calls with another system prompt and none of the replies so far, such as a router's, are a thread apart."""

    def __init__(self) -> None:
        self.threads: list[Thread] = []
        self._by_reply: dict[Hashable, Thread] = {}
        self._by_system: dict[tuple[str, ...], Thread] = {}
        self._by_call: dict[str, Thread] = {}
        self._asked: list[tuple[Call, Thread]] = []
        """The calls of this turn for which no tool's step has been seen."""
        self._thread: Thread | None = None
        """That of the latest model call in the trace that is being read."""
        self._early: list[Step] = []
        """What ran before the trace's first model call, and belongs after the user's message."""
        self._is_retry = False
        self._last_call: Step | None = None

    def add_trace(self, trace: Trace) -> None:
        outer = trace.outer
        self._thread = None
        # Where no model call is on record, the input and output of the whole trace are the turn.
        stands_in = outer is not None and not any(step.has_messages for step in trace.model_calls)
        for step in trace.steps:
            if stands_in and step is outer:
                self._request(step, trace)
            elif step.kind == "model" and not stands_in:
                self._request(step, trace)
                if not self._is_second_record(step):
                    self._response(step, step.response.messages)
                self._last_call = step
            elif step.kind in ("tool", "retrieval"):
                self._act(step)
        if outer and stands_in:
            self._response(outer, turn_in(outer.response.messages))
        elif outer:
            self._add_replies(product_reply(outer, trace), are_retold=True)
        if self._early:
            self._begin(self.threads[-1] if self.threads else self._thread_of([], []))

    def _request(self, step: Step, trace: Trace) -> None:
        system = [message for message in step.request.messages if message.role == "system"]
        request = [message for message in step.request.messages if message.role != "system"]
        if step.kind == "model" and trace.outer:
            system, request = self._with_outer_input(step, trace.outer, system, request)
        thread = self._thread_of(system, request)
        if system and list(map(text_in, system)) != list(map(text_in, thread.system)):
            step.place.leave_out(LeftOut.MESSAGE, "system prompts that differ from a conversation's first")
        if step.request.certainty is Certainty.LABELLED:
            request = thread.checked(request)
        is_unread = step.request.certainty is Certainty.NONE and not any(map(text_in, request))
        if is_unread and self._thread is None:
            request = [_UNKNOWN_USER, *request]
        new = thread.add_request(step.place, step.span.trace, _without_scratchpads(request, trace, thread))
        self._is_retry = bool(request) and not new
        if any(message.role == "user" and text_in(message) for message in new):
            self._asked = [each for each in self._asked if each[1] is not thread]
        is_user_known = self._thread is not None and trace.outer is not None and bool(trace.outer.request.messages)
        if not request and not is_user_known:
            thread.messages.append(LoggedMessage("assistant", [Unseen("a model call without its input messages")]))
        self._begin(thread)

    def _is_second_record(self, step: Step) -> bool:
        """Whether another tracer has just recorded this same call. A real retry has a span of the same name."""
        last = self._last_call
        if last is None or not self._is_retry or not step.response.messages:
            return False
        is_same_reply = list(map(identity, last.response.messages)) == list(map(identity, step.response.messages))
        return is_same_reply and last.span.name != step.span.name

    def _with_outer_input(
        self, step: Step, outer: Step, system: list[LoggedMessage], request: list[LoggedMessage]
    ) -> tuple[list[LoggedMessage], list[LoggedMessage]]:
        """Where a model's input does not say what the user wrote, the input of the whole trace does."""
        given = outer.request.messages
        said = [message for message in given if message.role == "user" and text_in(message)][-1:]
        system = system or [message for message in given if message.role == "system"]
        texts = [message for message in request if text_in(message)]
        if not said:
            return system, request
        if not texts and self._thread is None and (not request or step.request.certainty is Certainty.NONE):
            return system, said + request
        if step.request.certainty is Certainty.PLAIN and len(texts) == 1:
            prompt = text_in(texts[0])
            if text_in(said[0]) in prompt and text_in(said[0]) != prompt:
                # The rest of the prompt is the product's. A judge sees it as context, and it excuses nothing.
                whole = "".join(part for part in texts[0].parts if isinstance(part, str))
                return system, [*said, LoggedMessage("tool", [Result("", RETRIEVED, whole)])]
        return system, request

    def _response(self, step: Step, output: list[LoggedMessage]) -> None:
        if self._thread and not (output or step.failed):
            self._thread.messages.append(LoggedMessage("assistant", [Unseen("a model call without its output")]))
        self._add_replies(output, are_retold=step.kind != "model")

    def _add_replies(self, output: list[LoggedMessage], *, are_retold: bool) -> None:
        thread = self._thread
        if thread is None:
            return
        for message in output:
            calls = [part for part in message.parts if isinstance(part, Call)]
            (thread.add_known if are_retold else thread.add)(message)
            self._by_reply[identity(message)] = thread
            self._asked += [(call, thread) for call in calls]
            self._by_call |= {call.id: thread for call in calls if call.id}

    def _thread_of(self, system: list[LoggedMessage], request: list[LoggedMessage]) -> Thread:
        for message in reversed(request):
            if message.role == "assistant" and identity(message) in self._by_reply:
                return self._by_reply[identity(message)]
        prompts = tuple(map(text_in, system))
        if not any(map(text_in, request)):  # only results, or nothing: the conversation goes on
            answered = [part.call_id for message in request for part in message.parts if isinstance(part, Result)]
            going_on = next((self._by_call[each] for each in answered if each in self._by_call), self._thread)
            going_on = going_on or self._by_system.get(prompts) or (self.threads[-1] if self.threads else None)
            if going_on:
                return going_on
        if prompts not in self._by_system:
            self._by_system[prompts] = Thread(system)
            self.threads.append(self._by_system[prompts])
        return self._by_system[prompts]

    def _begin(self, thread: Thread) -> None:
        self._thread = thread
        early = self._early
        self._early = []
        for step in early:
            self._act(step)

    def _act(self, step: Step) -> None:
        asked = self._call_for(step) if step.kind == "tool" else None
        text = step.result or ("error" if step.failed else "")
        if asked:
            self._asked.remove(asked)
            call, thread = asked
            if not all(ran_as_asked(call.arguments, each) for each in (step.arguments, *step.inner_arguments)):
                thread.messages.append(ran_otherwise(call))
            if text:
                thread.add_step_result(Result(call.id, call.name, text, step.failed))
        elif self._thread is None:
            self._early.append(step)
        elif step.kind == "retrieval":
            if step.result:
                self._thread.messages.append(LoggedMessage("tool", [Result("", RETRIEVED, step.result)]))
        elif not step.tool:
            self._thread.messages.append(LoggedMessage("assistant", [Unseen("a tool's span that names no tool")]))
        else:  # the product ran it by itself
            call = Call(step.call_id or step.span.id, step.tool, step.arguments)
            self._thread.add_step_call(call, Result(call.id, call.name, text, step.failed) if text else None)

    def _call_for(self, step: Step) -> tuple[Call, Thread] | None:
        """The call that asked for a tool's step: by its id, or else by its name and arguments, or by its name."""
        by_id = [each for each in self._asked if step.call_id and each[0].id == step.call_id]
        words = {step.tool, *re.split(r"[\s:]+", step.tool)}
        by_name = [each for each in self._asked if not step.tool or each[0].name in words]
        by_arguments = [each for each in by_name if unpacked(each[0].arguments) == unpacked(step.arguments)]
        if self._thread is None:  # a call of an earlier trace may never have been run, so its name is not enough
            by_name = []
        with_defaults = [each for each in by_name if ran_as_asked(each[0].arguments, step.arguments)]
        return next(iter(by_id + by_arguments + with_defaults + by_name), None)


def _without_scratchpads(request: list[LoggedMessage], trace: Trace, thread: Thread) -> list[LoggedMessage]:
    """Some agents hand a tool's result to their model inside an assistant's message, which the model never wrote."""
    start = max((place for place, message in enumerate(request) if message.role == "user"), default=0)
    kept = request[:start]
    for message in request[start:]:
        is_new = message.role == "assistant" and not thread.has_seen(message)
        if is_new and _holds_a_result(text_in(message), trace):
            notes = [Reasoning(written_out(part)) if isinstance(part, str) else part for part in message.parts]
            kept.append(
                LoggedMessage("assistant", [*notes, Unseen("an agent's notes that mix its words with results")])
            )
        else:
            kept.append(message)
    return kept


def _holds_a_result(text: str, trace: Trace) -> bool:
    results = (step.result for step in trace.steps if len(step.result) >= _SHORTEST_ECHO)
    return bool(text) and any(squeezed(result) in text for result in results)
