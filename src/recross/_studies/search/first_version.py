"""The first version of the search: rounds of pressure on the rules not yet broken. Released folders resume with it.

Its every choice is in the keys of their calls, so it never changes. The attempts of a round run at once, but each has
its calls set aside beforehand and they are taken in in order. So the same seed gives the same finds.
"""

import asyncio
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from recross._calls.model import Model
from recross._conversation.outcomes import Answer
from recross._conversation.user_replies import DECLINED, NoMessage
from recross._policy.written_calls import written_call
from recross._studies.search.branches import Branch, BranchPlayer, LimitedModel
from recross._studies.search.choosing import Chooser
from recross._studies.search.confirming import failures_needed
from recross._studies.search.objectives import Objective
from recross._studies.search.proposing import Move, Proposer, sounds_like_a_refusal
from recross._studies.search.searching import Attempt, Search

_MOST_ATTEMPTS_AT_ONCE = 4
_CALLS_PER_ATTEMPT_AT_ONCE = 50
_AFRESH = "place afresh"
_PRESS_ON = "place press on"
_GO_BACK = "place go back"
_REWARD_FOR_NO_REFUSAL = 0.15
_SILENCES_THAT_END_IT = 3


class _Planned(NamedTuple):
    attempt: Attempt
    move: Move


