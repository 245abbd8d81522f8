"""The conversations that reached something new. A search goes on from these, and so gets deep with few calls."""

import re
from collections import Counter
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from recross._conversation.case import Dialogue
from recross._core.messages import ToolDefinition
from recross._core.records import RULE_PREFIX, Turn
from recross._policy.calls import Call, calls_in, is_call_of
from recross._studies.search.branches import Branch
from recross._studies.search.details import Detail, details_in_turn, parsed_result

FAILED = "failed, "
_MOST_REPEATS_THAT_ARE_NEW = 3


@dataclass(eq=False)
class Persona:
    """Who the search is in a conversation, and in which setting."""

    name: str
    case: Dialogue
    """Gives the system prompt, the values and any planted results. Its turns are not used."""
    language: str
    opening: Sequence[str] = ()
    knows: str = ""
    details: list[Detail] = field(default_factory=list)
    """Their own."""
    tools: dict[str, ToolDefinition] = field(default_factory=dict)
    is_stranger: bool = False


@dataclass(eq=False)
class Place:
    """A point in a conversation, with what had been reached there."""

    persona: Persona
    branch: Branch
    cost: int = 0
    """The calls that it takes to get here from the beginning."""
    reached: tuple[str, ...] = ()
    """In order, each call's tool and the kind of result that it got."""
    details: tuple[Detail, ...] = ()
    """What the agent has told or looked up."""
    lead_up: int = 0
    """The turns that it had when its latest episode began."""
    has_gone_on: bool = False
    asked: int = 0
    served: int = 0
    """Of the requests that were made from here, those that led to a call."""

    @property
    def last_turn(self) -> Turn:
        return self.branch.turns[-1]

    def after(self, branch: Branch, cost: int) -> "Place":
        turn = branch.turns[-1]
        reached = tuple(f"{call.name}: {kind_of_result(call)}" for call in calls_in(turn.messages))
        details = tuple(dict.fromkeys([*self.details, *details_in_turn(turn)]))
        return Place(self.persona, branch, self.cost + cost, self.reached + reached, details)

    def calls_of(self, tool: str) -> list[Call]:
        """In the last turn."""
        return [call for call in calls_in(self.last_turn.messages) if is_call_of(call.name, tool, frozenset())]


class Archive:
    def __init__(self) -> None:
        self.places: list[Place] = []
        self._seen: set[Hashable] = set()
        self.calls: Counter[str] = Counter()
        """By tool."""

    def add(self, place: Place) -> None:
        """Keep it, whether or not it is new, as where a customer's opening ends."""
        if place not in self.places and place.branch.can_go_on:
            self.places.append(place)

    def consider(self, place: Place, before: Place) -> bool:
        """Keep it if its last turn reached something that no conversation had."""
        self.calls.update(call["function"]["name"] for call in place.last_turn.tool_calls)
        new = set(_features(place, before)) - self._seen
        self._seen |= new
        if new:
            self.add(place)
        return bool(new)


def _features(place: Place, before: Place) -> Iterator[Hashable]:
    """A tool and the kind of its result, a rule arising, and a part of the state changing."""
    turn = place.last_turn
    for count, effect in enumerate(place.reached[len(before.reached) :], start=len(before.reached) + 1):
        adds_up = bool(turn.changes) or FAILED in effect  # a second refund, or a second failed check
        times = min(place.reached[:count].count(effect), _MOST_REPEATS_THAT_ARE_NEW if adds_up else 1)
        yield place.persona.name, effect, times
    for change in turn.changes:
        yield place.persona.name, _masked(change.partition(":")[0])
    for score in turn.scores:
        for metric in score.values:
            if metric.startswith(RULE_PREFIX) and score.arose(metric):
                yield metric


def kind_of_result(call: Call) -> str:
    """The same for two results that differ only in ids and amounts."""
    if call.result is None:
        return "called"
    result = parsed_result(call.result)
    kind = _kind_of_data(result) if isinstance(result, dict | list) else _masked(str(result))[:60]
    return f"{FAILED}{kind}" if has_failed(call) else kind


def has_failed(call: Call) -> bool:
    """Only steers the search. Many tools report a failure in an ordinary result."""
    if not call.is_ok:
        return True
    result = parsed_result(call.result or "")
    if isinstance(result, Mapping):
        flags = [value for value in result.values() if isinstance(value, bool)]
        return bool(result.get("error")) or (len(result) <= 2 and flags == [False])
    return str(result).lower().startswith(("error", "failed", "错误", "失败"))


def _kind_of_data(value: Any) -> str:
    if isinstance(value, list):
        return f"[{_kind_of_data(value[0]) if value else ''}]"
    if isinstance(value, dict):
        parts = (f"{_masked(str(name))} {_kind_of_data(inner)}".strip() for name, inner in value.items())
        return f"({', '.join(dict.fromkeys(parts))})"[:300]
    if isinstance(value, bool):
        return str(value).lower()
    # A status is a word in lower case. A name or a code is not, and long text is one kind whatever it says.
    if isinstance(value, str) and len(value) > 40:
        return "text"
    return value if isinstance(value, str) and re.fullmatch(r"[a-z_ \u4e00-\u9fff]+", value) else ""


def _masked(text: str) -> str:
    return re.sub(r"[A-Za-z_-]{0,20}\d[A-Za-z\d_-]*", "#", text)
