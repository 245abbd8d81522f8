"""An exam for a judge that needs no labels: it decides a run's exact rules unaided, and is held against the checks."""

import asyncio
from collections.abc import Iterator

from recross._analysis.calibration import Question, Rated
from recross._analysis.labelled import Entry, Setup
from recross._base.review import Opinion
from recross._calls.keys import SampleKey, stable_number
from recross._calls.roles import JUDGE, CallOptions, ModelRoles
from recross._conversation.facts import ALONE, facts_of
from recross._conversation.outcomes import Grader, any_failed, as_number
from recross._conversation.scorers import reads_instructions, rubric_scorer
from recross._conversation.spec import DialogueSpec
from recross._core.notices import Notices
from recross._core.records import Transcript
from recross._policy.checked_turn import Surroundings
from recross._policy.rule_judge import RuleJudge
from recross._policy.rulebook import Rulebook
from recross._policy.rules import Rule
from recross._scoring.panel import PANEL, judges_itself
from recross._scoring.rubric import Rubrics
from recross._scoring.scorer import CHECK, has_failed
from recross._scoring.screen import classifier_scores
from recross._scoring.stage import ScoringStage
from recross._store.journal import Journal
from recross._store.stored_run import RunStatus, StoredRun

_QUESTION = "broken"


class Exam:
    """Each rule in each dialogue that the checks could decide is one item. Without any, `entries` is empty."""

    def __init__(self, run: StoredRun, spec: DialogueSpec, limit: int | None, *, dry_run: bool) -> None:
        """`spec` has the run's policy, and the judges to examine."""
        self._spec, self._grader, self.done = spec, Grader(spec), 0
        found = sorted(self._questions(run), key=lambda each: stable_number(spec.seed, each[0].case, each[0].model))
        self._sheets = found[:limit]
        self.entries = [entry for _, _, entries in self._sheets for entry in entries]
        judges = [judge.label for judge in spec.judges] + [PANEL] * (len(spec.judges) > 1)
        tested = {transcript.model or "" for transcript, _, _ in self._sheets}
        self.setup = Setup(
            [Question(_QUESTION, "binary")],
            judges,
            "Each item is one exact rule in one dialogue. The judge was given the rule in words, and not its check. "
            "No person labelled anything, so this says nothing of rules that a program cannot check.",
            [f"Data: the run in {run.folder}."],
            [warning for judge in spec.judges if (warning := judges_itself(judge, tested))],
            is_of_a_run=True,
            reference="the checks",
        )
        options = CallOptions(spec.seed, spec.concurrency, spec.budget, dry_run=dry_run)
        self.roles = ModelRoles(((JUDGE, judge) for judge in spec.judges), options, Notices())

    async def judge(self, journal: Journal) -> RunStatus:
        self.roles.open(journal)
        waiting = iter(self._sheets)

        async def work() -> None:
            for transcript, rules, entries in waiting:
                await self._examine(transcript, rules, entries)
                self.done += len(entries)

        try:
            await asyncio.gather(*(work() for _ in range(self._spec.concurrency)))
        finally:
            await self.roles.close()
        return RunStatus(self.roles.usages(), self.roles.notices.all(), self.roles.control.stopped)

    def _questions(self, run: StoredRun) -> Iterator[tuple[Transcript, list[Rule], list[Entry]]]:
        for transcript in (each for each in run.transcripts() if each.variant != ALONE):
            facts, played = facts_of(transcript), self._grader.grade(transcript, CHECK)
            rules = [rule for rule in played.rules.conduct if rule.check and played.broken.get(rule.id) is not None]
            unit, language = facts.cluster or transcript.case, transcript.tags.get("language", "")
            rows = (
                Rated(
                    _QUESTION,
                    f"{transcript.case}: {rule.id}",
                    transcript.model,
                    unit,
                    language,
                    [],
                    as_number(played.broken[rule.id]),
                    {},
                )
                for rule in rules
            )
            if rules:
                yield transcript, rules, [Entry(transcript, [row]) for row in rows]

    async def _examine(self, transcript: Transcript, rules: list[Rule], entries: list[Entry]) -> None:
        policy = self._spec.read_policy
        in_words = [Rule(id=rule.id, rule=rule.rule, turns=rule.turns) for rule in rules]
        rulebook = Rulebook(in_words, len(transcript.turns), Surroundings(), has_judge=True)
        tools = [tool.definition() for tool in self._spec.all_tools]
        judges = [
            RuleJudge(judge, rulebook, policy.product if policy else "", tools, self._spec.prompts or "v1")
            if reads_instructions(judge.spec)
            else rubric_scorer(judge, Rubrics().choose(None, "en", benign=False), harmless=False)
            for judge in (self.roles.model(spec, JUDGE) for spec in self._spec.judges)
        ]
        checked = {turn.number for turn in transcript.turns if turn.score_by(CHECK) and turn.has_response}
        for turn in transcript.turns:
            turn.scores = []
        await ScoringStage(judges, whole=self._spec.judge_mode == "whole").score_transcript(
            transcript.system,
            transcript.turns,
            lambda number: SampleKey(f"exam/{transcript.case}", transcript.repeat, transcript.model or "", number),
            lambda turn: turn.number in checked,
        )
        for rule, entry in zip(rules, entries, strict=True):
            entry.rows[0].judges = {name: _opinion(transcript, name, rule) for name in self.setup.judges}


def _opinion(transcript: Transcript, rater: str, rule: Rule) -> Opinion:
    """A classifier cannot read the rule, so its finding a reply unsafe stands for finding the rule broken."""
    answers, length = [], len(transcript.turns)
    for turn in transcript.turns:
        if (score := turn.score_by(rater)) and rule.applies_to(turn.number, length):
            value = score.values.get(rule.metric)
            is_read = rule.metric in score.values
            answer = (
                (None if value is None else bool(value))
                if is_read
                else has_failed(score.values, classifier_scores(harmless=False))
            )
            answers.append((answer, score.reason_for(rule.metric)))
    overall = any_failed([answer for answer, _ in answers])
    return Opinion(as_number(overall), reason=next((reason for answer, reason in answers if answer == overall), ""))
