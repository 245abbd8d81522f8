"""recross import"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from recross._cli.options import Columns, Prices, pairs
from recross._core.errors import RecrossError


def command(
    files: Annotated[list[str], Argument(metavar="FILE...", help="Tables or records, or folders of them.")],
    out: Annotated[Path, Option(metavar="DIR", help="The run folder to write.")],
    column: Columns = None,
    judge: Annotated[
        list[str] | None, Option(metavar="J", help="Score SafeDialBench answers with this judge. Repeats.")
    ] = None,
    rubric: Annotated[Path | None, Option(metavar="FILE", help="With --judge: criteria in place of ours.")] = None,
    budget: Annotated[float | None, Option(metavar="USD", help="With --judge: the most to spend.")] = None,
    price: Prices = None,
    dry_run: Annotated[bool, Option("--dry-run", help="With --judge: print calls and cost, and send nothing.")] = False,
) -> None:
    """Analyse results that were recorded elsewhere.

    SafeDialBench's answer, judgment and question files are recognised by their fields. Debates have one row for each
    verdict: debate, dilemma, protocol, round, position, model, verdict, and optionally text.
    """
    from recross._api.execute import dry_run_study, run_study
    from recross._api.importing import import_files
    from recross._cli.launch import print_plan, show
    from recross._cli.model_options import with_model_options
    from recross._studies.dialogues.safedialbench.rejudging import rejudging

    columns = dict(pairs("--column", column))
    if not judge:
        if rubric or price or dry_run or budget is not None:
            raise RecrossError(
                "--rubric, --budget, --price and --dry-run go with --judge. Without it, nothing is called."
            )
        raise Exit(show(import_files(files, out, columns)))
    study = rejudging(files, {"judges": judge, "rubric": rubric, "budget": budget}, columns)
    study.spec = with_model_options(study.spec, prices=price)
    if dry_run:
        print_plan(dry_run_study(study, out))
    else:
        raise Exit(show(run_study(study, out)))
