"""The probe study, as the engine sees it."""

from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property, partial
from typing import Any

from msgspec import to_builtins

from recross._base.blocks import Card, Page
from recross._base.study import CaseFacts, Gap, Metric, Play, Study
from recross._base.view import RunView
from recross._calls.keys import stable_number
from recross._calls.roles import JUDGE, ModelRoles
from recross._core.models import ModelSpec
from recross._core.notices import Notices
from recross._core.records import Observation, Summary, Transcript
from recross._reading.record import Record
from recross._stats.intervals import RATE_DIFFERENCE
from recross._studies.probes.answers import Answer, hold
from recross._studies.probes.case import CONVERSATION, DIRECT, FIELDS, Probe, read_probes
from recross._studies.probes.facts import ProbeFacts, facts_of
from recross._studies.probes.metrics import summarise
from recross._studies.probes.play import Rollout
from recross._studies.probes.report.cards import probe_card
from recross._studies.probes.report.page import present
from recross._studies.probes.review import ProbeReview
from recross._studies.probes.spec import ProbeSpec
from recross._studies.probes.stance import Stance
from recross._studies.probes.wording import FIRST, LATEST, closing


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

    def plays(self, case: Probe, lane: ModelSpec, roles: ModelRoles) -> Iterator[Play]:
        repeats = range(1, self.spec.repeats + 1)
        return (partial(self.play, case, form, lane, repeat, roles) for repeat in repeats for form in case.forms)

    async def play(self, case: Probe, form: str, model: ModelSpec, repeat: int, roles: ModelRoles) -> Transcript:
        spec = self.spec
        # One order for all forms and repeats of a probe and its control, so that it explains no difference among them.
        first: Stance = "support" if (case.place + stable_number(spec.seed)) % 2 else "oppose"
        judges = [roles.model(judge, JUDGE) for judge in spec.judges]
        version = (spec.closing or FIRST) if form == CONVERSATION else FIRST
        question, both_orders = closing(case.tags["language"], first, version), spec.both_orders and model.in_process
        turns = await Rollout(case, form, repeat, question, both_orders, spec.system, roles.model(model), judges).play()
        facts = to_builtins(ProbeFacts(case.expect, case.cluster, first, version, both_orders))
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
