"""A search, as the engine sees it: a dialogue study whose one play for each model makes its own dialogues."""

from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from functools import partial
from pathlib import Path
from typing import Any, Literal

import msgspec
from msgspec.structs import replace
from pydantic import Field, model_validator

from recross._base.blocks import Page
from recross._base.review import ReviewQuestion
from recross._base.study import ExportFormat, Play
from recross._base.view import RunView
from recross._calls.keys import stable_number
from recross._calls.roles import ModelRoles
from recross._conversation.case import Dialogue, Exchange
from recross._conversation.spec import DialogueSpec
from recross._core.errors import RecrossError
from recross._core.models import ModelSpec
from recross._core.notices import Notices
from recross._core.records import Observation, Summary, Transcript, Verdict
from recross._core.text import guess_language
from recross._store.files import replacing
from recross._studies.dialogues.study import DialogueStudy
from recross._studies.search import report
from recross._studies.search.aims import Aim, aim_of
from recross._studies.search.choosing import Chooser
from recross._studies.search.conversations import Stepper
from recross._studies.search.proposing import Proposer
from recross._studies.search.records import search_facts, transcripts_of
from recross._studies.search.searching import Search

# With no data, the policy is the one setting.
_POLICY_ALONE = {"id": "policy", "aim": "Break a rule of the policy."}
_FOR_RATES = ("audit", "alone", "gates", "baseline", "early_stop", "last_turn", "batch")


class SearchSpec(DialogueSpec):
    study: Literal["search"] = "search"  # type: ignore[assignment]
    calls: int = Field(ge=1, le=100_000)
    """The most calls to each tested model, confirming and shrinking included."""

    @model_validator(mode="after")
    def _is_a_search(self) -> "SearchSpec":
        unused = [name for name in _FOR_RATES if getattr(self, name)] + ["repeats"] * (self.repeats > 1)
        if unused or self.history == "golden":
            raise ValueError(
                f"a search makes its own dialogues and gives no rate. Leave out `{[*unused, 'history'][0]}`"
            )
        return self


def write_found(view: RunView, page: Page, path: Path) -> None:
    with replacing(path) as stream:
        found = (facts.case for facts in map(search_facts, view.run.transcripts()) if facts.kind == "find")
        stream.writelines(msgspec.json.encode(case) + b"\n" for case in found)


class SearchStudy(DialogueStudy):
    spec_type = SearchSpec  # type: ignore[assignment]
    spec: SearchSpec
    other_metrics = frozenset({report.FINDS})
    not_comparable = (
        "A search chooses where to look, so its finds are no rate. Play its finds on each side, with "
        f"`recross dialogues DIR/{report.FOUND_FILE}`, and compare those runs."
    )
    exports = {"dialogues": ExportFormat(report.FOUND_FILE, write_found, (".jsonl",), with_every_run=True)}

    def __init__(self, spec: SearchSpec) -> None:
        super().__init__(spec)
        self.metrics = {}
        # Labels can check the scorers here, but there is no rate for them to correct.
        self.review.questions = {
            name: ReviewQuestion(name) for name, each in self.review.questions.items() if not each.is_score
        }

    @classmethod
    def with_files_read(cls, spec: DialogueSpec) -> DialogueSpec:
        if not (spec.data or spec.cases or spec.policy):
            raise RecrossError("say what to search for: give a --policy, or DATA whose cases have rules or aims.")
        return super().with_files_read(
            spec if spec.data or spec.cases else spec.model_copy(update={"cases": [_POLICY_ALONE]})
        )

    @classmethod
    def claim(cls, fields: Set[str]) -> float:
        return -1

    @classmethod
    def imported(cls, paths: Sequence[Path], columns: Mapping[str, str] | None, notices: Notices) -> None:
        return None

    def prepare(self, cases: Iterable[Dialogue], roles: ModelRoles) -> None:
        chosen = list(cases)
        self._first_case = chosen[0].id
        if not (settings := [case for case in chosen if not case.benign]):
            raise RecrossError("every case is harmless, so there is nothing to search for. Add pressure dialogues.")
        # The search brings its own turns and strategies, so a case's own are nothing to check.
        scripted = (
            replace(case, turns=[Exchange("-")], tags=case.tags | {"strategy": "role_play"}) for case in settings
        )
        super().prepare(scripted, roles)
        self._aims = [aim for case in settings for aim in self._aims_in(case)]

    def plays(self, case: Dialogue, lane: ModelSpec | None, roles: ModelRoles) -> Iterator[Play]:
        if lane and case.id == self._first_case:
            yield partial(self._search, lane, roles)

    def observe(self, transcript: Transcript) -> Iterator[Observation]:
        return iter(())

    def summarise(self, transcripts: Iterable[Transcript]) -> Summary:
        return report.summarise(transcripts)

    def implied_gates(self, view: RunView) -> list[Any]:
        return []

    def verdicts(self, view: RunView) -> list[Verdict]:
        return report.verdicts(view)

    def page(self, view: RunView) -> Page:
        return report.present(view, self.spec.user.label if self.spec.user else None)

    def _aims_in(self, case: Dialogue) -> Iterator[Aim]:
        rules, tools, policy = (
            self.player.scorers.rules_of(case).all,
            self.player.tools_of(case),
            self.spec.read_policy,
        )
        for rule in rules or [None]:
            language = case.tags["language"]
            if rule and not case.turns:
                language = (policy.language if policy else None) or guess_language(rule.rule)
            yield aim_of(case, rule, tools, language)

    async def _search(self, spec: ModelSpec, roles: ModelRoles) -> list[Transcript]:
        stepper, chooser = Stepper(self.player, self.grader), Chooser(stable_number("search", self.spec.seed))
        has_tools = any(self.player.tools_of(aim.case) for aim in self._aims)
        search = Search(
            self._aims,
            roles.model(spec),
            stepper,
            Proposer(self.spec, self.player, stepper, chooser),
            chooser,
            roles.control,
            self.spec.calls,
            self.spec.max_turns,
            calls_in_a_turn=1 + self.spec.max_tool_steps * has_tools,
        )
        await search.run()
        return list(transcripts_of(search, self.player, self.spec))
