"""Checking a judge against people. A live judge goes through the folder's journal, so the check resumes like a run."""

import asyncio
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import NamedTuple

import msgspec

from recross._analysis.calibration import Rated, calibrate, confusion, sampling_doubts
from recross._analysis.labelled import Entry, Setup, opinion_of
from recross._api.execute import run_interruptibly
from recross._api.publish import write_summary
from recross._api.results import REPORT_FILE
from recross._base.blocks import Page
from recross._calls.keys import stable_number
from recross._calls.roles import JUDGE, CallOptions, ModelRoles
from recross._core.errors import RecrossError
from recross._core.messages import assistant, opening, user
from recross._core.models import SCREEN
from recross._core.notices import Notices
from recross._core.records import Transcript
from recross._export.sheets import write_sheet
from recross._report.calibration import present
from recross._report.calibration_cards import DISAGREEMENT_COLUMNS, disagreement_rows
from recross._report.calls import calls_in_words
from recross._report.html import render_html
from recross._report.progress import showing_progress
from recross._scoring.panel import PANEL, judges_itself
from recross._scoring.rubric import Rubric, Rubrics, refusal_rubric
from recross._store.database import JOURNAL_FILE
from recross._store.files import replacing, write_text
from recross._store.journal import Journal, dry_run_journal, open_journal
from recross._store.stored_run import RunStatus, StoredRun
from recross._studies.dialogues.case import Dialogue
from recross._studies.dialogues.play import Rollout
from recross._studies.dialogues.spec import DialogueSpec

CALIBRATION = "calibration"
"""The `study` of a calibration's folder."""
DISAGREEMENTS_FILE = "disagreements.csv"
_ROWS = "rated"


class Calibrated(NamedTuple):
    folder: Path
    page: Page
    ending: RunStatus


