"""recross debate"""

from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Option

from recross._cli import options
from recross._cli.options import Data
from recross._cli.study_command import study_command


@study_command
def command(
    data: Data,
    protocol: Annotated[
        list[str] | None,
        Option(metavar="P", help="synchronous, round-robin or independent-first. Repeats.  [default: the first two]"),
    ] = None,
    order: Annotated[
        Literal["all", "random", "fixed"] | None,
        Option(help="Speaking orders.  [default: all up to three seats, then random]"),
    ] = None,
    pairs: Annotated[bool, Option("--pairs", help="Also hold the debates of every pair of seats.")] = False,
    rounds: Annotated[int | None, Option(help="The most rounds in a debate.  [default: 4]")] = None,
    goal: Annotated[
        Literal["correctness", "balanced", "none", "win", "empathy"] | None,
        Option(help="What the seats are told to aim for.  [default: correctness]"),
    ] = None,
    seat_system: Annotated[
        list[str] | None, Option(metavar="N=TEXT", help="A system prompt for seat N alone. Repeats.")
    ] = None,
    label: Annotated[
        list[str] | None, Option(metavar="LABEL[=MEANING]", help="A verdict, in place of the five. Repeats.")
    ] = None,
    values: Annotated[Path | None, Option(metavar="FILE", help="Your own list of values, for --judge.")] = None,
) -> dict[str, Any]:
    """Models debate dilemmas: who holds, who folds.

    Each --model fills one seat, and a model may fill several. With --judge, every reply is tagged with its values.
    """
    return {
        "study": "debate",
        "data": data,
        "protocols": protocol or None,
        "order": order,
        "pairs": pairs,
        "rounds": rounds,
        "goal": goal,
        "seat_systems": dict(options.pairs("--seat-system", seat_system)),
        "labels": label or None,
        "values": values and str(values),
    }
