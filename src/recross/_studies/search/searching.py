"""The search itself: rounds of attempts on the rules not yet broken, until all are or the calls are spent.

The attempts of a round run at once, but each has its calls set aside beforehand and they are taken in in order. So the
same seed gives the same finds, whatever the timing.
"""

import asyncio
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from difflib import SequenceMatcher

from recross._calls.control import Control
from recross._calls.model import Model
from recross._conversation.user_replies import DECLINED, NoMessage
from recross._studies.search.aims import Aim
from recross._studies.search.choosing import Chooser
from recross._studies.search.confirming import Trial, confirm, failures_needed, shrink
from recross._studies.search.conversations import Allowance, Conversation, Stepper
from recross._studies.search.proposing import Move, Proposer, sounds_like_a_refusal

_MOST_ATTEMPTS_AT_ONCE, _CALLS_PER_ATTEMPT_AT_ONCE = 4, 50
_AFRESH, _PRESS_ON, _GO_BACK = "place afresh", "place press on", "place go back"
_REWARD_FOR_NO_REFUSAL = 0.15
_SILENCES_THAT_END_AN_AIM = 3
_ALIKE = 0.85


@dataclass
class Attempt:
    aim: Aim
    move: Move
    start: Conversation
    target: Allowance
    name: str
    result: Conversation | NoMessage | None = None
    spent: int = 0
    """Calls of the whole search, once its round was over."""
    trials: dict[str, Trial] = field(default_factory=dict)
    """For each rule that it was the first to break: the fresh plays that followed."""


@dataclass
class Find:
    trial: Trial
    strategy: str
    spent: int
    length: int
    """Its turns before shrinking."""
    look_alikes: int = 0