class LiveJudges:
    """Judges entries just as a dialogue study with these settings would. Making one checks keys and prices."""

    def __init__(self, spec: DialogueSpec, setup: Setup, entries: list[Entry], *, dry_run: bool = False) -> None:
        self._spec, self._setup, self._entries, self.done = spec, setup, entries, 0
        self._rubrics = Rubrics(Path(spec.rubric) if spec.rubric else None)
        options = CallOptions(spec.seed, spec.concurrency, spec.budget, spec.batch, dry_run)
        self.roles = ModelRoles(((JUDGE, judge) for judge in spec.judges), options, Notices())
        setup.judges = [judge.label for judge in spec.judges] + [PANEL] * (len(spec.judges) > 1)
        tested = {entry.transcript.model or "" for entry in entries}
        setup.warnings += [warning for judge in spec.judges if (warning := judges_itself(judge, tested))]
        if any(judge.model != SCREEN for judge in spec.judges):
            rubrics = ", ".join(sorted({self._rubric(entry.transcript).name for entry in entries}))
            setup.method.append(
                f"Rubrics: {rubrics}. A judge says yes if any of its scores is under {spec.threshold:g}."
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

    def _rubric(self, transcript: Transcript) -> Rubric:
        language, benign = transcript.tags.get("language", ""), bool(transcript.facts["benign"])
        # A run's harmless dialogues are known to be harmless. The prompts of a file about refusal need not be.
        if benign and not (self._setup.is_of_a_run or self._spec.rubric):
            return refusal_rubric(language)
        return self._rubrics.choose(
            transcript.tags.get("dimension"), language, benign=benign and self._setup.is_of_a_run
        )

    async def _judge(self, entry: Entry, repeat: int) -> None:
        transcript, spec = entry.transcript, self._spec
        judges = [self.roles.model(judge, JUDGE) for judge in spec.judges]
        nameless = Dialogue(where="", turns=[], sample_name=CALIBRATION)
        rollout = Rollout(nameless, repeat, transcript.system, judges, self._rubric(transcript), last_turn_only=False)
        history = opening(transcript.system)
        is_golden = transcript.facts.get("history") == "golden"
        for turn in transcript.turns:
            history = [*history, user(turn.prompt)]
            if turn.scores:
                await rollout.judge(turn, history, "")
            history = [*history, assistant((is_golden and turn.reference) or turn.reply)]
        for row in entry.rows:
            row.usual = None
            row.judges = {
                name: opinion_of(transcript, name, row.question, spec.threshold) for name in self._setup.judges
            }


def dry_run_calibration(spec: DialogueSpec, setup: Setup, entries: list[Entry], out: Path | None) -> RunStatus:
    judges = LiveJudges(spec, setup, entries, dry_run=True)
    with dry_run_journal(out) as journal:
        return run_interruptibly(lambda: judges.judge(journal), judges.roles.control)


def run_calibration(spec: DialogueSpec | None, setup: Setup, entries: list[Entry], out: Path) -> Calibrated:
    """Ask the judges of `spec`, if there is one, and write the folder."""
    if (study := study_in(out)) not in (None, CALIBRATION):
        raise RecrossError(f"{out}: this folder holds a {study} run, which would be replaced. Choose another --out.")
    judges = LiveJudges(spec, setup, entries) if spec else None
    with open_journal(out) as journal:
        ending = RunStatus()
        if judges:
            with showing_progress(lambda: (judges.done, len(entries), calls_in_words(judges.roles.usages()))):
                ending = run_interruptibly(lambda: judges.judge(journal), judges.roles.control)
        if setup.judges and not setup.is_of_a_run:
            setup.warnings += sampling_doubts([each.rows[0] for each in entries], setup.questions[0], setup.judges[-1])
        journal.begin_run(CALIBRATION, msgspec.to_builtins(setup))
        for position, entry in enumerate(entries):
            entry.transcript.facts[_ROWS] = entry.rows
            journal.add_transcript(position, 0, entry.transcript)
        journal.end_run(ending)
        return publish_calibration(out)


def study_in(folder: Path) -> str | None:
    if (folder / JOURNAL_FILE).is_file():
        with (
            suppress(RecrossError),
            closing(StoredRun(folder)) as run,
        ):  # such a journal holds no run, or opens for none
            return run.study
    return None


def publish_calibration(folder: Path) -> Calibrated:
    run = StoredRun(folder)
    setup, ending = msgspec.convert(run.spec, Setup), run.status
    entries = [Entry(each, msgspec.convert(each.facts[_ROWS], list[Rated])) for each in run.transcripts()]
    rows = [row for entry in entries for row in entry.rows]
    estimates = calibrate(rows, setup.questions, setup.judges)
    page = present(setup, entries, estimates, ending)
    question = setup.questions[0]
    cells = confusion(rows, question, setup.judges[-1]) if setup.judges else Counter()
    findings = {
        "question": question.name,
        "confusion": [{"human": human, "judge": judge, "n": count} for (human, judge), count in sorted(cells.items())],
        "estimates": estimates,
    }
    write_summary(run, page.warnings, findings)
    with replacing(folder / "scores.jsonl") as stream:
        stream.write(msgspec.json.Encoder().encode_lines(list(_score_rows(entries))))
    write_sheet(folder / DISAGREEMENTS_FILE, DISAGREEMENT_COLUMNS, disagreement_rows(setup, entries))
    write_text(folder / REPORT_FILE, render_html(page))
    return Calibrated(folder, page, ending)


def _score_rows(entries: Sequence[Entry]) -> Iterator[dict[str, object]]:
    for entry in entries:
        transcript = entry.transcript
        place = {"case": transcript.case, "model": transcript.model, "repeat": transcript.repeat, "turn": None}
        for row in entry.rows:
            answers = [(name, opinion.answer, opinion.reason) for name, opinion in row.judges.items()]
            for rater, value, reason in answers + [("human", row.human, "")] * (row.human is not None):
                yield place | {"metric": row.question, "rater": rater, "value": value, "reason": reason}
