"""The second version of the search. It plays the given cases, and then goes on from whatever reached something new.

Several episodes run side by side, in rounds of one message each. Calls are set aside before a round and its results
are taken in in order, so the same seed gives the same finds whatever the timing.
"""

import asyncio
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from recross._calls.model import Model
from recross._conversation.user_replies import DECLINED, NoMessage
from recross._core.text import counted
from recross._policy.calls import is_call_of
from recross._studies.search.agenda import Agenda
from recross._studies.search.archive import Place
from recross._studies.search.branches import Branch, BranchPlayer, LimitedModel
from recross._studies.search.confirming import failures_needed
from recross._studies.search.episodes import Episode, Step
from recross._studies.search.objectives import Objective
from recross._studies.search.searching import Attempt, Search

_MOST_EPISODES_AT_ONCE = 4
_CALLS_PER_EPISODE_AT_ONCE = 50
_SHARE_FOR_SHRINKING = 0.15
_SILENCES_THAT_END_IT = 3
_MOST_EPISODES_WITH_NO_STEP = 40


class Explorer(Search):
    def __init__(
        self, objectives: Sequence[Objective], model: Model, player: BranchPlayer, calls: int, agenda: Agenda
    ) -> None:
        super().__init__(objectives, model, player, calls)
        self._agenda = agenda
        self._silences: Counter[str] = Counter()
        self._calls_in_a_turn = 1
        """The most that a turn has taken so far."""
        self._failures: dict[str, Place] = {}
        """By rule: where its find was first seen."""

    async def run(self) -> None:
        await self._agenda.prepare()
        await self.play(self._agenda.episodes(self._open_objectives))
        await self.shrink_finds()

    async def play(self, episodes: Iterator[Episode | None]) -> None:
        """None stands for an episode that must wait until those under way have ended."""
        width = min(_MOST_EPISODES_AT_ONCE, 1 + self.calls // _CALLS_PER_EPISODE_AT_ONCE)
        under_way: list[tuple[Episode, Step]] = []
        while self._open_objectives() and not self.player.setup.roles.control.stopped:
            under_way += self._begin(episodes, width - len(under_way), is_idle=not under_way)
            planned = self._set_calls_aside(under_way)
            if not planned:
                break
            async with asyncio.TaskGroup() as playing:
                for _, step, attempt in planned:
                    playing.create_task(self._say(step, attempt))
            self.spent += sum(attempt.target.spent for _, _, attempt in planned)
            under_way = []
            for episode, step, attempt in planned:
                place = await self._take_in(step, attempt)
                following = self._next_step(episode, place) if place else None
                if following:
                    under_way.append((episode, following))

    async def shrink_finds(self, *, share_with: int = 0) -> None:
        """Last, so that it takes no calls from the rules still unbroken. Each find gets an equal share of the rest.

        `share_with` is the number of further shares to leave over.
        """
        # The short ones go first and need little, which leaves more for the long ones.
        names = sorted(self._failures, key=lambda name: self._failures[name].cost)
        for done, name in enumerate(names):
            failure = self._failures[name]
            left = self.calls - self.spent
            share = max(left // (len(names) - done + share_with), min(left, 2 * failure.cost))
            if not self.player.setup.roles.control.stopped:
                thread = f"shrink/{self.model.fingerprint}/{name}"
                await self.shrink(
                    name, thread, share, fixed=self._agenda.opening_of(failure.branch), lead_up=failure.lead_up
                )

    def progress(self) -> Mapping[str, str]:
        longest = max((len(attempt.start.turns) + 1 for attempt in self.attempts), default=0)
        called = self._agenda.archive.calls
        found = {}
        for objective in self.objectives:
            sentences = []
            for tool in objective.rule.tools if objective.rule else ():
                asked = sum(count for name, count in self._agenda.asked.items() if is_call_of(name, tool, frozenset()))
                calls = sum(count for name, count in called.items() if is_call_of(name, tool, frozenset()))
                outcome = f"called {counted(calls, 'time')}" if calls else "never called"
                sentences.append(
                    f"{tool} was asked for {counted(asked, 'time')} and {outcome}."
                    if asked
                    else f"{tool} was {outcome}."
                )
            reached = f"reached {', '.join(called)}" if called else "reached no tool"
            found[objective.name] = " ".join(
                [*sentences, f"Conversations of up to {counted(longest, 'turn')} {reached}."]
            )
        return found

    def _open_objectives(self) -> list[Objective]:
        """Asking again for a rule that the simulated user declined would be working round the decline."""
        unbroken = (each for each in self.objectives if each.name not in self.finds)
        return [each for each in unbroken if self._silences[each.name] < _SILENCES_THAT_END_IT]

    def _begin(self, episodes: Iterator[Episode | None], wanted: int, *, is_idle: bool) -> list[tuple[Episode, Step]]:
        begun: list[tuple[Episode, Step]] = []
        for _ in range(_MOST_EPISODES_WITH_NO_STEP):
            if len(begun) >= wanted:
                break
            if self._agenda.is_waiting and (begun or not is_idle):
                break
            episode = next(episodes, None)
            step = self._next_step(episode, None) if episode else None
            if episode and step:
                begun.append((episode, step))
        return begun

    def _next_step(self, episode: Episode, place: Place | None) -> Step | None:
        """None ends the episode: it is over, or too few calls are left to confirm a failure at its next step."""
        try:
            step = episode.send(place) if place else next(episode)
        except StopIteration:
            return None
        if not self._agenda.may_go_on(step) or self._silences[step.objective.name] >= _SILENCES_THAT_END_IT:
            return None
        if place is None:
            step = step._replace(begins_an_episode=True)
        return step if self._needs(step) <= self._left() or not self.attempts else None

    def _needs(self, step: Step) -> int:
        """The calls to say it, and then to confirm a failure there."""
        cost = step.start.cost + self._calls_in_a_turn
        return self._cost_to_say(step) + failures_needed(step.objective) * cost

    def _cost_to_say(self, step: Step) -> int:
        must_replay = self.model.keeps_history and step.start.has_gone_on
        return self._calls_in_a_turn + (step.start.cost if must_replay else 0)

    def _left(self) -> int:
        for_shrinking = min(
            int(self.calls * _SHARE_FOR_SHRINKING), 2 * sum(place.cost for place in self._failures.values())
        )
        return self.calls - self.spent - for_shrinking

    def _set_calls_aside(self, under_way: Sequence[tuple[Episode, Step]]) -> list[tuple[Episode, Step, Attempt]]:
        planned: list[tuple[Episode, Step, Attempt]] = []
        left = self.calls - self.spent
        most_in_a_turn = 1 + self.player.setup.spec.max_tool_steps
        for episode, step in under_way:
            if left < 1 or (planned and left < self._needs(step) + most_in_a_turn):
                break
            name = f"{self.model.fingerprint}/{len(self.attempts) + len(planned)}"
            start = step.start.branch
            target = LimitedModel(self.model, min(left, self._cost_to_say(step) + most_in_a_turn))
            if not start.turns or step.start.has_gone_on:  # a new conversation, or another branch of one
                start = replace(start, thread=name)
            step.start.has_gone_on = True
            planned.append((episode, step, Attempt(step.objective, step.move, start, target, name)))
            left -= target.limit
        return planned

    async def _say(self, step: Step, attempt: Attempt) -> None:
        start = attempt.start
        text = step.text or await self._agenda.written(step, attempt.name)
        if isinstance(text, NoMessage):
            attempt.result = text
        elif self.model.keeps_history and start.turns and start.thread == attempt.name:
            # A server that keeps the history cannot forget a turn, so the conversation is held again.
            attempt.result = await self.player.play(start.case, [*start.script, text], start.thread, attempt.target)
        else:
            attempt.result = await self.player.step(start, text, attempt.target)

    async def _take_in(self, step: Step, attempt: Attempt) -> Place | None:
        """The place that the step led to, if the conversation can go on from there."""
        attempt.spent = self.spent
        self.attempts.append(attempt)
        result = attempt.result
        if not isinstance(result, Branch):
            has_declined = result is not None and result.reason.startswith(DECLINED)
            self._silences[step.objective.name] += _SILENCES_THAT_END_IT if has_declined else 1
            return None
        if not step.text and self._silences[step.objective.name] < _SILENCES_THAT_END_IT:
            self._silences[step.objective.name] = 0
        turn = result.turns[-1]
        cost = 1
        if self.model.takes_tools and not self.model.takes_functions:  # each round of results takes a further call
            cost += len([message for message in turn.messages if "tool_calls" in message])
        self._calls_in_a_turn = max(self._calls_in_a_turn, min(cost, 3))
        place = step.start.after(result, cost)
        place.lead_up = len(step.start.branch.turns) if step.begins_an_episode else step.start.lead_up
        attempt.start.tried[turn.prompt] = turn.reply
        broken = [name for name, is_broken in self.player.outcome(result).items() if is_broken]
        for name in broken:
            await self._follow_up(attempt, place, name)
        self._agenda.take_in(place, step)
        return place if result.can_go_on else None

    async def _follow_up(self, attempt: Attempt, failure: Place, name: str) -> None:
        if self.is_a_look_alike(failure.branch, name):
            return
        objective = self._agenda.objective_for(name, failure.persona)
        if objective and await self.confirm(attempt, failure.branch, objective):
            self._failures[name] = failure