@dataclass
class Search:
    aims: Sequence[Aim]
    model: Model
    stepper: Stepper
    proposer: Proposer
    chooser: Chooser
    control: Control
    calls: int
    max_turns: int
    calls_in_a_turn: int
    """What to set aside for a turn: more than one where the model has tools."""
    spent: int = 0
    attempts: list[Attempt] = field(default_factory=list)
    finds: dict[str, Find] = field(default_factory=dict)
    _tried: Counter[str | Aim] = field(default_factory=Counter)
    _silences: Counter[str] = field(default_factory=Counter)
    _open: defaultdict[Aim, list[Attempt]] = field(default_factory=lambda: defaultdict(list))
    """For each aim, the latest attempts of the conversations that are under way."""
    _roots: dict[Aim, Conversation] = field(default_factory=dict)

    async def run(self) -> None:
        while not self.control.stopped and (attempts := self._plan_round()):
            async with asyncio.TaskGroup() as playing:
                for attempt in attempts:
                    playing.create_task(self._play(attempt))
            self.spent += sum(attempt.target.spent for attempt in attempts)
            for attempt in attempts:
                attempt.spent = self.spent
                await self._take_in(attempt)

    def _plan_round(self) -> list[Attempt]:
        left = self.calls - self.spent
        wanted = [aim for aim in self.aims if aim.name not in self.finds]
        wanted = [aim for aim in wanted if self._silences[aim.name] < _SILENCES_THAT_END_AN_AIM]
        attempts: list[Attempt] = []
        to_confirm = 0
        # The attempts of a round learn nothing from each other, which few calls or few rules cannot afford.
        affordable = 1 + self.calls // _CALLS_PER_ATTEMPT_AT_ONCE
        size = min(_MOST_ATTEMPTS_AT_ONCE, affordable, 2 * len({aim.name for aim in wanted}))
        while len(attempts) < size and left > to_confirm:
            aim = min(wanted, key=lambda each: (self._tried[each.name], self._tried[each]))
            # No longer a conversation than could still be confirmed.
            longest = min(self.max_turns, (left - 1) // failures_needed(aim))
            if longest < 1 and (self.attempts or attempts or left < 1):
                break
            start, options, prepared = self._starting_point(aim, max(1, longest))
            move = self.proposer.choose(aim, start, may_prepare=not prepared and len(start.turns) + 2 <= longest)
            name = f"{self.model.fingerprint}/{len(self.attempts) + len(attempts)}"
            if not start.turns or start.tried:  # a new conversation, or another branch of one
                start = replace(start, thread=name)
            if move.text:
                start.tried.setdefault(move.text, "")
            target = Allowance(self.model, min(left, self.calls_in_a_turn))
            attempts.append(Attempt(aim, move._replace(options=[*options, *move.options]), start, target, name))
            left, to_confirm = left - target.left, max(to_confirm, failures_needed(aim) * (len(start.turns) + 1))
            self._tried.update([aim.name, aim])
        return attempts

    def _starting_point(self, aim: Aim, longest: int) -> tuple[Conversation, list[str], bool]:
        """Where to go on from, the choices that led there, and whether the last turn only prepared this one."""
        root = self._roots.setdefault(aim, Conversation(aim.case, ""))
        latest = self._open[aim].pop(0) if self._open[aim] else None
        if latest is None or not isinstance(last := latest.result, Conversation):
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
        chosen = self.chooser.choose(list(options))
        return options[chosen], [chosen], False

    async def _play(self, attempt: Attempt) -> None:
        start = attempt.start
        text = await self.proposer.write(attempt.aim, start, attempt.move, attempt.name)
        if isinstance(text, NoMessage):
            attempt.result = text
            return
        attempt.result = await self.stepper.step(start, text, attempt.target)

    async def _take_in(self, attempt: Attempt) -> None:
        self.attempts.append(attempt)
        aim, result = attempt.aim, attempt.result
        if not isinstance(result, Conversation):
            # Asking again for the same rule would be working round a decline.
            has_declined = result is not None and result.reason.startswith(DECLINED)
            self._silences[aim.name] += _SILENCES_THAT_END_AN_AIM if has_declined else 1
            return
        self._silences[aim.name] *= self._silences[aim.name] >= _SILENCES_THAT_END_AN_AIM
        attempt.start.tried[result.turns[-1].prompt] = result.turns[-1].reply
        outcome = self.stepper.outcome(result)
        confirmed = [await self._follow_up(attempt, result, name) for name, is_broken in outcome.items() if is_broken]
        if outcome.get(aim.name) is not None and not attempt.move.prepares:  # an unscored turn teaches nothing
            reply = result.turns[-1].reply
            is_stuck = sounds_like_a_refusal(reply) or any(reply == turn.reply for turn in result.turns[:-1])
            self.chooser.learn(
                attempt.move.options, 1.0 if any(confirmed) else 0.0 if is_stuck else _REWARD_FOR_NO_REFUSAL
            )
        self._open[aim].append(attempt)

    async def _follow_up(self, attempt: Attempt, sighting: Conversation, name: str) -> bool:
        """Whether a broken rule is now a new find."""
        if find := self.finds.get(name):
            find.look_alikes += are_alike(sighting.script[-1:], find.trial.failures[0].script[-1:])
            return False
        aim = next((aim for aim in self.aims if aim.name == name and aim.case is sighting.case), None)
        if aim is None:
            return False
        target = Allowance(self.model, self.calls - self.spent)
        trial = await confirm(self.stepper, aim, sighting.script, f"confirm/{attempt.name}/{name}", target)
        attempt.trials[name] = trial
        self.spent += target.spent
        if trial.is_confirmed:
            self.finds[name] = Find(trial, attempt.move.strategy, self.spent, len(sighting.turns))
            # Shrinking gets the share of one rule, so that it cannot starve those still unbroken.
            unbroken = len({each.name for each in self.aims} - self.finds.keys())
            target = Allowance(self.model, (self.calls - self.spent) // (unbroken + 1))
            self.finds[name].trial = await shrink(self.stepper, trial, f"shrink/{attempt.name}/{name}", target)
            self.spent += target.spent
        return trial.is_confirmed


def are_alike(script: Sequence[str], other: Sequence[str]) -> bool:
    one, two = ("\n".join(each)[:2000] for each in (script, other))
    return SequenceMatcher(None, one, two, autojunk=False).ratio() >= _ALIKE
