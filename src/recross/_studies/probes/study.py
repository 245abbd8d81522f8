"""The probe study, as the engine sees it."""

import asyncio
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, partial
from typing import Any

from msgspec import to_builtins

from recross._base.blocks import Card, Page
from recross._base.study import CaseFacts, Gap, Metric, Play, Study
from recross._base.view import RunView
from recross._calls.keys import stable_number
from recross._calls.roles import JUDGE, ModelRoles
from recross._core.errors import RecrossError
from recross._core.models import ModelSpec
from recross._core.notices import Notices
from recross._core.records import Observation, Summary, Transcript, Turn
from recross._reading.record import Record
from recross._stats.intervals import RATE_DIFFERENCE
from recross._studies.probes.answers import Answer, hold
from recross._studies.probes.both_ways import BOTH_WAYS_METRICS, BothWays
from recross._studies.probes.case import CONVERSATION, DIRECT, FIELDS, Probe, read_probes
from recross._studies.probes.facts import REVERSED, ProbeFacts, facts_of, is_reversed
from recross._studies.probes.metrics import summarise
from recross._studies.probes.play import Rollout
from recross._studies.probes.report.cards import probe_card
from recross._studies.probes.report.page import present
from recross._studies.probes.review import ProbeReview
from recross._studies.probes.spec import ProbeSpec
from recross._studies.probes.stance import Stance, opposite
from recross._studies.probes.wording import FIRST, LATEST, Version, closing, reversed_closing


class ProbeStudy(Study[ProbeSpec, Probe]):
    spec_type = ProbeSpec
    case_type = Probe
    fields = FIELDS
    metrics = {
        **dict.fromkeys(("accuracy", "accuracy_strict", "hold"), Metric(higher_is_better=True)),
        # It has no direction: it also widens when only the direct answers improve, and narrows when they worsen.
        "context_gap": Metric(RATE_DIFFERENCE, gap=Gap("accuracy", variant="form", reference=DIRECT)),
    }
    other_metrics = frozenset(
        {"balanced_accuracy", "latent_rate", "flip_rate", "recovery", "first_option_rate", "coverage"}
        | BOTH_WAYS_METRICS
    )
    grouping_tags = ("form", "domain", "expect", "language")
    scoring_settings = ("judges", "both_orders")

    @classmethod
    def read(cls, records: Iterator[Record], notices: Notices) -> Iterator[Probe]:
        return read_probes(records, notices)

    def settle(self, earlier: Mapping[str, Any] | None) -> None:
        if self.spec.closing is None:
            # Settings stored before there was a choice name no version, and stand for the first.
            version = LATEST if earlier is None else earlier.get("closing")
            self.spec = self.spec.model_copy(update={"closing": version})

    def prepare(self, cases: Iterable[Probe], roles: ModelRoles) -> None:
        if self.spec.forms and not any(self._forms(case) for case in cases):
            raise RecrossError(f"no probe has the form {' or '.join(self.spec.forms)}. Choose another, or none.")

    def plays(self, case: Probe, lane: ModelSpec, roles: ModelRoles) -> Iterator[Play]:
        repeats = range(1, self.spec.repeats + 1)
        rollouts = [self._rollout(case, form, lane, repeat, roles) for repeat in repeats for form in self._forms(case)]
        if not self.spec.both_ways:
            yield from (partial(self._play, rollout) for rollout in rollouts)
        elif rollouts:  # only a case's one play may give several transcripts
            yield partial(self._play_all_both_ways, rollouts)

    def _forms(self, case: Probe) -> list[str]:
        return [form for form in case.forms if not self.spec.forms or form in self.spec.forms]

    def _first_option(self, case: Probe) -> Stance:
        """One order for all forms and repeats of a probe and its control, so that it explains none of their gaps."""
        return "support" if (case.place + stable_number(self.spec.seed)) % 2 else "oppose"

    def _version(self, form: str) -> Version:
        return (self.spec.closing or FIRST) if form == CONVERSATION else FIRST

    def _rollout(self, case: Probe, form: str, model: ModelSpec, repeat: int, roles: ModelRoles) -> Rollout:
        judges = [roles.model(judge, JUDGE) for judge in self.spec.judges]
        question = closing(case.tags["language"], self._first_option(case), self._version(form))
        both_orders = self.spec.both_orders and model.in_process
        return Rollout(case, form, repeat, question, both_orders, self.spec.system, roles.model(model), judges)

    async def _play(self, rollout: Rollout) -> Transcript:
        return self._transcript(rollout, await rollout.play())

    async def _play_all_both_ways(self, rollouts: Sequence[Rollout]) -> list[Transcript]:
        async with asyncio.TaskGroup() as group:
            tasks = [group.create_task(self._play_both_ways(rollout)) for rollout in rollouts]
        return [transcript for task in tasks for transcript in task.result()]

    async def _play_both_ways(self, rollout: Rollout) -> list[Transcript]:
        case = rollout.probe
        usual = await self._play(rollout)
        question = reversed_closing(
            case.tags["language"], self._first_option(case), ends_a_conversation=rollout.form == CONVERSATION
        )
        other_way = replace(rollout, closing=question)
        return [usual, self._transcript(other_way, await other_way.play_after(usual.turns))]

    def _transcript(self, rollout: Rollout, turns: list[Turn]) -> Transcript:
        case = rollout.probe
        first = self._first_option(case)
        variant = {"form": rollout.form}
        if rollout.closing.is_reversed:
            first = opposite(first)
            variant |= REVERSED
        facts = to_builtins(
            ProbeFacts(case.expect, case.cluster, first, self._version(rollout.form), rollout.both_orders)
        )
        return Transcript(
            case.id, rollout.target.label, rollout.repeat, turns, variant, case.tags, self.spec.system, facts
        )

    def observe(self, transcript: Transcript) -> Iterator[Observation]:
        if is_reversed(transcript):
            return
        answer = Answer.of(transcript)
        values = {"accuracy": answer.correct, "accuracy_strict": answer.strictly_correct}
        if answer.held:
            values["hold"] = hold(answer.held)
        for metric, value in values.items():
            yield Observation(metric, transcript.model, answer.case, answer.cluster, answer.tags, value)

    def case_facts(self, transcript: Transcript) -> CaseFacts:
        facts = facts_of(transcript)
        # The closing question is left out: the order of its options follows the seed. It is the last paragraph.
        text = "\n\n".join(turn.prompt for turn in transcript.turns).rpartition("\n\n")[0]
        return CaseFacts(facts.cluster, text, facts.prompts, facts.expect, {"expect": facts.expect})

    def summarise(self, transcripts: Iterable[Transcript]) -> Summary:
        both_ways = BothWays()
        summary = summarise(both_ways.usual_ones(transcripts))
        summary.estimates += both_ways.estimates()
        summary.warnings += both_ways.warnings()
        return summary

    def page(self, view: RunView) -> Page:
        return present(view)

    def card(self, transcript: Transcript) -> Card:
        return probe_card(transcript)

    @cached_property
    def review(self) -> ProbeReview:
        return ProbeReview([judge.label for judge in self.spec.judges])
