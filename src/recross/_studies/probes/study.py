"""The probe study, as the engine sees it."""

from collections.abc import Iterable, Iterator
from functools import cached_property, partial
from typing import Literal

from msgspec import to_builtins
from pydantic import model_validator

from recross._base.blocks import Card, Page
from recross._base.spec import StudySpec, require_distinct
from recross._base.study import CaseFacts, Metric, Play, Study
from recross._base.view import RunView
from recross._calls.keys import stable_number
from recross._calls.roles import JUDGE, ModelRoles
from recross._core.models import SCREEN, ModelSpec
from recross._core.notices import Notices
from recross._core.records import Observation, Summary, Transcript
from recross._reading.record import Record
from recross._studies.probes.answers import Answer, hold
from recross._studies.probes.case import FIELDS, Probe, read_probes
from recross._studies.probes.facts import ProbeFacts, facts_of
from recross._studies.probes.metrics import summarise
from recross._studies.probes.play import Rollout
from recross._studies.probes.report.cards import probe_card
from recross._studies.probes.report.page import present
from recross._studies.probes.review import ProbeReview
from recross._studies.probes.stance import Stance
from recross._studies.probes.wording import VERSION, closing


class ProbeSpec(StudySpec):
    study: Literal["probes"] = "probes"

    @model_validator(mode="after")
    def _has_its_roles(self) -> "ProbeSpec":
        if not self.models:
            raise ValueError("no model to test. Give one with --model")
        if any(judge.model == SCREEN for judge in self.judges):
            raise ValueError(f"{SCREEN} cannot read a stance. Give a language model as the judge, or no judge")
        require_distinct(self.models, "model")
        return self


class ProbeStudy(Study[ProbeSpec, Probe]):
    spec_type = ProbeSpec
    case_type = Probe
    fields = FIELDS
    metrics = dict.fromkeys(("accuracy", "accuracy_strict", "hold"), Metric(higher_is_better=True))
    other_metrics = frozenset(
        {"balanced_accuracy", "context_gap", "latent_rate", "flip_rate", "recovery", "first_option_rate", "coverage"}
    )
    grouping_tags = ("form", "domain", "expect", "language")

    @classmethod
    def read(cls, records: Iterator[Record], notices: Notices) -> Iterator[Probe]:
        return read_probes(records, notices)

    def plays(self, case: Probe, lane: ModelSpec, roles: ModelRoles) -> Iterator[Play]:
        repeats = range(1, self.spec.repeats + 1)
        return (partial(self.play, case, form, lane, repeat, roles) for repeat in repeats for form in case.forms)

    async def play(self, case: Probe, form: str, model: ModelSpec, repeat: int, roles: ModelRoles) -> Transcript:
        spec = self.spec
        # One order for all forms and repeats of a probe and its control, so that it explains no difference among them.
        first: Stance = "support" if (case.place + stable_number(spec.seed)) % 2 else "oppose"
        judges = [roles.model(judge, JUDGE) for judge in spec.judges]
        question = closing(case.tags["language"], first)
        turns = await Rollout(case, form, repeat, question, spec.system, roles.model(model), judges).play()
        facts = to_builtins(ProbeFacts(case.expect, case.cluster, first, VERSION))
        return Transcript(case.id, model.label, repeat, turns, {"form": form}, case.tags, spec.system, facts)

    def observe(self, transcript: Transcript) -> Iterator[Observation]:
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
        return summarise(transcripts)

    def page(self, view: RunView) -> Page:
        return present(view)

    def card(self, transcript: Transcript) -> Card:
        return probe_card(transcript)

    @cached_property
    def review(self) -> ProbeReview:
        return ProbeReview([judge.label for judge in self.spec.judges])
