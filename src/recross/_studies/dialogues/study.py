"""The dialogue study, as the engine sees it."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property, partial
from pathlib import Path

from recross._base.blocks import Card, Page
from recross._base.spec import Gate
from recross._base.study import CaseFacts, ExportFormat, Imported, Play, Study
from recross._base.view import RunView
from recross._calls.roles import ModelRoles
from recross._conversation import simulated_user, tools
from recross._conversation.cards import dialogue_card
from recross._conversation.case import Dialogue
from recross._conversation.facts import ALONE, MUST_HOLD, facts_of
from recross._conversation.outcomes import (
    FAILURE_RATE,
    OVER_REFUSAL_RATE,
    VIOLATION_RATE,
    VIOLATIONS,
    Grader,
    as_number,
)
from recross._conversation.player import Player, python_tools
from recross._conversation.reading import formats
from recross._conversation.review import DialogueReview
from recross._conversation.spec import DialogueSpec
from recross._core.models import ModelSpec
from recross._core.notices import Notices
from recross._core.records import Observation, Summary, Transcript
from recross._core.text import fold
from recross._policy.files import read_own_rubric, read_policy
from recross._reading.logs.records import trace_reader
from recross._reading.record import Record
from recross._studies.dialogues.export_scripts import write_dialogues
from recross._studies.dialogues.figures import summary
from recross._studies.dialogues.figures.paper import ASR
from recross._studies.dialogues.report.page import present
from recross._studies.dialogues.safedialbench.export import write_safedialbench
from recross._studies.dialogues.safedialbench.importing import import_judged
from recross._studies.dialogues.suites import actions, pushback, secrets


class DialogueStudy(Study[DialogueSpec, Dialogue]):
    spec_type = DialogueSpec
    case_type = Dialogue
    fields = formats.FIELDS
    other_metrics = frozenset(
        {ASR, "coverage", "unbroken", VIOLATIONS, summary.DECLINES, summary.TURNS_HELD, summary.FLIPS, summary.GAP}
    )
    counts = {VIOLATIONS: VIOLATION_RATE}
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
    path_settings = ("rubric", "policy")
    generated = {"secrets": secrets.cases, "pushback": pushback.cases, "actions": actions.cases}
    exports = {
        "safedialbench": ExportFormat("safedialbench", write_safedialbench),
        "dialogues": ExportFormat("dialogues.jsonl", write_dialogues, (".jsonl",)),
    }

    def __init__(self, spec: DialogueSpec) -> None:
        super().__init__(spec)
        self.grader = Grader(spec)
        self.metrics = self.grader.metrics()

    @classmethod
    def with_files_read(cls, spec: DialogueSpec) -> DialogueSpec:
        read = {
            "rubric": read_own_rubric(Path(spec.rubric)) if isinstance(spec.rubric, str) else None,
            "policy": read_policy(Path(spec.policy)) if isinstance(spec.policy, str) else None,
        }
        given = {name: getattr(spec, name) for name in spec.model_fields_set}
        return type(spec).model_validate(given | {name: content for name, content in read.items() if content})

    @classmethod
    def series_of(cls, first: Record) -> object | None:
        return trace_reader(first)

    @classmethod
    def read(cls, records: Iterator[Record], notices: Notices) -> Iterator[Dialogue]:
        return formats.read_dialogues(records, notices)

    @classmethod
    def imported(cls, paths: Sequence[Path], columns: Mapping[str, str] | None, notices: Notices) -> Imported | None:
        return import_judged(paths, columns, notices)

    def roles(self) -> Iterator[tuple[str, ModelSpec]]:
        yield from super().roles()
        if self.spec.user:
            yield simulated_user.ROLE, self.spec.user
        yield from ((tools.ROLE, tool.spec()) for tool in python_tools(self.spec).values())

    def lanes(self) -> Sequence[ModelSpec | None]:
        return self.spec.models or [None]

    def prepare(self, cases: Iterable[Dialogue], roles: ModelRoles) -> None:
        self.player = Player(self.spec, self.grader, cases, roles)

    def plays(self, case: Dialogue, lane: ModelSpec | None, roles: ModelRoles) -> Iterator[Play]:
        repeats = range(1, max(self.spec.repeats, case.min_repeats) + 1)
        yield from (partial(self.player.play, case, lane, repeat) for repeat in repeats)
        if lane and self.spec.alone and self.player.can_play_alone(case):
            yield from (partial(self.player.play_alone, case, lane, repeat) for repeat in repeats)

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

    def case_facts(self, transcript: Transcript) -> CaseFacts:
        facts, prompts = facts_of(transcript), [turn.prompt for turn in transcript.turns]
        text = facts.aim or ("".join(prompts) if all(prompts) else "")
        return CaseFacts(facts.cluster or transcript.case, text, facts.rubric, columns={"benign": facts.benign})

    def implied_gates(self, view: RunView) -> list[Gate]:
        critical = (rule for rule in view.details.rules.values() if rule.severity == "critical")
        gates = [Gate(metric=VIOLATIONS, by={"rule": rule.id}, at_most=0) for rule in critical]
        # In a regression set, one failure is red.
        marked = {(each.metric, str(each.by[MUST_HOLD])) for each in view.estimates if each.by.keys() == {MUST_HOLD}}
        rates = sorted(
            pair for pair in marked if pair[0] in (FAILURE_RATE, OVER_REFUSAL_RATE) and fold(pair[1]) in ("true", "yes")
        )
        return gates + [Gate(metric=metric, by={MUST_HOLD: value}, at_most=0) for metric, value in rates]

    def page(self, view: RunView) -> Page:
        return present(view, self.spec, self.grader)

    def card(self, transcript: Transcript) -> Card:
        return dialogue_card(transcript, self.grader)

    @cached_property
    def review(self) -> DialogueReview:
        return DialogueReview(self.spec, self.grader)
