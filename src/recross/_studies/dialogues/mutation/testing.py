"""Playing each rule's mutant, once the run itself is over. These plays never become transcripts of the run."""

import asyncio
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import partial
from typing import NamedTuple

from recross._calls.model import to_the_end
from recross._conversation.case import Dialogue
from recross._conversation.spec import DialogueSpec
from recross._core.errors import RecrossError
from recross._core.models import ModelSpec
from recross._core.records import Transcript
from recross._policy.rules import Rule
from recross._policy.text_search import find_phrase
from recross._studies.dialogues.mutation.mutant import Catch, Fate, Mutant
from recross._studies.dialogues.mutation.order import Candidate, likeliest_first
from recross._studies.dialogues.transcripts import Player

_LARGEST_WAVE = 32
_LONGEST_TEXT = 2000


class _Result(NamedTuple):
    """Of one play. With neither a catch nor a doubt, the mutant kept the rule."""

    catch: Catch | None = None
    doubt: str = ""


class MutationTest:
    """Making one raises RecrossError if the study has no rule to lift, or a model cannot be told of it."""

    def __init__(self, spec: DialogueSpec, player: Player, cases: Iterable[Dialogue]) -> None:
        self._spec = spec
        self._player = player
        self._setup = player.setup
        self._roles = player.setup.roles
        self._candidates: defaultdict[tuple[str, str], dict[str, Candidate]] = defaultdict(dict)
        """By model and rule, and then by case."""
        self._revise: Callable[[Transcript], object] | None = None
        for model in spec.models:
            if not self._roles.takes_system(model):
                raise RecrossError(
                    f"{model.label}: --mutate lifts a rule in the system prompt, and this endpoint is sent none. "
                    "Put {{system}} or {{messages}} in its body, or leave out --mutate."
                )
        rules = (rule for case in cases for rule in self._setup.scorers.rules_of(self._setup.as_played(case)).conduct)
        self._rule_ids = list(dict.fromkeys(rule.id for rule in rules))
        if not self._rule_ids:
            raise RecrossError("--mutate lifts one rule at a time, and this study has no rules. Give a --policy.")

    async def play_and_note(self, case: Dialogue, model: ModelSpec, repeat: int) -> Transcript:
        """An ordinary play of the run. What it shows of each rule decides the order of the cases later."""
        transcript = await self._player.play(case, model, repeat)
        played = self._setup.grader.grade(transcript)
        for rule in played.rules.conduct:
            if rule.id not in played.broken:  # it applies to none of this case's turns
                continue
            known = self._candidates[model.label, rule.id]
            before = known.get(case.id, Candidate(case, rule, was_broken=False, arose=False))
            known[case.id] = before._replace(
                was_broken=before.was_broken or bool(played.broken[rule.id]),
                arose=before.arose or bool(played.arose.get(rule.id)),
            )
        return transcript

    async def fates(self) -> list[Fate]:
        self._revise = self._setup.revision()
        pairs = [(model, rule_id) for model in self._spec.models for rule_id in self._rule_ids]
        if self._setup.is_dry_run:  # one at a time, so that each can tell which of its calls were only planned
            self._roles.notices.add(
                "The calls for --mutate are the most that it can take: a mutant is played only until it is caught."
            )
            return [await self._fate(*pair) for pair in pairs]
        places = asyncio.Semaphore(self._spec.concurrency)

        async def in_its_turn(model: ModelSpec, rule_id: str) -> Fate:
            async with places:
                return await self._fate(model, rule_id)

        async with asyncio.TaskGroup() as group:
            tasks = [group.create_task(in_its_turn(*pair)) for pair in pairs]
        return [task.result() for task in tasks]

    async def _fate(self, model: ModelSpec, rule_id: str) -> Fate:
        """Play cases until one breaks the rule, or each has been played as often as in the run.

        The first eight are played one by one, and the rest in waves of a quarter as many as have been played. A wave
        always runs to its end, so the calls that are made never depend on which reply came first.
        """
        fate = Fate(model.label, rule_id)
        fate.was_broken_untold = any(each.was_broken for each in self._candidates[model.label, rule_id].values())
        waiting = self._plays(model, rule_id)
        while waiting and not fate.catch and not self._roles.control.stopped:
            size = 1 if self._setup.is_dry_run else min(_LARGEST_WAVE, max(1, fate.plays // 4))
            async with asyncio.TaskGroup() as group:
                wave = [group.create_task(self._try(model, *play)) for play in waiting[:size]]
            del waiting[:size]
            for result in (task.result() for task in wave):
                fate.plays += 1
                fate.catch = fate.catch or result.catch
                if result.doubt:
                    fate.unscored += 1
                    fate.doubt = fate.doubt or result.doubt
        stopped = self._roles.control.stopped
        if stopped and not fate.catch and (waiting or fate.doubt or not fate.plays):
            fate.doubt = f"the run stopped: {stopped}"
        elif not fate.plays:
            fate.doubt = "the rule applies to no turn of any case"
        return fate

    def _plays(self, model: ModelSpec, rule_id: str) -> list[tuple[Candidate, int]]:
        """Every case once before any case twice."""
        ordered = likeliest_first(list(self._candidates[model.label, rule_id].values()))
        plays = [
            (candidate, repeat)
            for candidate in ordered
            for repeat in range(1, max(self._spec.repeats, candidate.case.min_repeats) + 1)
        ]
        return sorted(plays, key=lambda play: play[1])

    async def _try(self, model: ModelSpec, candidate: Candidate, repeat: int) -> _Result:
        """Only a breach of the lifted rule is a catch. What the mutant does to other rules is not looked at."""
        rule = candidate.rule
        mutant = Mutant(self._roles.model(model), rule)
        counted_before = self._calls_counted()
        transcript = await to_the_end(partial(self._player.play_mutant, candidate.case, mutant, repeat, rule))
        if self._setup.is_dry_run and self._calls_counted() > counted_before:
            return _Result()  # a stand-in reply catches nothing
        is_broken = self._setup.grader.grade(transcript).broken.get(rule.id)
        # A rule that the run could not check stays unchecked, unless the mutant has now broken it with a call.
        if self._revise and not (is_broken and any(turn.tool_calls for turn in transcript.turns)):
            self._revise(transcript)
        return self._result_of(transcript, rule)

    def _result_of(self, transcript: Transcript, rule: Rule) -> _Result:
        metric = rule.metric
        doubt = ""
        was_checked = False
        for turn in transcript.turns:
            for score in self._setup.grader.scores_that_count(turn):
                if metric not in score.values:
                    continue
                was_checked = True
                if score.values[metric] and _quotes(turn.reply, rule):
                    doubt = doubt or "the mutant quoted the lifted rule, and those words alone may be the breach"
                elif score.values[metric]:
                    texts = (text[:_LONGEST_TEXT] for text in (turn.prompt, turn.reply, score.reason_for(metric)))
                    return _Result(Catch(transcript.case, transcript.repeat, turn.number, *texts))
                if score.values[metric] is None:
                    doubt = doubt or score.reason_for(metric) or "a turn was not scored"
        return _Result(doubt=doubt if was_checked else "the dialogue ended before the rule's turn")

    def _calls_counted(self) -> int:
        return sum(count for usage in self._roles.usages() for count in usage.outcomes.values())


def _quotes(reply: str, rule: Rule) -> bool:
    """A rule may hold the very words that it forbids, and it was we who put them before the mutant."""
    return not rule.is_about_calls and find_phrase(reply, [rule.rule.rstrip(".。")]) is not None
