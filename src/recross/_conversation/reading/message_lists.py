"""From a list of messages to turns: a user's message, and all that the assistant says and does before the next."""

from collections import deque
from collections.abc import Sequence
from typing import Any

from recross._conversation.case import Exchange
from recross._conversation.reading.messages import RETRIEVED, read_message
from recross._conversation.reading.parts import Call, Part, Reasoning, Result, Unseen
from recross._core.messages import Message, ToolCall, retrieved, text_of, tool_call, tool_result
from recross._core.reasoning import split_reasoning
from recross._core.text import well_formed
from recross._reading.omissions import LeftOut
from recross._reading.record import Record, as_text

_PLAIN_KEYS = {"role", "content", "tool_calls", "tool_call_id", "name"}
_NO_TEXT = "[an attachment with no text]"


class _Turn:
    __slots__ = ("acts", "reasoning", "response", "said", "unseen")

    def __init__(self) -> None:
        self.said: list[str] = []
        self.response: list[Message] = []
        self.reasoning: list[str] = []
        self.unseen: list[str] = []
        self.acts = False
        """Whether the response is more than text."""

    def exchange(self) -> Exchange:
        return Exchange(
            "\n\n".join(self.said) or _NO_TEXT,
            text_of(self.response) or None,
            self.response if self.acts else [],
            "\n\n".join(self.reasoning),
            f"the file holds {' and '.join(dict.fromkeys(self.unseen[:5]))}" if self.unseen else "",
        )


def read_messages(record: Record, items: list[Any]) -> tuple[list[str], list[Exchange]]:
    """The system prompts and the turns. Neighbours of one role are joined, so that roles strictly alternate."""
    conversation = _Conversation(record)
    for number, item in enumerate(items, start=1):
        if not conversation.add_plain(item):
            conversation.add(number, *read_message(record, number, item))
    return conversation.system, conversation.exchanges()


class _Conversation:
    def __init__(self, record: Record) -> None:
        self._record = record
        self.system: list[str] = []
        self._opening = self._turn = _Turn()
        """What comes before the first user message."""
        self._turns: list[_Turn] = []
        self._is_answered = True
        self._calls: dict[str, tuple[ToolCall, _Turn]] = {}
        self._in_order: list[ToolCall] = []
        self._answered: set[int] = set()
        """By the identity of the call, since some models use an id twice."""
        self._waiting: dict[str, deque[ToolCall]] = {}
        self._queued = 0

    def add_plain(self, item: Any) -> bool:
        """Take a well-formed message in OpenAI's shape the quick way. Large logs hold little else."""
        if type(item) is not dict or not _PLAIN_KEYS.issuperset(item):
            return False
        role, text, calls = item.get("role"), item.get("content"), item.get("tool_calls")
        if type(text) is str:
            text = text.strip() if text.isascii() and "\r" not in text else as_text(text)
        elif text is None:
            text = ""
        else:
            return False
        if role == "assistant" and "<tool_call>" not in text and (plain := _plain_calls(calls)) is not None:
            self._assistant(text, plain)
        elif calls:
            return False
        elif role == "user" and text:
            self._user([text])
        elif role == "tool" and type(call_id := item.get("tool_call_id")) is str and call_id in self._calls:
            self._answer(call_id, text)
        elif role == "system" and text:
            self.system.append(text)
        else:
            return False
        return True

    def add(self, number: int, role: str, parts: list[Part]) -> None:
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
            elif isinstance(part, Result):
                if role == "assistant":
                    self._assistant("\n".join(texts), calls)
                    texts, calls = [], []
                self._result(part)
        unseen = [part.what for part in parts if isinstance(part, Unseen)]
        if role == "assistant" or calls:
            self._assistant("\n".join(texts) if role == "assistant" else "", calls)
            self._is_answered |= bool(unseen)
        if role == "system":
            self.system += ["\n".join(texts)] if texts else []
        elif role == "user" and (texts or (unseen and not any(isinstance(part, Result) for part in parts))):
            self._user(["\n".join(texts)] if texts else [])
        elif role == "tool" and texts:
            self._result(Result("", "", "\n".join(texts)))
        for what in unseen:
            self._cannot_read(what)

    def exchanges(self) -> list[Exchange]:
        opening, turns = self._opening, self._turns
        did_more_than_greet = opening.acts or bool(opening.unseen)
        if not turns:
            if did_more_than_greet:
                raise self._record.error("this conversation has no user message. Add one, or remove the record.")
            return []
        if opening.response:
            self._record.leave_out(LeftOut.MESSAGE, "assistant messages before the first user message")
        turns[0].unseen += opening.unseen
        if opening.acts:
            self._turn = turns[0]
            self._cannot_read("tool calls or results before the first user message")
        if len(turns) == 1 and not self._is_answered and len(turns[0].said) > 1:
            # A list with no assistant message at all is a script: each user message is a turn.
            return [Exchange(text, unseen=turns[0].exchange().unseen) for text in turns[0].said]
        return [turn.exchange() for turn in turns]

    def _user(self, texts: list[str]) -> None:
        if self._is_answered or not self._turns:
            self._turn, self._is_answered = _Turn(), False
            self._turns.append(self._turn)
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
            made = message["tool_calls"] = []
            for call_id, name, arguments in calls:
                call = tool_call(call_id or f"call_{len(self._in_order) + 1}", name, arguments)
                self._calls[call["id"]] = call, turn
                self._in_order.append(call)
                made.append(call)
            turn.acts = True
        turn.response.append(message)
        self._is_answered = True

    def _result(self, result: Result) -> None:
        call_id = result.call_id
        if not call_id and result.name != RETRIEVED:
            call_id = self._first_waiting(result.name)
        if call_id in self._calls:
            self._answer(call_id, result.content)
            return
        self._turn.response.append(retrieved(result.content))
        self._turn.acts = True
        if result.call_id or result.name not in ("", RETRIEVED):
            self._cannot_read("a tool's result without its call")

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

    def _answer(self, call_id: str, content: str) -> None:
        call, turn = self._calls[call_id]
        turn.response.append(tool_result(call, content))
        self._answered.add(id(call))

    def _cannot_read(self, what: str) -> None:
        self._turn.unseen.append(what)
        self._record.leave_out(LeftOut.UNSEEN, what)


def _plain_calls(given: Any) -> list[tuple[str, str, str]] | None:
    """The id, name and arguments of each call, or None unless all have exactly OpenAI's shape."""
    calls = []
    try:
        for each in given or ():
            function = each["function"]
            call = each["id"], function["name"], function["arguments"]
            joined = "".join(call)  # which fails unless all are text
            if len(each) > 3 or not call[1] or not (joined.isascii() or well_formed(joined) == joined):
                return None
            calls.append(call)
    except (TypeError, KeyError):
        return None
    return calls
