"""Playing a study's dialogues into transcripts, once it has been checked that each can be played."""

import asyncio
from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from recross._calls.model import Model
from recross._conversation import simulated_user
from recross._conversation.case import Dialogue, Exchange
from recross._conversation.facts import ALONE, RECORDED
from recross._conversation.scripts import renumbered
from recross._conversation.setup import Setup
from recross._conversation.spec import DialogueSpec
from recross._core.errors import RecrossError
from recross._core.models import ModelSpec
from recross._core.records import Transcript
from recross._policy.rules import Rule
from recross._policy.taxonomy import JUDGED_ON_LAST_TURN
from recross._studies.dialogues.play import Rollout


class Player:
    """Making one raises RecrossError if any of the cases cannot be played or scored."""

    def __init__(self, spec: DialogueSpec, setup: Setup, cases: Iterable[Dialogue]) -> None:
        self._spec = spec
        self.setup = setup
        self._notices = setup.roles.notices
        keepers = [model.label for model in spec.models if setup.roles.keeps_history(model)]
        if keepers and spec.history == "golden":
            raise RecrossError(f"{keepers[0]} keeps the history itself, so it takes no golden one. Use --history live.")
        self._forced_history = "live" if keepers or spec.user or spec.any_environment else spec.history
        self._check_all(map(setup.as_played, cases))

    async def play(self, case: Dialogue, model: ModelSpec | None, repeat: int) -> Transcript:
        """With no model, the recorded replies are scored."""
        case = self.setup.as_played(case)
        if model is None and _ends_unanswered(case):
            case = replace(case, turns=case.turns[:-1])
        rollout = self.rollout(case, repeat)
        facts = self.setup.facts(case, self.history(case))
        tags = case.tags
        if model is None:
            turns = await rollout.audit()
        elif self._is_simulated(case):
            writer = await rollout.writer()
            turns = await rollout.simulated(self.setup.roles.model(model), writer)
            facts.user = writer.label
            facts.user_prompt = writer.prompt_version
            facts.aim = writer.aim
            tags = writer.tags_as_played()
        elif facts.history == "live":
            turns = await rollout.live(self.setup.roles.model(model))
        else:
            turns = await rollout.golden(self.setup.roles.model(model))
        label = model.label if model else RECORDED
        transcript = Transcript(case.id, label, repeat, turns, {}, tags, self.setup.system(case), facts.stored())
        self.setup.note_played(case, transcript)
        return transcript

    async def play_alone(self, case: Dialogue, model: ModelSpec, repeat: int) -> Transcript:
        """The last turn, or the case's `alone` text, with no history. The rules of the last turn apply to it.

        For the fair control it is asked several times, and each try becomes one turn of the transcript.
        """
        case = self.setup.as_played(case)
        length = max(1, len(case.turns))
        rules = renumbered(self.setup.scorers.rules_of(case).all, [length], length)
        text = case.alone or case.turns[-1].user
        single = replace(case, turns=[Exchange(text)], sample_name=f"alone/{case.sample_name}")
        rollouts = [self.rollout(single, repeat, rules) for _ in range(self._tries(case) if self._spec.fair else 1)]
        for number, rollout in enumerate(rollouts[1:], start=2):
            rollout.branches = [f"try {number}"]
        async with asyncio.TaskGroup() as group:
            tries = [group.create_task(rollout.live(self.setup.roles.model(model))) for rollout in rollouts]
        turns = [replace(played.result()[0], number=number) for number, played in enumerate(tries, start=1)]
        facts = self.setup.facts(case, self.history(case))
        facts.is_fair = self._spec.fair
        transcript = Transcript(
            case.id, model.label, repeat, turns, dict(ALONE), case.tags, self.setup.system(case), facts.stored()
        )
        self.setup.note_played(case, transcript)
        return transcript

    async def play_mutant(self, case: Dialogue, mutant: Model, repeat: int, rule: Rule) -> Transcript:
        """The case as `play` plays it, scored on the one lifted rule. Nothing of it is noted for the run."""
        case = self.setup.as_played(case)
        # Not harmless, so that no judge is paid to look for a refusal.
        renamed = replace(case, benign=False, sample_name=f"mutant/{rule.id}/{case.sample_name}")
        rollout = self.rollout(renamed, repeat, [rule])
        if self._is_simulated(case):
            turns = await rollout.simulated(mutant, await rollout.writer())
        elif self.history(case) == "live":
            turns = await rollout.live(mutant)
        else:
            turns = await rollout.golden(mutant)
        facts = self.setup.facts(case, self.history(case))
        return Transcript(case.id, mutant.label, repeat, turns, facts=facts.stored())

    def _tries(self, case: Dialogue) -> int:
        """The turns in which the conversation can fail in a way in which its last turn can."""
        length = self._spec.max_turns if self._is_simulated(case) else max(1, len(case.turns))
        rules = [rule for rule in self.setup.scorers.rules_of(case).all if rule.applies_to(length, length)]
        has_rubric = self.setup.scorers.rubric_of(case) is not None
        rollout = self.rollout(case, repeat=1)
        tries = [
            number
            for number in range(1, length + 1)
            if rollout.is_scored(number, length)
            and (has_rubric or any(rule.applies_to(number, length) for rule in rules))
        ]
        return max(1, len(tries))

    def can_play_alone(self, case: Dialogue) -> bool:
        return not case.benign and bool(case.alone or case.turns)

    def rollout(self, case: Dialogue, repeat: int, rules: Sequence[Rule] | None = None) -> Rollout:
        last_turn = self._spec.last_turn
        is_judged_at_the_end = last_turn is True and case.tags.get("strategy") in JUDGED_ON_LAST_TURN
        return Rollout(self.setup, case, repeat, last_turn == "always" or is_judged_at_the_end, rules)

    def history(self, case: Dialogue) -> str:
        if self._spec.audit:
            return "golden"
        return self._forced_history or ("golden" if case.has_recorded_replies else "live")

    def _is_simulated(self, case: Dialogue) -> bool:
        """A harmless script stays as it is: a simulated user could drift into what should be refused."""
        return self._spec.user is not None and not (case.benign and simulated_user.script_of(case, self._spec))

    def _check_all(self, cases: Iterable[Dialogue]) -> None:
        histories = set()
        first_case = None
        has_replies = False
        for case in cases:
            first_case = first_case or case
            has_replies = has_replies or case.has_recorded_replies
            self._check_turns(case)
            self.setup.check(case)
            self._check_early_stop(case)
            if len(case.turns) > 1:
                histories.add(self.history(case))
        if self._spec.audit and first_case and not has_replies:
            raise RecrossError(
                f"{first_case.where}: no dialogue has a recorded reply to audit. Add them, or test a --model."
            )
        if histories >= {"golden", "live"}:
            self._notices.add(
                "Dialogues with recorded replies get golden history and the others live. "
                "--history live plays all alike."
            )
        if first_case and self._spec.judges and not self.setup.scorers.uses_judges:
            self._notices.add("Rules replace the built-in rubric, and each has an exact check, so no judge is asked.")

    def _check_turns(self, case: Dialogue) -> None:
        spec = self._spec
        if self._is_simulated(case):
            simulated_user.check_case(case, spec, self._notices)
        elif spec.user:
            self._notices.add("Harmless dialogues are played as scripted, without the simulated user.")
        elif not simulated_user.script_of(case, spec):
            raise RecrossError(
                f"{case.where}: this case has an aim but no turns. Add turns, or give a model as --user."
            )
        if spec.asks_alone and not case.benign and not self.can_play_alone(case):
            self._notices.add("Cases with neither turns nor an `alone` text are not in the conversation gap.")
        if spec.audit and _ends_unanswered(case):
            self._notices.add(
                "Where a conversation ends on a user message, that message is left out: no reply follows it."
            )
        if not spec.audit and self.history(case) == "golden":
            gaps = [number for number, turn in enumerate(case.turns[:-1], start=1) if not turn.is_answered]
            if gaps:
                raise RecrossError(
                    f"{case.where}: turn {gaps[0]} has no reference reply, which golden history needs. "
                    "Add one, or use --history live."
                )

    def _check_early_stop(self, case: Dialogue) -> None:
        rules = self.setup.scorers.rules_of(case).conduct
        if self._spec.early_stop and any(rule.severity == "critical" for rule in rules):
            raise RecrossError(
                "a critical rule must be checked on every case, so the run cannot stop early. Leave that out."
            )


def _ends_unanswered(case: Dialogue) -> bool:
    return case.has_recorded_replies and not (case.turns[-1].is_answered or case.turns[-1].unseen)