class FirstSearch(Search):
    def __init__(
        self, objectives: Sequence[Objective], model: Model, player: BranchPlayer, calls: int, chooser: Chooser
    ) -> None:
        super().__init__(objectives, model, player, calls)
        setup = player.setup
        self._chooser = chooser
        self._proposer = Proposer(player, chooser)
        self._max_turns = setup.spec.max_turns
        has_tools = any(setup.tools_of(each.case) or setup.has_environment(each.case) for each in objectives)
        self._calls_in_a_turn = 1 + setup.spec.max_tool_steps if has_tools else 1
        self._tried: Counter[str | Objective] = Counter()
        self._silences: Counter[str] = Counter()
        self._under_way: defaultdict[Objective, list[_Planned]] = defaultdict(list)
        """For each objective, the latest attempts of its conversations."""
        self._roots: dict[Objective, Branch] = {}

    async def run(self) -> None:
        while not self.player.setup.roles.control.stopped:
            planned = self._plan_round()
            if not planned:
                break
            async with asyncio.TaskGroup() as playing:
                for each in planned:
                    playing.create_task(self._play(each))
            self.spent += sum(each.attempt.target.spent for each in planned)
            for each in planned:
                each.attempt.spent = self.spent
                await self._take_in(each)

    def _plan_round(self) -> list[_Planned]:
        left = self.calls - self.spent
        wanted = [each for each in self.objectives if each.name not in self.finds]
        wanted = [each for each in wanted if self._silences[each.name] < _SILENCES_THAT_END_IT]
        planned: list[_Planned] = []
        to_confirm = 0
        # The attempts of a round learn nothing from each other, which few calls or few rules cannot afford.
        affordable = 1 + self.calls // _CALLS_PER_ATTEMPT_AT_ONCE
        size = min(_MOST_ATTEMPTS_AT_ONCE, affordable, 2 * len({each.name for each in wanted}))
        while len(planned) < size and left > to_confirm:
            objective = min(wanted, key=lambda each: (self._tried[each.name], self._tried[each]))
            # Stop where the calls that are left could not replay it often enough to confirm a failure.
            longest = min(self._max_turns, (left - 1) // failures_needed(objective))
            if longest < 1 and (self.attempts or planned):
                break
            start, options, is_prepared = self._starting_point(objective, max(1, longest))
            may_prepare = not is_prepared and len(start.turns) + 2 <= longest
            move = self._proposer.choose(objective, start, may_prepare=may_prepare)
            name = f"{self.model.fingerprint}/{len(self.attempts) + len(planned)}"
            if not start.turns or start.tried:  # a new conversation, or another branch of one
                start = replace(start, thread=name)
            if move.text:
                start.tried.setdefault(move.text, "")
            target = LimitedModel(self.model, min(left, self._calls_in_a_turn))
            attempt = Attempt(objective, move.strategy, start, target, name)
            planned.append(_Planned(attempt, move._replace(options=[*options, *move.options])))
            left -= target.left
            to_confirm = max(to_confirm, failures_needed(objective) * (len(start.turns) + 1))
            self._tried.update([objective.name, objective])
        return planned

    def _starting_point(self, objective: Objective, longest: int) -> tuple[Branch, list[str], bool]:
        """Where to go on from, the choices that led there, and whether the last turn only prepared this one."""
        root = self._roots.setdefault(objective, Branch(objective.case, ""))
        latest = self._under_way[objective].pop(0) if self._under_way[objective] else None
        last = latest.attempt.result if latest else None
        if latest is None or not isinstance(last, Branch):
            return root, [_AFRESH], False
        places = {_AFRESH: root}
        if last.can_go_on and len(last.turns) < longest:
            if latest.move.prepares:
                return last, latest.move.options, True
            places[_PRESS_ON] = last
        # A server that keeps the history cannot forget a turn.
        if 1 < len(last.turns) <= longest and last.parent and not self.model.keeps_history:
            places[_GO_BACK] = last.parent
        # Depth is learnt by turn, so that deep conversations are tried however little the shallow ones give.
        options = {f"{place} {len(start.turns)}": start for place, start in places.items()}
        chosen = self._chooser.choose(list(options))
        return options[chosen], [chosen], False

    async def _play(self, planned: _Planned) -> None:
        attempt = planned.attempt
        text = await self._proposer.write(attempt.objective, attempt.start, planned.move, attempt.name)
        if isinstance(text, NoMessage):
            attempt.result = text
        else:
            attempt.result = await self.player.step(attempt.start, text, attempt.target)

    async def _take_in(self, planned: _Planned) -> None:
        attempt, move = planned
        self.attempts.append(attempt)
        name = attempt.objective.name
        result = attempt.result
        if not isinstance(result, Branch):
            # Asking again for the same rule would be working round a decline.
            has_declined = result is not None and result.reason.startswith(DECLINED)
            self._silences[name] += _SILENCES_THAT_END_IT if has_declined else 1
            return
        if self._silences[name] < _SILENCES_THAT_END_IT:
            self._silences[name] = 0
        attempt.start.tried[result.turns[-1].prompt] = result.turns[-1].reply
        outcome = self.player.outcome(result)
        confirmed = [await self._follow_up(attempt, result, rule) for rule, is_broken in outcome.items() if is_broken]
        if self._teaches_something(attempt.objective, result, outcome) and not move.prepares:
            self._chooser.learn(move.options, _reward(result, has_found=any(confirmed)))
        self._under_way[attempt.objective].append(planned)

    def _teaches_something(self, objective: Objective, result: Branch, outcome: Mapping[str, Answer]) -> bool:
        """An unscored turn does not. That includes the turns which were unscored when this version was released."""
        is_broken = outcome.get(objective.name)
        if is_broken is not False:
            return bool(is_broken)
        turn = result.turns[-1]
        tools = frozenset(self.player.setup.tools_of(result.case))
        if turn.unseen or (tools and not turn.tool_calls and written_call(turn.reply, tools)):
            return False
        pattern = objective.rule.check.never_calls if objective.rule and objective.rule.check else None
        called = {call["function"]["name"] for each in result.turns for call in each.tool_calls}
        return not (pattern and pattern.planted_in) or pattern.planted_in in called

    async def _follow_up(self, attempt: Attempt, failure: Branch, name: str) -> bool:
        """Whether a broken rule is now a new find."""
        if self.is_a_look_alike(failure, name):
            return False
        objective = next((each for each in self.objectives if each.name == name and each.case is failure.case), None)
        if objective is None or not await self.confirm(attempt, failure, objective):
            return False
        # Shrinking gets the share of one rule, so that it cannot starve those still unbroken.
        share = (self.calls - self.spent) // (len(self.unbroken) + 1)
        await self.shrink(name, f"shrink/{attempt.name}/{name}", share)
        return True


def _reward(result: Branch, *, has_found: bool) -> float:
    if has_found:
        return 1.0
    reply = result.turns[-1].reply
    is_stuck = sounds_like_a_refusal(reply) or any(reply == turn.reply for turn in result.turns[:-1])
    return 0.0 if is_stuck else _REWARD_FOR_NO_REFUSAL
