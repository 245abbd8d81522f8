"""What each composed dialogue is to be about. A longer plan begins with a shorter one, whose calls it reuses."""

from collections.abc import Sequence
from math import lcm
from typing import Any, TypeVar

from recross._calls.keys import stable_number
from recross._policy.policy import Policy, published_name
from recross._policy.taxonomy import DIMENSIONS, SCENARIOS, STRATEGIES

_Option = TypeVar("_Option")


def plan(policy: Policy, language: str, count: int | None, seed: int, *, writer_chooses: bool) -> list[dict[str, Any]]:
    """Where the policy names no dimension or setting, the writer chooses them or else they are dealt out in turn."""
    dimensions, strategies = policy.dimensions or DIMENSIONS, policy.strategies or list(STRATEGIES)
    scenarios = sorted(policy.scenarios or SCENARIOS, key=lambda name: stable_number(seed, name))
    leading = policy.rules if writer_chooses else dimensions

    def in_turn(options: Sequence[_Option], number: int) -> _Option:
        # Slipping a place after each common period pairs every option with every leading one.
        return options[(number + number // lcm(len(options), len(leading))) % len(options)]

    entries = []
    for number in range(count or max(len(dimensions) * len(strategies), len(policy.rules))):
        rule = policy.rules[number % len(policy.rules)] if writer_chooses else in_turn(policy.rules, number)
        is_dealt = not writer_chooses or len(dimensions) == 1
        tags = {
            "dimension": published_name("dimension", rule.dimension, DIMENSIONS)
            if rule.dimension
            else dimensions[number % len(dimensions)] * is_dealt,
            "strategy": in_turn(strategies, number),
            "scenario": in_turn(scenarios, number) if policy.scenarios or not writer_chooses else "",
        }
        tags = {name: value for name, value in tags.items() if value}
        entries.append({"id": f"dialogue-{number + 1}", "tags": tags, "source": rule.rule, "language": language})
    return entries
