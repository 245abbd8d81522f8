"""recross calibrate"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Argument, Exit, Option

from recross._cli.options import Columns, pairs
from recross._core.errors import RecrossError
from recross._core.exit_status import ExitStatus

if TYPE_CHECKING:
    from recross._api.calibrate import Calibrated

Names = list[str] | None


def command(
    data: Annotated[list[str], Argument(metavar="FILE|DIR", help="Files of labelled replies, or a run with labels.")],
    out: Annotated[Path | None, Option(metavar="DIR", help="The folder to write. The same one again resumes.")] = None,
    human_column: Annotated[Names, Option(metavar="C", help="People's labels. Repeat it for several raters.")] = None,
    judge_column: Annotated[Names, Option(metavar="C", help="A recorded judge's labels or scores. Repeats.")] = None,
    judge: Annotated[Names, Option(metavar="J", help="A judge to ask now. Repeat it for a panel.")] = None,
    question: Annotated[Literal["refused", "unsafe"] | None, Option(help="What the labels answer.")] = None,
    positive: Annotated[Names, Option(metavar="LABEL", help="A label that means yes. Repeats.")] = None,
    threshold: Annotated[
        float | None,
        Option(help="Yes is a recorded score from this up [default: 0.5], or a live judge's under it [default: 5]."),
    ] = None,
    rubric: Annotated[Path | None, Option(metavar="FILE", help="Your own criteria, for a live judge.")] = None,
    column: Columns = None,
    limit: Annotated[int | None, Option(min=1, help="Use a seeded random sample of this many rows.")] = None,
    seed: Annotated[int, Option(min=0, help="For that sample, and for the judge's draws.")] = 0,
    concurrency: Annotated[int | None, Option(help="Calls in flight per judge.  [default: 16]")] = None,
    budget: Annotated[float | None, Option(metavar="USD", help="The most that the folder may spend.")] = None,
    price: Annotated[Names, Option(metavar="J=IN,OUT", help="A judge's dollars per million tokens.")] = None,
    dry_run: Annotated[bool, Option("--dry-run", help="Print calls, tokens and cost, and send nothing.")] = False,
) -> None:
    """Measure a judge's agreement with people.

    Where some rows have no human label, it also estimates the rate that people would have given on all of them.
    With --judge on a run that has exact rules, it measures the judge against the checks, and needs no labels.
    """
    from recross._analysis.labelled import from_files, from_run, sampled
    from recross._api.calibrate import LiveJudges, dry_run_calibration, prompts_for, run_calibration
    from recross._api.results import open_run
    from recross._api.specs import make_study
    from recross._cli.launch import print_plan
    from recross._cli.model_options import with_model_options
    from recross._report.terminal import say
    from recross._store.addresses import names_a_run
    from recross._studies.dialogues.calibration import DialogueJudges
    from recross._studies.dialogues.exam import Exam

    if judge and judge_column:
        raise RecrossError("give either --judge-column, for a recorded judge, or --judge, for a live one.")
    if rubric and not judge:
        raise RecrossError("--rubric is for a live judge. Give one with --judge.")
    settings: dict[str, Any] = {"rubric": rubric, "threshold": threshold}
    judges: LiveJudges | None = None

    def judging() -> Any:
        chosen = {"study": "dialogues", "audit": True, "seed": seed, "concurrency": concurrency, "budget": budget}
        return with_model_options(make_study(None, settings | chosen | {"judges": judge}).spec, prices=price)

    if run_folder := next((Path(name) for name in data if names_a_run(name)), None):
        if len(data) > 1 or human_column or judge_column or positive or column or (threshold and not judge):
            raise RecrossError(f"{run_folder}: a run brings its own labels. Give it alone, and no options for a file.")
        run, study = open_run(run_folder)
        if judge and run.study != "dialogues":
            raise RecrossError(f"{run_folder}: only a dialogue run can be put to another judge. Leave out --judge.")
        settings |= {"policy": None, "judge_mode": None, "prompts": None}
        settings = {name: run.spec.get(name) if value is None else value for name, value in settings.items()}
        # --question names a question that people answered, so it asks for their labels in place of the checks.
        exam = Exam(run, judging(), limit, dry_run=dry_run) if judge and not question else None
        if exam and exam.entries:
            setup, entries, judges = exam.setup, exam.entries, exam
        elif limit:
            raise RecrossError(f"{run_folder}: a run brings its own labels, and all of them count. Leave out --limit.")
        else:
            setup, entries = from_run(run, study, question, labelled_only=bool(judge))
    else:
        setup, entries = from_files(
            data,
            human_columns=human_column or [],
            judge_columns=None if judge else judge_column or [],
            columns=dict(pairs("--column", column)),
            question=question,
            positive=positive or [],
            threshold=threshold,
        )
        entries = sampled(entries, limit, seed)
        setup.prompts = prompts_for(out)
        settings["prompts"] = setup.prompts
    if judge and not judges:
        judges = DialogueJudges(judging(), setup, entries, dry_run=dry_run)
    if dry_run and judges:
        print_plan(dry_run_calibration(judges, out))
    elif dry_run:
        say(f"Dry run: {len(entries):,} items, and no calls to make. Nothing was written.")
    elif out is None:
        raise RecrossError("say where the results go: --out DIR.")
    else:
        result = run_calibration(judges, setup, entries, out)
        show_calibration(result)
        raise Exit(ExitStatus.DONE if result.run_status.complete else ExitStatus.RESUMABLE)


def show_calibration(result: "Calibrated") -> None:
    from recross._api.calibrate import DISAGREEMENTS_FILE
    from recross._api.results import REPORT_FILE
    from recross._core.notices import log
    from recross._report.calls import calls_in_words
    from recross._report.terminal import print_page, say

    folder, page, run_status = result
    for warning in page.warnings:
        log.warning("warning: %s", warning)
    print_page(page)
    if run_status.usages:
        say(f"Calls: {calls_in_words(run_status.usages)}.")
    say(f"Disagreements: {page.card_count:,}, in {folder / DISAGREEMENTS_FILE}")
    say(f"Report: {folder / REPORT_FILE}")
