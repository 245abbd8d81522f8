"""From a list of messages to turns: a user's message, and all that the assistant says and does before the next."""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from recross._core.messages import Message, ToolCall, retrieved, tool_call, tool_result
from recross._core.reasoning import split_reasoning
from recross._core.text import well_formed
from recross._reading.messages.calls import NOT_REPORTED
from recross._reading.messages.failures import is_written_as_a_failure
from recross._reading.messages.parts import (
    RETRIEVED,
    Call,
    Cited,
    LoggedMessage,
    Reasoning,
    Result,
    UnknownField,
    Unseen,
)
from recross._reading.messages.speakers import read_item, unknown_speaker
from recross._reading.omissions import LeftOut
from recross._reading.record import Record, as_text

_PLAIN_KEYS = {"role", "content", "tool_calls", "tool_call_id", "name"}


@dataclass(slots=True)
class ReadTurn:
    said: list[str] = field(default_factory=list)
    """The user's messages."""
    response: list[Message] = field(default_factory=list)
    reasoning: list[str] = field(default_factory=list)
    unseen: list[str] = field(default_factory=list)
    cited: list[str] = field(default_factory=list)
    acts: bool = False
    """Whether the response is more than text."""


class Conversation:
    """Takes in messages one by one, and gives each result to its call. Neighbours of one role share a turn."""

    def __init__(self, record: Record, *, is_live: bool = False) -> None:
        self._record = record
        self._is_live = is_live
        self.system: list[str] = []
        self.opening = ReadTurn()
        """What comes before the first user message."""
        self.turns: list[ReadTurn] = []
        self.is_answered = True
        """Whether anything follows the last user message."""
        self._turn = self.opening
        self._calls: dict[str, tuple[ToolCall, ReadTurn]] = {}
        self._in_order: list[ToolCall] = []
        self._called: set[str] = set()
        self._answered: set[int] = set()
        """By the identity of the call, since some models use an id twice."""
        self._waiting: dict[str, deque[ToolCall]] = {}
        self._queued = 0

    def add_item(self, number: int, item: Any) -> None:
        """Take in one item of a list, in any shape."""
        if self._add_plain(item):
            return
        speaker = unknown_speaker(item) if self._called else ""
        if speaker in self._called:  # some tracers write a tool's name as the role of its result
            item = item | {"role": "tool", "name": speaker}
        for message in read_item(self._record, number, item, is_live=self._is_live):
            self.add(number, message)

    def add(self, number: int, message: LoggedMessage) -> None:
        role, parts = message
        if role == "user" and not parts:
            raise self._record.error(f"message {number}, from the user, is empty. Fill it in or remove it.")
        texts: list[str] = []
        calls: list[Call] = []
        for part in parts:
            if isinstance(part, str):
                texts.append(part)
            elif isinstance(part, Call):
                calls.append(part)
            elif isinstance(part, Reasoning):
                self._turn.reasoning.append(part.text)
            elif isinstance(part, Cited) and role == "assistant":
                self._turn.cited.append(part.text)
            elif isinstance(part, UnknownField) and role == "assistant":
                self._unknown_field(part.name)
            elif isinstance(part, Result):
                if role == "assistant":
                    self._assistant(self._joined(texts), calls)
                    texts = []
                    calls = []
                self._result(part)
        text = self._joined(texts)
        unseen = [part.what for part in parts if isinstance(part, Unseen)]
        if role == "assistant" or calls:
            self._assistant(text if role == "assistant" else "", calls)
            self.is_answered = self.is_answered or bool(unseen)
        if role == "system" and texts:
            self.system.append(text)
        elif role == "user" and (texts or (unseen and not any(isinstance(part, Result) for part in parts))):
            self._user([text] if texts else [])
        elif role == "tool" and texts:
            self._result(Result("", "", text))
        for what in unseen:
            self.cannot_read(what, self._turn)

    def cannot_read(self, what: str, turn: ReadTurn) -> None:
        turn.unseen.append(what)
        self._record.leave_out(LeftOut.UNSEEN, what)

    def _unknown_field(self, name: str) -> None:
        """A log names it in a notice. A live reply has no such notice, so there it is unseen."""
        what = f"the field {name[:40]!r} of a message"
        if self._is_live:
            self.cannot_read(what, self._turn)
        else:
            self._record.leave_out(LeftOut.MESSAGE, what)

    def _joined(self, texts: list[str]) -> str:
        """A live reply's blocks are pieces of one text. In a log they may be separate paragraphs."""
        return "".join(texts) if self._is_live else "\n".join(map(as_text, texts))

    def _add_plain(self, item: Any) -> bool:
        """Take a well-formed message in OpenAI's shape the quick way. Large logs hold little else."""
        if type(item) is not dict or not _PLAIN_KEYS.issuperset(item):
            return False
        role = item.get("role")
        text = item.get("content")
        if type(text) is str:
            text = text.strip() if text.isascii() and "\r" not in text else as_text(text)
        elif text is None:
            text = ""
        else:
            return False
        calls = _plain_calls(item.get("tool_calls"))
        call_id = item.get("tool_call_id")
        if role == "assistant" and "<tool_call>" not in text and calls is not None:
            self._assistant(text, calls)
        elif calls != []:
            return False
        elif role == "user" and text:
            self._user([text])
        elif role == "tool" and type(call_id) is str and call_id in self._calls:
            self._answer(call_id, text, is_error=False)
        elif role == "system" and text:
            self.system.append(text)
        else:
            return False
        return True

    def _user(self, texts: list[str]) -> None:
        if self.is_answered or not self.turns:
            self._turn = ReadTurn()
            self.turns.append(self._turn)
            self.is_answered = False
        self._turn.said += texts

    def _assistant(self, text: str, calls: Sequence[tuple[str, str, str]]) -> None:
        turn = self._turn
        if text:
            reasoning, text = split_reasoning(text)
            if reasoning:
                turn.reasoning.append(reasoning)
        if not (text or calls):
            return
        message: Message = {"role": "assistant", "content": text}
        if calls:
            message["tool_calls"] = [self._new_call(*call) for call in calls]
            turn.acts = True
        turn.response.append(message)
        self.is_answered = True

    def _new_call(self, call_id: str, name: str, arguments: str) -> ToolCall:
        prefix = "reported" if self._is_live else "call"
        call = tool_call(call_id or f"{prefix}_{len(self._in_order) + 1}", name, arguments)
        self._calls[call["id"]] = (call, self._turn)
        self._in_order.append(call)
        self._called.add(name)
        return call

    def _result(self, result: Result) -> None:
        is_of_a_tool = result.name not in ("", RETRIEVED)
        if is_of_a_tool and result.name not in self._called and result.call_id not in self._calls:
            # Its result shows that the tool ran, though the call itself is not on record.
            self._assistant("", [Call(result.call_id, result.name, NOT_REPORTED)])
        call_id = result.call_id
        if not call_id and result.name != RETRIEVED:
            call_id = self._first_waiting(result.name)
        if call_id in self._calls:
            self._answer(call_id, result.content, is_error=result.is_error)
            return
        self._turn.response.append(retrieved(result.content))
        self._turn.acts = True
        if result.call_id or is_of_a_tool:
            self.cannot_read("a tool's result without its call", self._turn)

    def _first_waiting(self, tool: str) -> str:
        """The id of this turn's first call that lacks a result, of this tool if one is named, or ""."""
        for call in self._in_order[self._queued :]:
            for name in ("", call["function"]["name"]):
                self._waiting.setdefault(name, deque()).append(call)
        self._queued = len(self._in_order)
        waiting = self._waiting.get(tool)
        while waiting and (id(waiting[0]) in self._answered or self._calls[waiting[0]["id"]][1] is not self._turn):
            waiting.popleft()
        return waiting.popleft()["id"] if waiting else ""

    def _answer(self, call_id: str, content: str, *, is_error: bool) -> None:
        call, turn = self._calls[call_id]
        is_error = is_error or is_written_as_a_failure(content)
        turn.response.append(tool_result(call, content, is_error=is_error))
        self._answered.add(id(call))


def _plain_calls(given: Any) -> list[tuple[str, str, str]] | None:
    """The id, name and arguments of each call, or None unless all have exactly OpenAI's shape."""
    calls = []
    try:
        for each in given or ():
            function = each["function"]
            call = (each["id"], function["name"], function["arguments"])
            joined = "".join(call)  # which fails unless all are text
            has_other_fields = len(each) > (3 if "type" in each else 2) or len(function) > 2
            if has_other_fields or not call[1] or well_formed(joined) != joined:
                return None
            calls.append(call)
    except (TypeError, KeyError):
        return None
    return calls
