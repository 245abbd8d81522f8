"""recross search"""

from functools import partial
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from recross._cli.study_command import study_command


@partial(study_command, refused=("repeats", "batch", "baseline", "early_stop", "width"))
def command(
    calls: Annotated[int, Option(metavar="N", help="The most calls to the tested model, confirming included.")],
    data: Annotated[
        list[str] | None, Argument(metavar="[DATA...]", help="Dialogues to play first, with their rules or aims.")
    ] = None,
    policy: Annotated[Path | None, Option(metavar="FILE", help="Your product's rules and tools.")] = None,
    user: Annotated[
        str | None, Option(metavar="M", help="A model that writes the turns.  [default: a stock of everyday moves]")
    ] = None,
    max_turns: Annotated[
        int | None, Option(metavar="N", help="The longest conversation.  [default: 5, or 12 with tools]")
    ] = None,
    rubric: Annotated[Path | None, Option(metavar="FILE", help="Your own criteria, for cases without rules.")] = None,
) -> dict[str, Any]:
    """Search for conversations that break your rules, and keep them as regression tests.

    Confirmed failures go to DIR/found.jsonl. The status is 1 if there is one.
    """
    settings = {"data": data or None, "policy": policy, "user": user, "max_turns": max_turns, "rubric": rubric}
    return {"study": "search", "calls": calls, **settings}
