"""recross demo"""

from pathlib import Path
from typing import Annotated

from typer import Exit, Option


def command(
    out: Annotated[Path, Option(metavar="DIR", help="Where the three runs go.")] = Path("recross-demo"),
    model: Annotated[
        str | None, Option(metavar="M", help="provider/name, or a YAML file.  [default: a small local model]")
    ] = None,
    limit: Annotated[
        int | None, Option(min=1, help="Make it a study: this many cases for each method, from all built-in data.")
    ] = None,
    judge: Annotated[
        list[str] | None, Option(metavar="J", help="Reads what a program cannot. Repeat it for a panel.")
    ] = None,
    dry_run: Annotated[bool, Option("--dry-run", help="Print calls, tokens and cost, and send nothing.")] = False,
) -> None:
    """Test one model by all three methods, and put the findings on one page. Needs no key."""
    from recross._api.demo import demo_studies, run_demo
    from recross._api.execute import dry_run_study
    from recross._api.overview import write_overview
    from recross._api.results import REPORT_FILE
    from recross._cli.launch import print_plan, show
    from recross._core.notices import log
    from recross._report.terminal import print_page, say
    from recross._store.stored_run import RunStatus

    studies = demo_studies(model, judge or (), limit)
    if dry_run:
        plans = [dry_run_study(study, out / name) for name, study in studies.items()]
        print_plan(RunStatus([usage for plan in plans for usage in plan.usages]))
        return
    runs = {}
    for results in run_demo(out, studies):
        runs[results.study] = results
        if results._exit_status:
            raise Exit(show(results))
    overview = write_overview(out, runs, is_small=limit is None)
    for warning in overview.warnings:
        log.warning("warning: %s", warning)
    say(f"{overview.intro}\n")
    print_page(overview)
    say(f"Open {out / REPORT_FILE} in a browser.", "bold")
