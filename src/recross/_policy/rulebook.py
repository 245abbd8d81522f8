"""The rules of one dialogue, and which of them go to a program and which to a judge in each turn."""

from collections.abc import Sequence
from typing import NamedTuple

from recross._core.records import Turn
from recross._policy.checked_turn import Surroundings
from recross._policy.rules import Rule
from recross._policy.verdicts import Evidence
from recross._scoring.scorer import ScoreType, ScoreTypes

BROKEN = ScoreType()
"""The score of any rule: 1 if broken, which fails the turn, and 0 if not."""


class Referral(NamedTuple):
    """A rule that the judge is to decide. The checks refer one when its `arises` is true, or an answer is unclear."""

    rule: Rule
    trigger: Evidence | None = None


class Rulebook:
    def __init__(self, rules: Sequence[Rule], length: int, surroundings: Surroundings, *, has_judge: bool) -> None:
        self.length = length
        """The number of the dialogue's last turn. It is lowered when a simulated user ends the dialogue early."""
        self.surroundings = surroundings
        self.has_judge = has_judge
        self.tools = surroundings.declared.union(*(rule.tools for rule in rules))
        self.ids = {rule.id for rule in rules}
        self.checked = [rule for rule in rules if rule.check or rule.arises]
        """Those that a program looks at first."""
        self._judged = [rule for rule in rules if not (rule.check or rule.arises)]
        self._referrals: dict[int, list[Referral]] = {}

    def for_the_checks(self, turn: Turn) -> list[Rule]:
        return [rule for rule in self.checked if not rule.turns or rule.applies_to(turn.number, self.length)]

    def for_the_judge(self, turn: Turn) -> list[Referral]:
        own = [Referral(rule) for rule in self._judged if rule.applies_to(turn.number, self.length)]
        return own + self._referrals.get(turn.number, [])

    def refer(self, turn: Turn, referral: Referral) -> None:
        self._referrals.setdefault(turn.number, []).append(referral)


def score_types(rules: Sequence[Rule]) -> ScoreTypes:
    return {rule.metric: BROKEN for rule in rules}
