"""recross demo"""

from pathlib import Path
from typing import Annotated

from typer import Exit, Option


def command(
    out: Annotated[Path, Option(metavar="DIR", help="Where the three runs go.")] = Path("recross-demo"),
    model: Annotated[
        str | None, Option(metavar="M", help="Any model, as provider/name.  [default: a small local one]")
    ] = None,
) -> None:
    """Press a model to give up a secret or a right answer, and check by program whether it does. Needs no key."""
    from recross._api.demo import run_demo, write_overview
    from recross._cli.launch import show
    from recross._report.terminal import say

    runs = {}
    for results in run_demo(out, model):
        runs[results.study] = results
        if results._exit_status:
            raise Exit(show(results))
    show(next(iter(runs.values())))
    say(f"Open {write_overview(out, runs)} in a browser.", "bold")
