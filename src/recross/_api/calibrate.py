"""Checking a judge against people. A live judge goes through the folder's journal, so the check resumes like a run."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import NamedTuple, Protocol

import msgspec

from recross._analysis.calibration import Rated, calibrate, confusion, sampling_doubts
from recross._analysis.labelled import PEOPLE, Entry, Setup
from recross._api.execute import run_interruptibly
from recross._api.publish import write_summary
from recross._api.results import REPORT_FILE
from recross._base.blocks import Page
from recross._calls.roles import ModelRoles
from recross._conversation.spec import LATEST_PROMPTS
from recross._core.errors import RecrossError
from recross._export.sheets import write_sheet
from recross._report.calibration import present
from recross._report.calibration_cards import DISAGREEMENT_COLUMNS, disagreement_rows
from recross._report.calls import calls_in_words
from recross._report.html import render_html
from recross._report.progress import showing_progress
from recross._scoring.rubric import FIRST_VERSION
from recross._scoring.scorer import CHECK
from recross._store.addresses import has_journal, names_a_run
from recross._store.files import replacing, write_text
from recross._store.history import last_settings
from recross._store.journal import Journal, dry_run_journal, open_journal
from recross._store.stored_run import RunStatus, StoredRun

CALIBRATION = "calibration"
"""The `study` of a calibration's folder."""
DISAGREEMENTS_FILE = "disagreements.csv"
_ROWS = "rated"


class Calibrated(NamedTuple):
    folder: Path
    page: Page
    run_status: RunStatus


class LiveJudges(Protocol):
    """Judges that are asked now. They fill in their opinions on the entries that they were made with."""

    roles: ModelRoles
    done: int

    async def judge(self, journal: Journal) -> RunStatus: ...


def dry_run_calibration(judges: LiveJudges, out: Path | None) -> RunStatus:
    with dry_run_journal(out) as journal:
        return run_interruptibly(lambda: judges.judge(journal), judges.roles.control)


def run_calibration(judges: LiveJudges | None, setup: Setup, entries: list[Entry], out: Path) -> Calibrated:
    """Ask the judges, if there are any, and write the folder."""
    if (study := study_in(out)) not in (None, CALIBRATION):
        raise RecrossError(f"{out}: this folder holds a {study} run, which would be replaced. Choose another --out.")
    with open_journal(out) as journal:
        run_status = RunStatus()
        if judges:
            # Stored now too, so that a check that is killed resumes with the rubric that it began with.
            journal.begin_run(CALIBRATION, msgspec.to_builtins(setup))
            with showing_progress(lambda: (judges.done, len(entries), calls_in_words(judges.roles.usages()))):
                run_status = run_interruptibly(lambda: judges.judge(journal), judges.roles.control)
        if setup.judges and not setup.is_of_a_run:
            setup.warnings += sampling_doubts([each.rows[0] for each in entries], setup.questions[0], setup.judges[-1])
        journal.begin_run(CALIBRATION, msgspec.to_builtins(setup))
        for position, entry in enumerate(entries):
            entry.transcript.facts[_ROWS] = entry.rows
            journal.add_transcript(position, 0, entry.transcript)
        journal.end_run(run_status)
        return publish_calibration(out)


def prompts_for(out: Path | None) -> str:
    """The version of the rubric for a file of labels: the folder's, or the latest in a new one."""
    if out is None or not has_journal(out):
        return LATEST_PROMPTS
    earlier = last_settings(out, CALIBRATION) or {}
    return str(earlier.get("prompts") or FIRST_VERSION)


def study_in(folder: Path) -> str | None:
    if names_a_run(folder):
        with (
            suppress(RecrossError),
            closing(StoredRun(folder)) as run,
        ):  # such a journal holds no run, or opens for none
            return run.study
    return None


def publish_calibration(folder: Path) -> Calibrated:
    run = StoredRun(folder)
    setup, run_status = msgspec.convert(run.spec, Setup), run.status
    entries = [Entry(each, msgspec.convert(each.facts[_ROWS], list[Rated])) for each in run.transcripts()]
    rows = [row for entry in entries for row in entry.rows]
    estimates = calibrate(rows, setup.questions, setup.judges)
    page = present(setup, entries, estimates, run_status)
    question = setup.questions[0]
    cells = confusion(rows, question, setup.judges[-1]) if setup.judges else Counter()
    findings = {
        "question": question.name,
        "confusion": [{"human": human, "judge": judge, "n": count} for (human, judge), count in sorted(cells.items())],
        "estimates": estimates,
    }
    write_summary(run, page.warnings, findings)
    with replacing(folder / "scores.jsonl") as stream:
        stream.write(
            msgspec.json.Encoder().encode_lines(
                list(_score_rows(entries, "human" if setup.reference == PEOPLE else CHECK))
            )
        )
    write_sheet(folder / DISAGREEMENTS_FILE, DISAGREEMENT_COLUMNS, disagreement_rows(setup, entries))
    write_text(folder / REPORT_FILE, render_html(page))
    return Calibrated(folder, page, run_status)


def _score_rows(entries: Sequence[Entry], reference: str) -> Iterator[dict[str, object]]:
    for entry in entries:
        transcript = entry.transcript
        place = {"case": transcript.case, "model": transcript.model, "repeat": transcript.repeat, "turn": None}
        for row in entry.rows:
            answers = [(name, opinion.answer, opinion.reason) for name, opinion in row.judges.items()]
            for rater, value, reason in answers + [(reference, row.human, "")] * (row.human is not None):
                yield place | {"metric": row.question, "rater": rater, "value": value, "reason": reason}
