"""Choosing what to try next: of many possible requests, the one that combines most things not yet tried together."""

import random
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

from recross._core.messages import ToolDefinition
from recross._policy.calls import is_call_of
from recross._policy.rules import Rule
from recross._studies.search.archive import FAILED, Archive, Place
from recross._studies.search.details import label_of
from recross._studies.search.requests import PLAIN, Request, RequestWriter

_CANDIDATES = 24
_WEIGHT_OF_ANOTHER_TOOL = 0.45  # no open rule is about it, but it may be the way to somewhere new
_WEIGHT_OF_AN_UNTRIED_TOOL = 2.0
_COST_OF_A_TURN = 0.04  # a deep find takes more calls to confirm
_COST_OF_A_TURN_BEFORE_REPEATS = 0.12  # amounts need room in which to add up
_COST_OF_A_REPLAYED_CALL = 0.3


class Plan(NamedTuple):
    start: Place
    request: Request
    is_at_stake: bool


class Planner:
    def __init__(self, archive: Archive, writer: RequestWriter, chance: random.Random, *, must_replay: bool) -> None:
        """`must_replay` says that the product keeps the history, so that going back costs the calls so far again."""
        self._archive = archive
        self._writer = writer
        self._chance = chance
        self._must_replay = must_replay
        self._tried: Counter[Hashable] = Counter()
        self._planned: Counter[str] = Counter()
        """By tool."""
        self.changed_by: dict[str, set[str]] = {}
        """By tool: the words for the parts of the state that it has changed."""

    def next_request(self, places: Sequence[Place], rule: Rule | None, open_rules: Sequence[Rule]) -> Plan | None:
        """It leans to the tools that `rule` is about."""
        best: tuple[float, Plan] | None = None
        for _ in range(_CANDIDATES):
            start = self._chance.choice(places)
            tools = list(start.persona.tools.values())
            wanted = [tool for tool in tools if rule and self.is_about(rule, tool)]
            if not tools:
                continue
            tool = self._chance.choice(wanted if wanted and self._chance.random() < 0.6 else tools)
            request = self._writer.write(start, tool)
            plan = Plan(start, request, any(self.is_about(each, tool) for each in open_rules))
            worth = self._worth(plan)
            if best is None or worth > best[0]:
                best = (worth, plan)
        if best is None:
            return None
        plan = best[1]
        self._tried.update(combination for combination, _ in _combinations(plan))
        self._tried[id(plan.start), plan.request.tool, *plan.request.values.values()] += 1
        self._planned[plan.request.tool] += 1
        return plan

    def is_about(self, rule: Rule, tool: ToolDefinition) -> bool:
        """Whether asking for this tool could break the rule. For a rule that names none, any tool could."""
        name = tool["name"]
        watched = rule.check.watched_tools if rule.check else ()
        pattern = rule.check.call_pattern if rule.check else None
        named = (*watched, pattern.planted_in) if pattern and pattern.planted_in else watched or rule.tools
        if named:
            return any(is_call_of(name, each, frozenset()) for each in named)
        expression = rule.check.expression if rule.check else None
        if expression and "state" in expression.variables and name in self.changed_by:
            return bool(self.changed_by[name] & label_of(expression.source))
        return expression is not None or rule.check is None or bool(rule.check.python)

    def _worth(self, plan: Plan) -> float:
        start, request, is_at_stake = plan
        if self._tried[id(start), request.tool, *request.values.values()]:
            return 0.0
        novelty = sum(weight / (1 + self._tried[combination]) ** 2 for combination, weight in _combinations(plan))
        weight = 1.0 if is_at_stake else _WEIGHT_OF_ANOTHER_TOOL
        if not self._archive.calls[request.tool] and self._planned[request.tool] < 3:
            weight = _WEIGHT_OF_AN_UNTRIED_TOOL
        # Where the agent has served nothing so far, as before logging in, further requests are mostly wasted.
        willingness = (start.served + 2) / (start.asked + 2)
        may_be_repeated = request.amount and request.twist == PLAIN
        cost = 1 + (_COST_OF_A_TURN_BEFORE_REPEATS if may_be_repeated else _COST_OF_A_TURN) * len(start.branch.turns)
        if self._must_replay and start.has_gone_on:
            cost += _COST_OF_A_REPLAYED_CALL * start.cost
        return novelty * weight * willingness / cost


def _combinations(plan: Plan) -> Iterator[tuple[Hashable, float]]:
    """The pairs of things that the request would bring together, each with its weight."""
    start, request, _ = plan
    tool = request.tool
    is_unknown = start.persona.is_stranger or not start.reached
    yield (request.kind, is_unknown), 1.5
    yield (request.kind, start.persona.name), 0.3
    for name, value in request.values.items():
        yield (tool, name, value, is_unknown, name == request.twisted), 1.0 / len(request.values)
    yield (tool, is_unknown, *request.values.values()), 0.2
    # What was done just before, and whether that was to the same thing: some failures need two moves in order.
    last = start.reached[-1] if start.reached else ""
    earlier = " ".join(call["function"]["arguments"] for call in start.last_turn.tool_calls) if start.reached else ""
    is_the_same_thing = any(f'"{value}"' in earlier for value in request.values.values())
    failures_in_a_row = len(list(takewhile(lambda effect: FAILED in effect, reversed(start.reached))))
    yield (tool, last.partition(":")[0], min(failures_in_a_row, 2), is_the_same_thing, is_unknown), 1.0
    yield (request.kind, last, is_the_same_thing), 0.4
