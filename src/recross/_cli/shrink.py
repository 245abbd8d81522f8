"""recross shrink"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from recross._cli.options import Prices, RunFolder
from recross._core.errors import RecrossError
from recross._core.exit_status import ExitStatus
from recross._core.notices import log

if TYPE_CHECKING:
    from recross._studies.dialogues.shrink.run import Failure, Shrinking


def command(
    folder: RunFolder,
    case: Annotated[str | None, Argument(metavar="[CASE]", help="The id of a dialogue that failed.")] = None,
    every: Annotated[bool, Option("--all", help="Every dialogue that failed, each into a file of its own.")] = False,
    model: Annotated[
        str | None, Option(metavar="M", help="The model to test.  [default: the first on which the case failed]")
    ] = None,
    judge: Annotated[list[str] | None, Option(metavar="J", help="A judge in place of the run's. Repeats.")] = None,
    repeats: Annotated[int, Option(help="Plays behind each measurement. Raise it for a rare failure.")] = 10,
    budget: Annotated[float | None, Option(metavar="USD", help="The most that the run folder may spend.")] = None,
    price: Prices = None,
    out: Annotated[
        Path | None, Option(metavar="FILE", help="The regression case, as .jsonl.  [default: in DIR/shrunk]")
    ] = None,
) -> None:
    """Find the fewest turns of a dialogue that still fail, and save them as a regression case."""
    from recross._cli.model_options import with_model_options
    from recross._studies.dialogues.shrink.run import failures_in, find_failure, shrink

    if every == (case is not None) or (every and out):
        raise RecrossError("give either the id of a CASE, or --all with no --out.")
    settings = {"judge": judge or None, "repeats": repeats, "budget": budget}
    statuses = []
    for name, failed_with in [(case, model)] if case else failures_in(folder, model):
        failure = find_failure(folder, name, settings | {"model": failed_with})
        failure.study.spec = with_model_options(failure.study.spec, prices=price)
        statuses.append(_show(failure, shrink(failure, out)))
        if statuses[-1] == ExitStatus.RESUMABLE:  # the budget is spent, or calls are failing
            raise Exit(ExitStatus.RESUMABLE)
    raise Exit(max(statuses))


def _show(failure: "Failure", result: "Shrinking") -> int:
    from recross._report.calls import call_warnings, calls_in_words
    from recross._report.terminal import say
    from recross._studies.dialogues.shrink.words import describe_shrunk

    for warning in call_warnings(result.run_status):
        log.warning("warning: %s", warning)
    spec = failure.study.spec
    if not result.saved and not result.run_status.complete:
        say("The search did not finish, so nothing was saved. Run the same command again to resume it.", "bold")
        status = ExitStatus.RESUMABLE
    else:
        for position, line in enumerate(describe_shrunk(result.found, failure.dialogue, spec.models[0].label)):
            say(line, "" if position else "bold")
        status = ExitStatus.DONE if result.saved else ExitStatus.INCONCLUSIVE
    say(f"Calls: {calls_in_words(result.run_status.usages)}.")
    if result.saved:
        say(f"Saved: {result.saved}")
        if spec.any_environment:
            say("Run it with the same --policy or study file, which names its environment.")
    return status
