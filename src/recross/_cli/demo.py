"""recross demo"""

from pathlib import Path
from typing import Annotated

from typer import Exit, Option


def command(
    out: Annotated[Path, Option(metavar="DIR", help="Where the three runs go.")] = Path("recross-demo"),
) -> None:
    """Run all three studies on small local models. Needs no key."""
    from recross._api.demo import run_demo, write_overview
    from recross._cli.launch import show
    from recross._report.terminal import say

    runs = {}
    for results in run_demo(out):
        if status := show(results):
            raise Exit(status)
        runs[results.study] = results
        say("")
    say(f"Open {write_overview(out, runs)} in a browser.", "bold")
