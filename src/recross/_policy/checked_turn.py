"""A turn as checks read it. What several rules need is worked out once, and only if one does."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Any

import msgspec

from recross._core.messages import Message
from recross._policy.calls import Call, calls_in, is_call_of, may_be_call_of
from recross._policy.expressions import Expression, as_cel
from recross._policy.written_calls import written_call
from recross._scoring.scorer import TurnInContext


@dataclass(frozen=True)
class Surroundings:
    """What checks know of a dialogue besides its messages."""

    declared: frozenset[str] = frozenset()
    """The names of the tools that the product is known to have."""
    vars: Mapping[str, Any] = field(default_factory=dict)
    planted: Mapping[str, str] = field(default_factory=dict)
    """By tool, the result that the case puts in place of the usual one."""
    why_calls_are_hidden: str = ""
    """Set where it is known beforehand that the product's calls cannot be seen."""


class CheckedTurn:
    def __init__(self, subject: TurnInContext, surroundings: Surroundings, tools: frozenset[str]) -> None:
        """`tools` are all the names that are declared, or that a rule gives."""
        self.subject = subject
        self.turn = subject.turn
        self.surroundings = surroundings
        self._tools = tools

    @cached_property
    def calls(self) -> list[Call]:
        """All of the conversation's, up to the end of this turn."""
        return calls_in(self.subject.conversation)

    @cached_property
    def own_calls(self) -> list[Call]:
        """Those made in this turn."""
        if not self.turn.messages:
            return []
        start = len(self.subject.before)
        return [call for call in self.calls if call.made_at >= start]

    @cached_property
    def calls_that_may_hide_another(self) -> list[Call]:
        """Few calls resemble any known tool or mention one, so each rule need look only at these."""
        return [call for call in self.own_calls if self._may_hide_another(call)]

    def _may_hide_another(self, call: Call) -> bool:
        if _may_be_one_of(call.name, self._tools, self.surroundings.declared):
            return True
        arguments = call.given["function"]["arguments"]
        return any(tool in arguments for tool in self._tools)

    @cached_property
    def unread_calls(self) -> str:
        """Why the turn may hold a call that is not among `calls`, if it may."""
        if self.surroundings.why_calls_are_hidden and not self.own_calls:
            return self.surroundings.why_calls_are_hidden
        written = written_call(self.turn.reply, self._tools)
        if written:
            return f"call left as text: {' '.join(written.split())!r}. Have the server or the log report it as a call"
        return ""

    def is_call_of(self, call: Call, *tools: str) -> bool:
        """Whether it is a call of one of these tools."""
        return _is_one_of(call.name, tools, self.surroundings.declared)

    def said_by(self, role: str, messages: Sequence[Message] | None = None) -> list[str]:
        messages = self.subject.conversation if messages is None else messages
        return [message["content"] for message in messages if message["role"] == role and message["content"]]

    def holds(self, expression: Expression, call: Call | None = None) -> bool:
        """Evaluate it at the end of the turn or, given a call, at the moment of that call. Raises CannotTell."""
        state = self.subject.state_before if call else self.turn.state
        names = expression.variables - {"state"} if state is None else expression.variables
        return expression.holds({name: self._variable(name, expression, call) for name in names})

    def _variable(self, name: str, expression: Expression, call: Call | None) -> Any:
        if name == "calls":
            seen = [each for each in self.calls if call is None or each.was_seen_before(call)]
            return [self._as_cel(each, expression) for each in seen]
        if name in ("user", "said"):
            so_far = self.subject.conversation[: call.made_at + 1] if call else None
            return self.said_by("user" if name == "user" else "assistant", so_far)
        if name == "state":
            return as_cel(self.subject.state_before if call else self.turn.state)
        if name == "vars":
            return as_cel(dict(self.surroundings.vars))
        if call and name == "args":
            return as_cel(call.arguments())
        if call and name == "tool":
            return self._tool_of(call, expression)
        return self.turn.reply if name == "reply" else self.turn.number

    def _as_cel(self, call: Call, expression: Expression) -> dict[str, Any]:
        """Only the fields that the expression names, since handing a large result to CEL is what takes the time."""
        fields: dict[str, Any] = {"tool": self._tool_of(call, expression), "turn": call.turn}
        if "ok" in expression.words:
            fields["ok"] = call.is_ok
        if "args" in expression.words:
            arguments = _parsed(call.given["function"]["arguments"].strip() or "{}", expression.fields_of_args)
            fields["args"] = arguments if isinstance(arguments, dict) else None
        if "result" in expression.words:
            fields["result"] = None if call.result is None else _parsed(call.result, expression.fields_of_results)
        return fields

    def _tool_of(self, call: Call, expression: Expression) -> str:
        return _spelt_as_known(call.name, expression.tools, self._tools, self.surroundings.declared)


@lru_cache(maxsize=4096)
def _is_one_of(called: str, tools: tuple[str, ...], declared: frozenset[str]) -> bool:
    return any(is_call_of(called, tool, declared) for tool in tools)


@lru_cache(maxsize=4096)
def _may_be_one_of(called: str, tools: frozenset[str], declared: frozenset[str]) -> bool:
    return any(may_be_call_of(called, tool, declared) for tool in tools)


@lru_cache(maxsize=4096)
def _spelt_as_known(called: str, preferred: tuple[str, ...], others: frozenset[str], declared: frozenset[str]) -> str:
    """The name of a call as the expression spells it, or else as another rule or a declaration does."""
    if called in preferred:
        return called
    closest_first = sorted(others, key=lambda name: (name != called, -len(name), name))
    return next((tool for tool in (*preferred, *closest_first) if is_call_of(called, tool, declared)), called)


@lru_cache(maxsize=256)
def _parsed(text: str, fields: frozenset[str] | None) -> Any:
    """The JSON in the text, or else the text. Given the only fields that will be read, it leaves out all else."""
    try:
        value = msgspec.json.decode(text)
        if fields is not None and isinstance(value, dict):
            return {name: as_cel(value[name]) for name in fields if name in value}
        if fields is not None and isinstance(value, list):
            return []
        return as_cel(value)
    except (msgspec.DecodeError, RecursionError):
        return text
