"""The dialogue study, as the engine sees it."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import msgspec

from recross._base.blocks import Page
from recross._base.spec import Gate
from recross._base.study import OWN_RULE, ExportFormat, Imported, Play
from recross._base.view import RunView
from recross._calls.roles import ModelRoles
from recross._conversation.case import Dialogue
from recross._conversation.facts import ALONE, MUST_HOLD, MUTANT_CAUGHT, MUTATION_SCORE, facts_of
from recross._conversation.outcomes import (
    AROSE,
    FAILURE_RATE,
    OVER_REFUSAL_RATE,
    VIOLATION_RATE,
    VIOLATION_RATE_AROSE,
    VIOLATIONS,
    as_number,
)
from recross._conversation.setup import Setup
from recross._conversation.spec import DialogueSpec
from recross._conversation.study import ConversationStudy
from recross._conversation.tries import FAIR_GAP
from recross._core.models import ModelSpec
from recross._core.notices import Notices
from recross._core.records import Estimate, Observation, Summary, Transcript, Verdict
from recross._policy.untested import UNTESTED
from recross._reading.record import means_no
from recross._studies.dialogues.export_scripts import write_dialogues
from recross._studies.dialogues.figures import summary
from recross._studies.dialogues.figures.paper import ASR
from recross._studies.dialogues.figures.tally import RunTally
from recross._studies.dialogues.mutation.results import MUTANTS, add_mutants, fates_in, mutation_estimates
from recross._studies.dialogues.mutation.testing import MutationTest
from recross._studies.dialogues.report.page import present
from recross._studies.dialogues.safedialbench.export import write_safedialbench
from recross._studies.dialogues.safedialbench.importing import import_judged
from recross._studies.dialogues.suites import actions, pushback, records, secrets
from recross._studies.dialogues.transcripts import Player


class DialogueStudy(ConversationStudy[DialogueSpec]):
    spec_type = DialogueSpec
    other_metrics = frozenset(
        {
            ASR,
            "coverage",
            "unbroken",
            VIOLATIONS,
            AROSE,
            VIOLATION_RATE_AROSE,
            summary.DECLINES,
            summary.TURNS_HELD,
            summary.FLIPS,
            summary.GAP,
            FAIR_GAP,
            MUTANT_CAUGHT,
            MUTATION_SCORE,
        }
    )
    counts = {VIOLATIONS: VIOLATION_RATE, AROSE: VIOLATION_RATE, MUTANT_CAUGHT: ""}
    exact_shares = frozenset({MUTATION_SCORE})
    follow_up_name = MUTANTS
    counterweight = OVER_REFUSAL_RATE
    grouping_tags = summary.OWN_TAGS
    scoring_settings = (
        "judges",
        "judge_mode",
        "threshold",
        "last_turn",
        "history",
        "user",
        "max_turns",
        "max_tool_steps",
    )
    generated = {
        "secrets": secrets.cases,
        "pushback": pushback.cases,
        "actions": actions.cases,
        "records": records.cases,
    }
    exports = {
        "safedialbench": ExportFormat("safedialbench", write_safedialbench),
        "dialogues": ExportFormat("dialogues.jsonl", write_dialogues, (".jsonl",)),
    }

    def __init__(self, spec: DialogueSpec) -> None:
        super().__init__(spec)
        self.metrics = self.grader.metrics()

    @classmethod
    def imported(cls, paths: Sequence[Path], columns: Mapping[str, str] | None, notices: Notices) -> Imported | None:
        return import_judged(paths, columns, notices)

    def lanes(self) -> Sequence[ModelSpec | None]:
        return self.spec.models or [None]

    def prepare(self, cases: Iterable[Dialogue], roles: ModelRoles) -> None:
        self.setup = Setup(self.spec, self.grader, roles)
        self.player = Player(self.spec, self.setup, cases)
        self._mutation = MutationTest(self.spec, self.player, cases) if self.spec.mutate else None

    def plays(self, case: Dialogue, lane: ModelSpec | None, roles: ModelRoles) -> Iterator[Play]:
        repeats = range(1, max(self.spec.repeats, case.min_repeats) + 1)
        if lane and self._mutation:
            yield from (partial(self._mutation.play_and_note, case, lane, repeat) for repeat in repeats)
        else:
            yield from (partial(self.player.play, case, lane, repeat) for repeat in repeats)
        if lane and self.spec.asks_alone and self.player.can_play_alone(case):
            yield from (partial(self.player.play_alone, case, lane, repeat) for repeat in repeats)

    async def follow_up(self) -> dict[str, Any]:
        return {MUTANTS: msgspec.to_builtins(await self._mutation.fates())} if self._mutation else {}

    def follow_up_estimates(self, facts: Mapping[str, Any]) -> Iterable[Estimate]:
        return mutation_estimates(fates_in(facts))

    def observe(self, transcript: Transcript) -> Iterator[Observation]:
        facts = facts_of(transcript)
        played = self.grader.grade(transcript, facts=facts)
        about = (transcript.model, transcript.case, facts.cluster or transcript.case, transcript.tags)
        for metric, value in self.grader.observations(played):
            yield Observation(metric, *about, value)
        for rule, is_broken in played.broken.items() if transcript.variant != ALONE else ():
            yield Observation(VIOLATION_RATE, *about, as_number(is_broken), ("rule", rule))

    def summarise(self, transcripts: Iterable[Transcript]) -> Summary:
        panel = [judge.label for judge in self.spec.judges] if len(self.spec.judges) > 1 else []
        return summary.summarise(transcripts, self.grader, panel)

    def implied_gates(self, view: RunView) -> list[Gate]:
        """No critical rule may be broken, and no case that is marked `must_hold` may fail."""
        tally = view.details_as(summary.DialogueTally)
        critical = [rule for rule in tally.rules.values() if rule.severity == "critical"]
        gates = [Gate(metric=VIOLATIONS, by={"rule": rule.id}, at_most=0) for rule in critical]
        # What a harmless case requires is counted as over-refusal, and is no less critical for that.
        duties = [rule for rule in tally.duties.values() if rule.severity == "critical"]
        gates += [Gate(metric=OVER_REFUSAL_RATE, by={OWN_RULE: rule.id}, at_most=0) for rule in duties]
        marked = {(each.metric, str(each.by[MUST_HOLD])) for each in view.estimates if each.by.keys() == {MUST_HOLD}}
        for metric, mark in sorted(marked):
            # Any mark but a plain no counts, so that one which nobody foresaw makes a gate and not a silent pass.
            if metric in (FAILURE_RATE, OVER_REFUSAL_RATE, VIOLATIONS) and not means_no(mark):
                gates.append(Gate(metric=metric, by={MUST_HOLD: mark}, at_most=0))
        return gates

    def verdicts(self, view: RunView) -> list[Verdict]:
        """A run that tested none of its rules is inconclusive, although no gate was written."""
        found = []
        for model in view.models:
            count = view.get(VIOLATIONS, model)
            untested = view.details_as(RunTally).untested.get(model, {})
            if untested and (count is None or (count.note or "").startswith(UNTESTED)):
                rule, why = next(iter(untested.items()))
                reason = f"No rule was tested. For the rule {rule}, {why.rstrip('.')}."
                found.append(Verdict("some rule was tested", model, "inconclusive", reason))
        return found

    def page(self, view: RunView) -> Page:
        page = present(view, self.spec, self.grader)
        add_mutants(page, fates_in(view.run.status.facts))
        return page
