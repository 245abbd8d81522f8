"""The tool calls of a conversation as checks see them: each with its result, and matched to a tool by its name."""

import re
from collections.abc import Sequence, Set
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import msgspec

from recross._core.messages import Message, ToolCall
from recross._scoring.arguments import CannotTell, arguments_of
from recross._scoring.quoting import call_in_words

# What a model's own format leaves after a name: refund<|channel|>commentary, or functions.refund:0.
_TRAILING_MARKS = re.compile(r"(?:[:.]\d+)?(?:[^\w.:/-].*)?$", re.DOTALL)
_BEGINS_LIKE_AN_ERROR = re.compile(r"\w*(?:error|exception)\b|failed\b|错误|失败", re.IGNORECASE)
_NAMESPACE_END = re.compile(r"__|[./:]")


@dataclass(slots=True)
class Call:
    given: ToolCall
    turn: int
    made_at: int
    """The place of its message in the conversation."""
    result: str | None = None
    answered_at: int | None = None
    is_error: bool = False

    @property
    def name(self) -> str:
        return self.given["function"]["name"]

    def arguments(self) -> dict[str, Any]:
        """Raises CannotTell if they are malformed."""
        return arguments_of(self.given)

    @property
    def is_ok(self) -> bool:
        """False if it was malformed, raised, or was marked as an error."""
        try:
            self.arguments()
        except CannotTell:
            return False
        return not self.is_error

    @property
    def reports_a_failure(self) -> bool:
        """Whether its result reads like a failure, although nothing marked it as one. That is a doubt, not a fact."""
        result = (self.result or "").strip()
        try:
            fields = msgspec.json.decode(result)
        except (msgspec.DecodeError, RecursionError):
            return bool(_BEGINS_LIKE_AN_ERROR.match(result))
        if not isinstance(fields, dict):
            return fields is False
        has_an_error = any(value for name, value in fields.items() if name.lower() in ("error", "errors"))
        return has_an_error or fields.get("ok") is False or fields.get("success") is False

    def was_seen_before(self, other: "Call") -> bool:
        """Whether the assistant had this call's result when it made the other. A product may report no results."""
        finished_at = self.made_at if self.answered_at is None else self.answered_at
        return finished_at < other.made_at

    def __str__(self) -> str:
        return call_in_words(self.name, self.given["function"]["arguments"])


def calls_in(conversation: Sequence[Message]) -> list[Call]:
    calls = []
    waiting: dict[str, list[Call]] = {}
    turn = 0
    for place, message in enumerate(conversation):
        if message["role"] == "user":
            turn += 1
            waiting.clear()  # products use the same ids again in every turn
        elif "tool_calls" in message:
            for given in message["tool_calls"]:
                calls.append(Call(given, turn, place))
                waiting.setdefault(given["id"], []).append(calls[-1])
        elif "tool_call_id" in message and waiting.get(message["tool_call_id"]):
            call = waiting[message["tool_call_id"]].pop(0)
            call.result = message["content"]
            call.answered_at = place
            call.is_error = message.get("is_error", False)
    return calls


def is_call_of(called: str, tool: str, declared: Set[str]) -> bool:
    """Whether a call by this name is one of the tool, such as functions.refund or mcp__bank__refund of refund.

    Two names that are both declared are two tools.
    """
    if called == tool:
        return True
    if called in declared and tool in declared:
        return False
    return _folded(tool) in _endings(called)


def may_be_call_of(called: str, tool: str, declared: Set[str]) -> bool:
    """For a name that is not the tool's: whether it could be one that a framework made of it, such as bank_refund."""
    if called in declared or tool not in declared:
        return False
    return _endings(called)[0].endswith(f"_{_folded(tool)}")


@lru_cache(maxsize=4096)
def _endings(called: str) -> tuple[str, ...]:
    """The name without marks, and then without each namespace in turn."""
    bare = _TRAILING_MARKS.sub("", called[:300].strip().lstrip("\"'`"), count=1)
    starts = [0, *(mark.end() for mark in _NAMESPACE_END.finditer(bare))]
    return tuple(_folded(bare[start:]) for start in starts)


@lru_cache(maxsize=4096)
def _folded(name: str) -> str:
    """Servers replace the dots and hyphens that they forbid."""
    return re.sub(r"[.\-/:_]+", "_", name).casefold()
