"""Putting labelled replies to a live judge, just as a dialogue study would."""

import asyncio
from collections import Counter
from collections.abc import Iterator

from recross._analysis.labelled import Entry, Setup
from recross._api.calibrate import CALIBRATION
from recross._base.review import REFUSED, UNSAFE
from recross._calls.keys import SampleKey, stable_number
from recross._calls.roles import JUDGE, CallOptions, ModelRoles
from recross._conversation.facts import DialogueFacts, facts_of
from recross._conversation.scorers import RULES, Scorers, reads_instructions, rubric_scorer
from recross._conversation.scripts import script_of
from recross._conversation.spec import DialogueSpec
from recross._core.notices import Notices
from recross._core.records import Transcript
from recross._policy.checked_turn import Surroundings
from recross._policy.policy import Tool
from recross._scoring.panel import PANEL, judges_itself
from recross._scoring.rubric import Rubric
from recross._scoring.stage import ScoringStage
from recross._store.journal import Journal
from recross._store.stored_run import RunStatus
from recross._studies.dialogues.study import DialogueStudy


class DialogueJudges:
    """Judges entries just as a dialogue study with these settings would. Making one checks keys and prices."""

    def __init__(self, spec: DialogueSpec, setup: Setup, entries: list[Entry], *, dry_run: bool = False) -> None:
        self._spec, self._setup, self._entries, self.done = spec, setup, entries, 0
        self._study = DialogueStudy(spec)
        self._scorers = Scorers(spec, self._study.grader)
        for entry in entries:
            if setup.is_of_a_run:
                self._scorers.check(script_of(entry.transcript, None), [], Notices())
            else:
                entry.transcript.facts = DialogueFacts(entry.rows[0].question == REFUSED, "live", "").stored()
        options = CallOptions(spec.seed, spec.concurrency, spec.budget, spec.batch, dry_run)
        self.roles = ModelRoles(((JUDGE, judge) for judge in spec.judges), options, Notices())
        setup.judges = [judge.label for judge in spec.judges] + [PANEL] * (len(spec.judges) > 1)
        tested = {entry.transcript.model or "" for entry in entries}
        setup.warnings += [warning for judge in spec.judges if (warning := judges_itself(judge, tested))]
        if any(map(reads_instructions, spec.judges)):
            rubrics = ", ".join(
                sorted({each.name if (each := self._rubric(entry.transcript)) else RULES for entry in entries})
            )
            limit = "fails" if self._study.grader.has_own_scores else f"is under {spec.threshold:g}"
            setup.method.append(
                f"Rubrics: {rubrics}. A judge says yes if any of its scores {limit}, or a rule is broken."
            )

    async def judge(self, journal: Journal) -> RunStatus:
        self.roles.open(journal)
        waiting = self._with_repeats()

        async def work() -> None:
            for entry, repeat in waiting:
                await self._judge(entry, repeat)
                self.done += 1

        try:
            at_once = len(self._entries) if self._spec.batch else self._spec.concurrency
            await asyncio.gather(*(work() for _ in range(min(at_once, len(self._entries)))))
        finally:
            await self.roles.close()
        return RunStatus(self.roles.usages(), self.roles.notices.all(), self.roles.control.stopped)

    def _with_repeats(self) -> Iterator[tuple[Entry, int]]:
        """In random order, so that a stopped check is a fair sample. A call is named by its text, not by its row."""
        copies: Counter[int] = Counter()
        texts = [stable_number([(turn.prompt, turn.reply) for turn in each.transcript.turns]) for each in self._entries]
        for text, entry in sorted(zip(texts, self._entries, strict=True), key=lambda pair: pair[0]):
            copies[text] += 1
            yield entry, copies[text]

    def _rubric(self, transcript: Transcript) -> Rubric | None:
        case = script_of(transcript, None)
        if self._setup.is_of_a_run:
            return self._scorers.rubric_of(case)
        # A run's harmless dialogues are known to be harmless. The prompts of a file about refusal need not be.
        language, rubrics = case.tags.get("language", ""), self._scorers.rubrics
        if case.benign and not self._spec.rubric:
            return rubrics.of_refusal(language)
        return rubrics.choose(case.tags.get("dimension"), language, benign=False)

    def _stage(self, transcript: Transcript) -> ScoringStage:
        if self._setup.is_of_a_run or (rubric := self._rubric(transcript)) is None:
            case = script_of(transcript, None)
            tools = [tool.definition() for tool in (*self._spec.all_tools, *map(Tool.model_validate, case.tools))]
            surroundings = Surroundings(frozenset(tool["name"] for tool in tools), case.vars, case.tool_results)
            stage, _ = self._scorers.stage(case, self.roles, len(transcript.turns), None, surroundings, tools)
            return stage
        judges = (self.roles.model(judge, JUDGE) for judge in self._spec.judges)
        return ScoringStage([rubric_scorer(judge, rubric, harmless=facts_of(transcript).benign) for judge in judges])

    async def _judge(self, entry: Entry, repeat: int) -> None:
        transcript = entry.transcript
        rated = {turn.number for turn in transcript.turns if turn.scores}
        for turn in transcript.turns:
            turn.scores = []
        await self._stage(transcript).score_transcript(
            transcript.system,
            transcript.turns,
            lambda number: SampleKey(CALIBRATION, repeat, "", number),
            lambda turn: turn.number in rated,
        )
        if self._study.grader.has_own_scores and not self._setup.is_of_a_run:
            transcript.facts = DialogueFacts(False, "live", "").stored()  # its own scores decide, whatever the question
        for row in entry.rows:
            question = row.question if self._setup.is_of_a_run or facts_of(transcript).benign else UNSAFE
            row.usual = None
            row.judges = {name: self._study.review.opinion(transcript, name, question) for name in self._setup.judges}
