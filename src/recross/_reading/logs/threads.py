"""One conversation from the calls of a session, with the history that every call repeats counted once."""

from collections import Counter
from collections.abc import Hashable

from recross._core.reasoning import split_reasoning
from recross._reading.cells import unpacked
from recross._reading.logs.executed import ran_as_asked, ran_otherwise
from recross._reading.logs.prompts import UNASSIGNED
from recross._reading.messages.parts import RETRIEVED, Call, LoggedMessage, Result
from recross._reading.omissions import LeftOut
from recross._reading.record import Record

_NOTHING = LoggedMessage("tool", [])


def squeezed(text: str) -> str:
    return "".join(text.split())


def text_in(message: LoggedMessage) -> str:
    """Without reasoning and spacing, which products change when they send a message back."""
    return squeezed(split_reasoning("".join(part for part in message.parts if isinstance(part, str))).visible)


def identity(message: LoggedMessage) -> Hashable:
    """Products often send a reply back without its calls, and a result in short, so a text alone identifies it."""
    text = text_in(message)
    if text:
        return message.role, text
    calls = tuple(part.id or part.name for part in message.parts if isinstance(part, Call))
    results = tuple(part.call_id or part.name for part in message.parts if isinstance(part, Result))
    return message.role, calls, results


def end_of_history(request: list[LoggedMessage]) -> int:
    """The place after the assistant's last message."""
    return next((place + 1 for place in reversed(range(len(request))) if request[place].role == "assistant"), 0)


class Thread:
    def __init__(self, system: list[LoggedMessage]) -> None:
        self.system = system
        self.messages: list[LoggedMessage] = []
        self._seen: Counter[Hashable] = Counter()
        self._last_reply: Hashable = None
        self._last_request: tuple[str, list[Hashable]] = ("", [])
        self._step_results: dict[int, Result] = {}
        """By place, the results that a tool's own step gave. What the model was then sent takes their place."""
        self._step_calls: dict[int, Call] = {}
        """By place, the calls that are known only from a tool's step. A later history may show who asked for them."""

    def add_request(self, place: Record, trace: str, request: list[LoggedMessage]) -> list[LoggedMessage]:
        """Take in what is new in the messages of a call, and return it."""
        identities = [identity(message) for message in request]
        end = end_of_history(request)
        new = self._new_history(place, request[:end])
        follows_last_reply = bool(end) and identities[end - 1] == self._last_reply
        last_trace, last_tail = self._last_request
        tail = identities[end:]
        # A retry sends the same again. So does the call after a tool, where a tracer leaves out the reply between.
        is_repeated = not new and not follows_last_reply and last_trace == trace and tail[: len(last_tail)] == last_tail
        new += request[end + len(last_tail) :] if is_repeated else request[end:]
        for message in new:
            self.add_known(message)
        self._last_request = (trace, tail)
        return new

    def checked(self, labelled: list[LoggedMessage]) -> list[LoggedMessage]:
        """What can be trusted of a prompt that was split at its labels: its last words, if its history is ours."""
        end = end_of_history(labelled)
        replies = [message for message in labelled[:end] if message.role == "assistant"]
        said = [message for message in labelled[end:] if message.role == "user"]
        results = [message for message in labelled[end:] if message.role == "tool"]
        is_certain = len(said) < 2 and all(map(self._is_known_reply, replies))
        return (said[-1:] or results) + ([] if is_certain else [LoggedMessage("tool", [UNASSIGNED])])

    def add_known(self, message: LoggedMessage) -> None:
        """Add a message from a history, which may tell again what a tool's step has told."""
        for part in message.parts:
            if isinstance(part, Call):
                self._drop_step_call(part)
        self.add(message)

    def add(self, message: LoggedMessage) -> None:
        known_as = identity(message)
        self._seen[known_as] += 1
        if message.role == "assistant":
            self._last_reply = known_as
        parts = [self._in_place_of_step(part) if isinstance(part, Result) else part for part in message.parts]
        self.messages.append(LoggedMessage(message.role, parts))
        if message.role == "user" and text_in(message):
            self._step_calls.clear()
            self._step_results.clear()

    def add_step_result(self, result: Result) -> None:
        self._step_results[len(self.messages)] = result
        self.messages.append(LoggedMessage("tool", [result]))

    def add_step_call(self, call: Call, result: Result | None) -> None:
        self._step_calls[len(self.messages)] = call
        self.messages.append(LoggedMessage("assistant", [call, result] if result else [call]))

    def has_seen(self, message: LoggedMessage) -> bool:
        return self._seen[identity(message)] > 0

    def _new_history(self, place: Record, history: list[LoggedMessage]) -> list[LoggedMessage]:
        occurrences: Counter[Hashable] = Counter()
        new: list[LoggedMessage] = []
        for message in history:
            known_as = identity(message)
            occurrences[known_as] += 1
            if occurrences[known_as] > self._seen[known_as]:
                new.append(message)
            elif message.role == "assistant":
                # The reply is known, so the user message before it is too, though a template may have wrapped it.
                while new and new[-1].role == "user" and text_in(new[-1]):
                    new.pop()
                    place.leave_out(LeftOut.MESSAGE, "user messages that a later call repeats in other words")
        return new

    def _is_known_reply(self, reply: LoggedMessage) -> bool:
        """In a flattened prompt, the calls of a reply follow its text as a list, or are written as "None"."""
        text = text_in(reply)
        return text == "None" or text.startswith("[{") or self._seen["assistant", text.partition("[{'name':")[0]] > 0

    def _in_place_of_step(self, result: Result) -> Result:
        if result.name == RETRIEVED:
            return result
        for place, earlier in self._step_results.items():
            has_ids = bool(result.call_id and earlier.call_id)
            if result.call_id == earlier.call_id if has_ids else result.name in ("", earlier.name):
                self.messages[place] = _NOTHING
                del self._step_results[place]
                return result._replace(
                    call_id=result.call_id or earlier.call_id, is_error=result.is_error or earlier.is_error
                )
        return result

    def _drop_step_call(self, call: Call) -> None:
        for place, earlier in self._step_calls.items():
            has_same_arguments = unpacked(earlier.arguments) == unpacked(call.arguments)
            if earlier.name == call.name and (earlier.id == call.id or has_same_arguments):
                results = [
                    part._replace(call_id=call.id) for part in self.messages[place].parts if isinstance(part, Result)
                ]
                self.messages[place] = _NOTHING
                if not ran_as_asked(call.arguments, earlier.arguments):
                    self.messages.append(ran_otherwise(call))
                self._step_results |= dict.fromkeys([place], results[0]) if results else {}
                del self._step_calls[place]
                return
