"""Checks that the user wrote in Python."""

import inspect
from collections.abc import Callable
from copy import deepcopy
from functools import cached_property
from typing import Any

from recross._calls.memo import Memo
from recross._core.messages import Message
from recross._core.user_code import version_of_file, where_it_raised
from recross._policy.checked_turn import CheckedTurn
from recross._policy.verdicts import AROSE, Evidence


class PythonCheck:
    def __init__(self, name: str, function: Callable[..., Any]) -> None:
        self.name = name
        self._function = function

    def evidence(self, turn: CheckedTurn, memo: Memo | None) -> Evidence:
        """What the function says. A breach is remembered, and stands until the function's file is edited.

        The function may read what a tool or the product wrote. A replay does not write that again, so without this
        memory the second run of a broken product would pass.
        """
        if memo is None:
            return self._ask(turn)
        given = (turn.subject.conversation, dict(turn.surroundings.vars), turn.turn.state)
        key = memo.key("check", self.name, self._version, turn.subject.sample_key, given)
        breach = memo.get(key)
        if breach:
            return Evidence(breach)
        evidence = self._ask(turn)
        memo.put(key, evidence.breach)  # also if there is none, which a fresh run must put in place of an old one
        return evidence

    def _ask(self, turn: CheckedTurn) -> Evidence:
        offered = {"vars": dict(turn.surroundings.vars), "state": turn.turn.state}
        if "state" in self._asks_for and turn.turn.state is None:
            return Evidence(doubt=f"no state: {self.name} takes `state`, which needs an `environment` that has one")
        # Copies, since the function may change what it is given.
        messages = [_copied(message) for message in turn.subject.conversation]
        try:
            answer = self._function(messages, **{name: deepcopy(offered[name]) for name in self._asks_for})
            is_broken = bool(answer)
        except (Exception, SystemExit) as problem:
            return Evidence(doubt=f"check failed: {self.name} raised {where_it_raised(problem)}")
        if answer is None:
            return Evidence(doubt=f"check undecided: {self.name} returned None")
        if not is_broken:
            return AROSE
        return Evidence(answer if isinstance(answer, str) else f"{self.name} returned true")

    @cached_property
    def _asks_for(self) -> list[str]:
        try:
            parameters = list(inspect.signature(self._function).parameters)
        except (TypeError, ValueError):  # some built-in callables have no signature
            return []
        return [name for name in parameters[1:] if name in ("vars", "state")]

    @cached_property
    def _version(self) -> str:
        return version_of_file(self._function)


def _copied(message: Message) -> Message:
    copy = message.copy()
    if "tool_calls" in message:
        copy["tool_calls"] = [call | {"function": call["function"].copy()} for call in message["tool_calls"]]
    return copy
