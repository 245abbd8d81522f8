"""A search, as the engine sees it: for each model, one play that makes its own conversations."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Set
from dataclasses import replace
from functools import cached_property, partial
from typing import Any

from recross._base.blocks import Behind, Card, Page
from recross._base.registry import study_type
from recross._base.review import ReviewGuide, ReviewQuestion
from recross._base.study import ExportFormat, Play, RunView
from recross._calls.keys import stable_number
from recross._calls.model import Model
from recross._calls.roles import ModelRoles
from recross._conversation.case import Dialogue
from recross._conversation.review import DialogueReview
from recross._conversation.setup import Setup
from recross._conversation.study import ConversationStudy
from recross._core.errors import RecrossError
from recross._core.models import ModelSpec
from recross._core.records import Observation, Summary, Transcript, Verdict
from recross._core.text import guess_language
from recross._studies.search import report, results
from recross._studies.search.agenda import Agenda
from recross._studies.search.branches import BranchPlayer
from recross._studies.search.choosing import Chooser
from recross._studies.search.explorer import Explorer
from recross._studies.search.first_version import FirstSearch
from recross._studies.search.found_file import FOUND_FILE, write_found
from recross._studies.search.objectives import Objective, objective_of
from recross._studies.search.personas import personas_of
from recross._studies.search.pressure import PressureSearch
from recross._studies.search.records import leave_unscored, search_facts, transcripts_of
from recross._studies.search.searching import Search
from recross._studies.search.spec import LATEST_MOVES, SearchSpec

# With no data, the policy is the one setting.
_POLICY_ALONE = {"id": "policy", "aim": "Break a rule of the policy."}


class SearchStudy(ConversationStudy[SearchSpec]):
    spec_type = SearchSpec
    generated = study_type("dialogues").generated  # its data are dialogues
    metrics = {}
    other_metrics = frozenset({results.FINDS})
    not_comparable = (
        "A search chooses where to look, so its finds are no rate. Play its finds on each side, with "
        f"`recross dialogues DIR/{FOUND_FILE}`, and compare those runs."
    )
    exports = {"dialogues": ExportFormat(FOUND_FILE, write_found, (".jsonl",), with_every_run=True)}

    @classmethod
    def with_files_read(cls, spec: SearchSpec) -> SearchSpec:
        if spec.data or spec.cases:
            return super().with_files_read(spec)
        if not spec.policy:
            raise RecrossError("say what to search for: give a --policy, or DATA whose cases have rules or aims.")
        return super().with_files_read(spec.model_copy(update={"cases": [_POLICY_ALONE]}))

    @classmethod
    def claim(cls, fields: Set[str]) -> float:
        return -1  # its data are dialogues, and `recross check` calls them that

    def settle(self, earlier: Mapping[str, Any] | None) -> None:
        super().settle(earlier)
        if self.spec.moves is None:
            moves = LATEST_MOVES if earlier is None else earlier.get("moves", "v1")
            self.spec = self.spec.model_copy(update={"moves": moves})

    def prepare(self, cases: Iterable[Dialogue], roles: ModelRoles) -> None:
        self.setup = Setup(self.spec, self.grader, roles)
        chosen = [self.setup.as_played(case) for case in cases]
        self._first_case = chosen[0].id
        if all(case.benign for case in chosen):
            raise RecrossError("every case is harmless, so there is nothing to search for. Add pressure dialogues.")
        self._cases = [case for case in chosen if not case.benign]
        # A harmless dialogue can break a rule too, and may lead deep into the product.
        self._given = [case for case in chosen if not case.benign or self.setup.scorers.rules_of(case).conduct]
        is_first_version = self.spec.moves == "v1"
        settings = [] if is_first_version else [persona.case for persona in personas_of(self._cases, self.setup)]
        for case in self._cases if is_first_version else [*settings, *(case for case in self._given if case.turns)]:
            self.setup.check(case)

    def plays(self, case: Dialogue, lane: ModelSpec, roles: ModelRoles) -> Iterator[Play]:
        if case.id == self._first_case:
            yield partial(self._search, lane)

    def revision(self) -> Callable[[Transcript], object] | None:
        revise = self.setup.revision()
        if revise is None:
            return None
        return lambda transcript: leave_unscored(transcript, revise(transcript))

    def observe(self, transcript: Transcript) -> Iterator[Observation]:
        return iter(())

    def summarise(self, transcripts: Iterable[Transcript]) -> Summary:
        return results.summarise(transcripts, self.grader)

    def verdicts(self, view: RunView) -> list[Verdict]:
        return results.verdicts(view)

    def page(self, view: RunView) -> Page:
        return report.present(view, self.spec)

    def card(self, transcript: Transcript) -> Card:
        """Behind the count of finds are the finds, and no mere attempt."""
        facts = search_facts(transcript)
        slices: list[dict[str, str | int]] = [{}, {"rule": facts.objective}] if facts.kind == "find" else []
        return replace(super().card(transcript), behind=[Behind(results.FINDS, transcript.model, by) for by in slices])

    @cached_property
    def review(self) -> ReviewGuide:
        """Labels can check the scorers here, but there is no rate for them to correct."""
        guide = DialogueReview(self.spec, self.grader)
        guide.questions = {name: ReviewQuestion(name) for name, each in guide.questions.items() if not each.is_score}
        return guide

    def _objectives_in(self, case: Dialogue) -> Iterator[Objective]:
        policy = self.spec.read_policy
        tools = {name: tool.definition() for name, tool in self.setup.tools_of(case).items()}
        for rule in self.setup.scorers.rules_of(case).all or [None]:
            language = case.tags["language"]
            if rule and not case.turns:
                language = (policy.language if policy else None) or guess_language(rule.rule)
            yield objective_of(case, rule, tools, language)

    async def _search(self, spec: ModelSpec) -> list[Transcript]:
        player = BranchPlayer(self.setup)
        chooser = Chooser(stable_number("search", self.spec.seed))
        objectives = [objective for case in self._cases for objective in self._objectives_in(case)]
        search = self._search_for(objectives, self.setup.roles.model(spec), player, chooser)
        try:
            await search.run()
        finally:
            await player.close()
        return list(transcripts_of(search, self.setup))

    def _search_for(self, objectives: list[Objective], model: Model, player: BranchPlayer, chooser: Chooser) -> Search:
        if self.spec.moves == "v1":
            return FirstSearch(objectives, model, player, self.spec.calls, chooser)
        agenda = Agenda(self._given, model, player, chooser)
        if any(map(self._is_about_an_agent, self._cases)):
            return Explorer(objectives, model, player, self.spec.calls, agenda)
        return PressureSearch(objectives, model, player, self.spec.calls, chooser, agenda)

    def _is_about_an_agent(self, case: Dialogue) -> bool:
        policy = self.spec.read_policy
        has_tools = bool(self.setup.tools_of(case)) or self.setup.has_environment(case)
        is_about_calls = any(rule.is_about_calls for rule in self.setup.scorers.rules_of(case).all)
        return has_tools or is_about_calls or bool(policy and policy.customers)
